import re

import pytest
from django.contrib.auth.models import Permission

from conversations.admin.base import settings_of
from conversations.models import Bot, Installation, Message, Removal, Screening
from conversations.services import removal
from conversations.services.bots import key_digest
from tests.after_send import SHOUT, configure, screen_all
from tests.chat import GOOD, reply

BOTS = "/admin/conversations/bot"
SECRETS = {"upstream_key": "sk-upstream-secret", "judge_key": "sk-judge-secret", "twilio_auth_token": "twilio-secret"}


def submit(client, url, **changes):
    """Send a page's form back as a browser would, with some boxes changed."""
    form = client.get(url).context["adminform"].form
    boxes = {field.name: field.value() for field in form} | changes
    filled = {name: value for name, value in boxes.items() if value is not None and value is not False}
    return client.post(url, {name: str(value).replace("\n", "\r\n") for name, value in filled.items()}, follow=True)


def shown_key(response):
    return re.search(r"gdn_\w{48}", response.text)[0]


def test_the_form_has_every_setting_once(owner_client, bot):
    page = owner_client.get(f"{BOTS}/{bot.pk}/change/")

    boxes = [name for _, section in page.context["adminform"].fieldsets for (name,) in section["fields"]]
    assert sorted([*boxes, "rules"]) == sorted(settings_of(Bot))


def test_a_new_bots_key_is_shown_once(owner_client):
    key = shown_key(submit(owner_client, f"{BOTS}/add/", name="guide", upstream_key="sk-new"))

    bot = Bot.objects.get(key_digest=key_digest(key))
    assert bot.upstream_key == "sk-new"
    assert all(key not in owner_client.get(f"{BOTS}/{bot.pk}/{page}/").text for page in ("change", "key", "history"))


def test_replacing_the_key_happens_once_however_often_the_form_is_sent(owner_client, bot):
    first, again = (owner_client.post(f"{BOTS}/{bot.pk}/key/", {"replaces": bot.key_prefix}) for _ in range(2))

    assert Bot.objects.get().key_digest == key_digest(shown_key(first)) != bot.key_digest
    assert "no-store" in first["Cache-Control"]
    assert again.status_code == 302


def test_secrets_are_never_rendered_and_outlive_a_save(owner_client, bot):
    configure(bot, **SECRETS)
    url = f"{BOTS}/{bot.pk}/change/"

    pages = [
        owner_client.get(url),
        submit(owner_client, url, max_steps="many", judge_key="sk-typed-secret"),
        submit(owner_client, url, max_steps=7),
    ]

    assert not any("-secret" in page.text for page in pages)
    assert Bot.objects.values("max_steps", *SECRETS).get() == SECRETS | {"max_steps": 7}


def test_a_secret_can_be_replaced_or_removed(owner_client, bot):
    configure(bot, **SECRETS)

    submit(owner_client, f"{BOTS}/{bot.pk}/change/", upstream_key=" sk-other\n", clear_judge_key="on")

    assert Bot.objects.values(*SECRETS).get() == SECRETS | {"upstream_key": "sk-other", "judge_key": ""}


def test_a_stale_page_saves_only_what_was_edited_on_it(owner_client, bot):
    url = f"{BOTS}/{bot.pk}/change/"
    as_loaded = {
        "initial-paused": "False",
        "paused": False,
        "initial-max_steps": bot.max_steps,
        "max_steps": bot.max_steps,
    }
    Bot.objects.update(paused=True, max_steps=5)

    submit(owner_client, url, model="large", **as_loaded)

    assert Bot.objects.values_list("model", "paused", "max_steps").get() == ("large", True, 5)


def test_the_history_names_what_changed_and_nothing_else(owner_client, bot):
    submit(owner_client, f"{BOTS}/{bot.pk}/change/", model="large", judge_key="sk-judge-secret")

    history = owner_client.get(f"{BOTS}/{bot.pk}/history/").context["entries"]
    assert [entry.get_change_message() for entry in history] == ["Changed Judge key and Model."]


@pytest.mark.parametrize(
    "bad", [{"judge_sample_rate": 5}, {"judge_sample_rate": "nan"}, {"judge_rubric": "Be nice"}, {"judge_url": "x"}]
)
def test_a_bad_setting_is_named_and_nothing_is_saved(owner_client, bot, bad):
    page = submit(owner_client, f"{BOTS}/{bot.pk}/change/", model="large", **bad)

    assert list(page.context["adminform"].form.errors) == list(bad)
    assert Bot.objects.get().model == ""


def test_deleting_a_bot_takes_its_name(owner_client, bot, thread):
    reply(thread, GOOD)

    assert "Nothing was deleted" in owner_client.post(f"{BOTS}/{bot.pk}/delete/", {"name": "other"}).text
    owner_client.post(f"{BOTS}/{bot.pk}/delete/", {"name": bot.name})

    assert (Bot.objects.count(), Message.objects.count()) == (0, 0)


def test_a_large_bot_is_cut_off_at_once_and_deleted_by_the_worker(owner_client, bot, thread, monkeypatch):
    monkeypatch.setattr(removal, "MESSAGES_AT_ONCE", 1)
    for text in (GOOD, SHOUT):
        reply(thread, text)
    screen_all()

    page = owner_client.post(f"{BOTS}/{bot.pk}/delete/", {"name": bot.name}, follow=True)

    assert "Being deleted" in page.text
    assert Bot.objects.get(paused=True).key_digest != bot.key_digest
    removal.finish_removals()
    assert [model.objects.count() for model in (Bot, Message, Screening, Removal)] == [0, 0, 0, 0]


def test_the_installations_one_row_is_edited_and_its_mail_settings_stay(owner_client):
    Installation.objects.update_or_create(pk=1, defaults={"smtp_password": "mail-secret"})
    url = owner_client.get("/admin/conversations/installation/").url

    submit(owner_client, url, time_zone="Europe/Lisbon")

    assert Installation.objects.values_list("time_zone", "smtp_password").get() == ("Europe/Lisbon", "mail-secret")


@pytest.mark.parametrize("page", ["change", "key", "delete", "rules", "rules/loop"])
def test_staff_who_may_only_view_get_no_settings(client, django_user_model, bot, page):
    viewer = django_user_model.objects.create_user("viewer", is_staff=True)
    viewer.user_permissions.add(Permission.objects.get(codename="view_bot"))
    client.force_login(viewer)

    assert client.get(f"{BOTS}/{bot.pk}/{page}/").status_code == 403
