import re

import pytest
from django.contrib.sessions.models import Session

from conversations.models import Bot
from conversations.services.bots import key_digest
from tests.agents import begin, step
from tests.chat import GOOD, reply
from tests.model_server import refusal
from tests.processes import free_port

NEW = {"name": "Support bot", "kind": "agent", "mode": "observe", "fallback_text": "One moment."}
KEY = re.compile(r"gdn_[0-9a-f]{48}")


def test_a_new_bots_key_is_shown_once_and_stored_nowhere(owner_client):
    page = owner_client.post("/connect/", NEW | {"upstream_key": "sk-provider"}, follow=True)
    key, bot = KEY.search(page.text)[0], Bot.objects.get()
    assert (bot.name, bot.kind, bot.mode, bot.upstream_key) == ("Support-bot", "agent", "observe", "sk-provider")
    assert bot.key_digest == key_digest(key)
    assert "no-store" in page["Cache-Control"]
    assert "sk-provider" not in page.text
    assert key not in str(Session.objects.get().get_decoded())
    assert not KEY.search(owner_client.get(f"/connect/{bot.pk}/").text)


@pytest.mark.parametrize(
    ("wrong", "told"),
    [
        ({"name": "companion"}, "already exists"),
        ({"name": "a/b"}, "letters"),
        ({"upstream_url": "api.openai.com"}, "Give a full address"),
        ({"fallback_text": " "}, "required"),
    ],
)
def test_a_mistake_is_named_and_the_providers_key_is_not_sent_back(owner_client, bot, wrong, told):
    page = owner_client.post("/connect/", NEW | {"upstream_key": "sk-provider"} | wrong).text
    assert told in page
    assert "sk-provider" not in page
    assert Bot.objects.count() == 1


def test_rotating_shows_a_new_key_and_ends_the_old_one(owner_client, bot):
    key = KEY.search(owner_client.post(f"/connect/{bot.pk}/key/", follow=True).text)[0]
    assert Bot.objects.get().key_digest == key_digest(key) != key_digest(bot.key)


def test_the_status_turns_green_on_a_live_reply_but_not_on_an_imported_one(owner_client, bot, thread):
    reply(thread, GOOD)
    assert owner_client.get(f"/connect/{bot.pk}/status/").status_code == 204
    step(thread)
    assert "Connected." in owner_client.get(f"/connect/{bot.pk}/status/").text


def test_a_first_call_that_failed_shows_why(owner_client, bot, thread):
    attempt = begin(thread)
    attempt.error = "No such model."
    attempt.save()
    assert "No such model." in owner_client.get(f"/connect/{bot.pk}/status/").text


def try_upstream(client, url, **typed):
    return client.post("/connect/test/", {"upstream_url": url, **typed}).text


def test_the_upstream_is_tested_before_the_bot_exists(owner_client, model):
    assert '<option value="scripted">' in try_upstream(owner_client, model.url)
    assert "answered in" in try_upstream(owner_client, model.url, model="scripted", upstream_key="sk-provider")
    assert model.headers[0]["Authorization"] == "Bearer sk-provider"
    assert not Bot.objects.exists()


def test_a_model_that_wants_the_newer_cap_name_passes(owner_client, model):
    model.will(refusal(400, "Unsupported parameter: 'max_tokens'. Use 'max_completion_tokens'."))
    assert "answered in" in try_upstream(owner_client, model.url, model="scripted")


def test_a_failed_test_says_what_to_mend(owner_client, model):
    model.will(refusal(401, "Bad key."), refusal(404, "No such model."))
    assert "refused the key" in try_upstream(owner_client, model.url, model="scripted")
    assert "does not list <code>typo</code>" in try_upstream(owner_client, model.url, model="typo")
    assert "usually ends in <code>/v1" in try_upstream(owner_client, model.url.removesuffix("/v1"))
    assert "cannot be reached" in try_upstream(owner_client, f"http://127.0.0.1:{free_port()}/v1")
    assert "Enter the address" in try_upstream(owner_client, "")
