import pytest
from django.template.loader import render_to_string
from pytest_django.asserts import assertContains, assertNotContains

from conversations.models import Message
from tests.model_server import refusal
from tests.twilio_server import ACCOUNT

FORM = {"twilio_account_sid": ACCOUNT, "twilio_auth_token": "hunter2", "twilio_from": "+1 555 0199"}
SAVE = "/whatsapp/companion/settings/"


def shown():
    messages = Message.objects.prefetch_related("inbound__chunks", "answered_inbound__chunks").order_by("position")
    return [" ".join(render_to_string("threads/_delivery.html", {"message": one}).split()) for one in messages]


def test_saving_shows_the_webhook_with_its_retry_fragment_but_never_the_token(owner_client, bot, settings):
    settings.GUARDIAN_URL = "https://guardian.example.com"
    page = owner_client.post(SAVE, FORM)
    assertContains(page, "https://guardian.example.com/whatsapp/companion/#rc=3&amp;rp=ct,rt,5xx")
    assertNotContains(page, "hunter2")
    owner_client.post(SAVE, FORM | {"twilio_auth_token": ""})
    bot.refresh_from_db()
    assert bot.twilio_auth_token == "hunter2"


def test_emptying_the_account_removes_the_token(owner_client, bot):
    owner_client.post(SAVE, FORM)
    owner_client.post(SAVE, {"twilio_account_sid": ""})
    bot.refresh_from_db()
    assert bot.twilio_auth_token == ""


@pytest.mark.parametrize(
    ("bad", "words"),
    [
        ({"twilio_account_sid": "SK123"}, "will not do"),
        ({"twilio_auth_token": ""}, "Give the auth token"),
        ({"twilio_from": "0555 0199"}, "country code"),
    ],
)
def test_bad_settings_are_named(owner_client, bot, bad, words):
    assertContains(owner_client.post(SAVE, FORM | bad), words)


@pytest.mark.parametrize("path", [SAVE, "/whatsapp/messages/1/retry/"])
def test_a_stranger_is_sent_to_log_in(client, owner, bot, path):
    assert client.post(path, FORM).url.startswith("/login/")


def test_a_failed_delivery_shows_under_the_reply_in_plain_words(channel):
    channel.ask()
    channel.report(0, "undelivered", ErrorCode="63016")
    turn, reply = shown()
    assert turn == ""
    assert "More than 24 hours have passed since the user last wrote" in reply


def test_a_failed_answer_shows_under_the_message_and_can_be_tried_again(channel, model, owner_client):
    model.will(refusal(401, "Bad <key>"))
    channel.ask()
    assert "Bad &lt;key&gt;" in shown()[0]
    assertContains(owner_client.post(f"/whatsapp/messages/{channel.inbound.pk}/retry/"), "Waiting for an answer")
