import pytest
from pytest_django.asserts import assertContains, assertNotContains, assertRedirects

from conversations.models import Alert, Installation, Mute, Outbox
from conversations.services.alerts import record_alert
from tests.trouble import fall_back, new_thread

SETTINGS = {"digest_hour": 8, "smtp_security": "none", "kinds": Alert.Kind.values}
ACCOUNT = SETTINGS | {"smtp_host": "127.0.0.1", "smtp_username": "me"}


def test_without_a_server_alerts_show_and_the_page_says_so(owner_client, thread):
    message = fall_back(thread)
    page = owner_client.get("/alerts/")
    assertContains(page, "Mail is not going out")
    assertContains(page, f'href="/threads/{thread.pk}/?turn={message.pk}"')


def test_the_last_error_shows(owner_client, mailbox):
    assertNotContains(owner_client.get("/alerts/"), "not going out")
    Outbox.change(error="The server is <b>down</b>.", failures=2)
    assertContains(owner_client.get("/alerts/"), "The server is &lt;b&gt;down")


def test_pages_follow_each_other_with_no_query_for_each_row(owner_client, bot, django_assert_max_num_queries):
    for _ in range(60):
        record_alert(Alert.Kind.CHATTER, thread=new_thread(bot))
    with django_assert_max_num_queries(15):
        first = owner_client.get("/alerts/").context["page"]
    second = owner_client.get(f"/alerts/{first.older}").context["page"]
    assert (len(first.alerts), len(second.alerts), first.newer, second.older) == (50, 10, "", "")
    assert owner_client.get(f"/alerts/{second.newer}").context["page"] == first


@pytest.mark.parametrize("query", ["before=x", "after=" + "9" * 30, "after=999", "before=1"])
def test_a_bad_cursor_gives_the_first_page(owner_client, thread, query):
    fall_back(thread)
    assertContains(owner_client.get(f"/alerts/?{query}"), "A fallback was sent")


def test_saving_and_testing_sends_through_the_new_server(owner_client, mailbox, settings):
    settings.EMAIL_URL = ""
    server = {"smtp_host": "127.0.0.1", "smtp_port": mailbox.port, "alert_recipients": "a@example.com, b@example.com"}
    page = owner_client.post("/alerts/settings/", SETTINGS | server | {"test": 1}, follow=True)
    assertContains(page, "A test email went to a@example.com, b@example.com.")
    assert mailbox.envelopes[0].rcpt_tos == ["a@example.com", "b@example.com"]


def test_a_failed_test_says_why(owner_client, mailbox):
    mailbox.stop()
    assertContains(owner_client.post("/alerts/test/"), f"127.0.0.1:{mailbox.port} refused the connection")


def test_unticked_kinds_are_switched_off(owner_client):
    owner_client.post("/alerts/settings/", SETTINGS | {"kinds": Alert.Kind.values[1:]})
    assert Installation.load().unmailed_kinds == ["fallback"]


def test_the_password_is_kept_unseen_and_only_for_its_own_server(owner_client):
    owner_client.post("/alerts/settings/", ACCOUNT | {"smtp_password": "hunter2"})
    assertNotContains(owner_client.get("/alerts/settings/"), "hunter2")
    assertRedirects(owner_client.post("/alerts/settings/", ACCOUNT), "/alerts/")
    assertContains(owner_client.post("/alerts/settings/", ACCOUNT | {"smtp_host": "localhost"}), "Give the password")
    assert (Installation.load().smtp_host, Installation.load().smtp_password) == ("127.0.0.1", "hunter2")
    owner_client.post("/alerts/settings/", SETTINGS)
    assert Installation.load().smtp_password == ""


@pytest.mark.parametrize(
    ("bad", "words"),
    [({"alert_recipients": "a@example.com, b"}, "“b” is not an email"), ({"smtp_host": "host:587"}, "name alone")],
)
def test_bad_settings_are_named(owner_client, bad, words):
    assertContains(owner_client.post("/alerts/settings/", SETTINGS | bad), words)


def test_a_mute_shows_and_can_be_lifted(owner_client, thread):
    owner_client.post("/alerts/mute/", {"thread": thread.pk, "hours": 1})
    assertContains(owner_client.post("/alerts/mute/", {"thread": thread.pk, "hours": 0}, follow=True), "is muted.")
    owner_client.post(f"/alerts/unmute/{Mute.objects.get(thread=thread, until=None).pk}/")
    assert not Mute.objects.exists()


@pytest.mark.parametrize("path", ["", "settings/", "test/", "mute/", "unmute/1/"])
def test_a_stranger_is_sent_to_log_in(client, owner, path):
    assert client.post(f"/alerts/{path}").url.startswith("/login/")
