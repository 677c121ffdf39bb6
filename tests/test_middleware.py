from datetime import UTC, datetime

import pytest
from asgiref.sync import async_to_sync

from conversations.models import Installation
from tests.chat import SICK, reply

HTMX = {"HX-Request": "true"}


@pytest.fixture
def noon(thread):
    return reply(thread, SICK, sent_at=datetime(2020, 6, 1, 12, tzinfo=UTC)).get_absolute_url()


def test_pages_allow_no_inline_script_and_are_not_cached(owner_client):
    response = owner_client.get("/")
    assert "default-src 'self'" in response["Content-Security-Policy"]
    assert "unsafe" not in response["Content-Security-Policy"]
    assert response["Cache-Control"] == "no-store"


def test_a_logged_out_htmx_request_is_refused_and_not_sent_to_the_login_form(client, db):
    assert client.get("/replies/").status_code == 302
    assert client.get("/replies/", headers=HTMX).status_code == 401


def test_times_follow_the_browser_until_the_owner_sets_a_zone(owner_client, noon):
    owner_client.cookies["guardian_zone"] = "Asia/Tokyo"
    assert "1 Jun 2020, 21:00" in owner_client.get(noon).text
    Installation(pk=1, time_zone="America/New_York").save()
    assert "1 Jun 2020, 08:00" in owner_client.get(noon).text


def test_a_zone_that_does_not_exist_gives_utc(owner_client, noon):
    owner_client.cookies["guardian_zone"] = "../Nowhere"
    assert "1 Jun 2020, 12:00" in owner_client.get(noon).text


def test_the_zone_holds_under_asgi_too(async_client, owner, noon):
    async_client.force_login(owner)
    async_client.cookies["guardian_zone"] = "Asia/Kolkata"
    assert "1 Jun 2020, 17:30" in async_to_sync(async_client.get)(noon).text


def test_an_htmx_answer_carries_waiting_messages_once(owner_client):
    owner_client.post("/samples/remove/")
    assert "Sample data removed." in owner_client.get("/try/", headers=HTMX)["HX-Trigger"]
    assert "HX-Trigger" not in owner_client.get("/try/", headers=HTMX)
