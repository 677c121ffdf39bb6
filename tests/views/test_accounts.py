import io
import re

import pytest
from django.contrib.auth.models import User
from django.core.cache import cache
from django.core.management import CommandError, call_command

from conversations.models import Installation
from conversations.services import accounts
from tests.mailbox import Mailbox
from tests.processes import OWNER_EMAIL, OWNER_PASSWORD

pytestmark = pytest.mark.django_db
NEW_PASSWORD = "staple of the north"


def set_up(client, token=None, **changes):
    form = {"email": OWNER_EMAIL, "password": OWNER_PASSWORD, "daily_spend_cap": "12.50", "time_zone": "Asia/Tokyo"}
    return client.post(f"/setup/{token or accounts.setup_token()}/", form | changes)


def log_in(client, password=OWNER_PASSWORD, email=OWNER_EMAIL, path="/login/"):
    return client.post(path, {"username": email, "password": password})


def is_logged_in(client):
    return "_auth_user_id" in client.session


def test_the_link_creates_the_owner_with_a_cap_and_a_time_zone(client):
    assert set_up(client).url == "/"
    settings = Installation.load()
    assert (settings.daily_spend_cap, settings.spend_cap_confirmed, settings.time_zone) == (12.5, True, "Asia/Tokyo")
    assert is_logged_in(client)


def test_the_link_works_once(client):
    token = accounts.setup_token()
    set_up(client, token)
    assert set_up(client, token, email="second@example.com").url == "/login/"
    assert User.objects.get().email == OWNER_EMAIL


def test_a_guessed_link_is_not_found_and_the_login_page_does_not_reveal_the_real_one(client):
    assert set_up(client, "0" * 32).status_code == 404
    assert accounts.setup_token() not in client.get("/login/").text


def test_set_up_refuses_a_weak_password(client):
    assert "too common" in set_up(client, password="password").text
    assert not User.objects.exists()


def test_set_up_takes_no_cap_and_an_unknown_time_zone(client):
    set_up(client, daily_spend_cap="", time_zone="Etc/Unknown")
    assert (Installation.load().daily_spend_cap, Installation.load().time_zone) == (None, "")


def test_the_environment_does_not_undo_a_changed_password(owner, settings):
    settings.OWNER_EMAIL, settings.OWNER_PASSWORD = OWNER_EMAIL, "from the environment"
    accounts.create_owner_from_environment()
    assert User.objects.get().check_password(OWNER_PASSWORD)


def test_logging_in_ignores_capitals_and_returns_to_the_page(client, owner):
    assert log_in(client, email="Owner@Example.com ", path="/login/?next=/threads/").url == "/threads/"
    client.post("/logout/")
    assert not is_logged_in(client)


def test_five_wrong_passwords_pause_the_login_however_the_email_is_written(client, owner):
    for email in [OWNER_EMAIL, OWNER_EMAIL.upper(), OWNER_EMAIL.title(), f" {OWNER_EMAIL}", OWNER_EMAIL]:
        log_in(client, "wrong", email)
    assert log_in(client).status_code == 429
    assert not is_logged_in(client)


def test_the_admin_has_no_login_form_of_its_own(client):
    assert client.get("/admin/", follow=True).request["PATH_INFO"] == "/login/"


def test_the_command_sets_a_password_and_lifts_the_pause(client, owner, monkeypatch):
    for _ in range(5):
        log_in(client, "wrong")
    monkeypatch.setattr("sys.stdin", io.StringIO(f"{NEW_PASSWORD}\n"))
    call_command("password", stdout=io.StringIO())
    assert log_in(client, NEW_PASSWORD).url == "/"


def test_the_command_lists_the_logins_when_given_another(owner):
    with pytest.raises(CommandError, match=OWNER_EMAIL):
        call_command("password", "nobody@example.com")


def test_without_a_mail_server_the_reset_page_names_the_command(client):
    assert "guardian password" in client.get("/password/").text


def test_a_reset_is_asked_for_once_and_the_page_tells_a_stranger_nothing(client, owner, settings, monkeypatch):
    cache.clear()
    settings.EMAIL_URL, nudged = "smtp://localhost", []
    monkeypatch.setattr(accounts, "nudge", lambda *nudge: nudged.append(nudge))
    pages = [client.post("/password/", {"email": email}) for email in (OWNER_EMAIL, OWNER_EMAIL, "no@example.com")]
    assert all("Check your email" in page.text for page in pages)
    assert nudged == [("send_password_reset", owner.pk)]


def test_an_emailed_link_sets_a_new_password_once(client, owner, settings):
    with Mailbox() as mailbox:
        settings.EMAIL_URL = mailbox.url
        accounts.send_reset_link(owner.pk)
    link = re.search(r"/password/\S+", mailbox.text())[0]
    form_path = client.get(link).url
    client.post(form_path, {"new_password1": NEW_PASSWORD, "new_password2": NEW_PASSWORD})
    assert is_logged_in(client)
    assert User.objects.get().check_password(NEW_PASSWORD)
    assert "no longer works" in client.get(link).text
