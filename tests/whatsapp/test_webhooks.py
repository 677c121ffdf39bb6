from datetime import timedelta

import pytest
from django.db.models import F

from conversations.models import Alert, Bot, Inbound, Message
from conversations.services.bots import create_bot
from tests.twilio_server import signature

URL = "https://guardian.example.com/whatsapp/companion/"
PHOTO = {"NumMedia": "1", "MediaContentType0": "image/jpeg"}


def test_a_message_is_stored_once_and_twilio_never_waits_for_the_model(channel, twilio, model):
    form = twilio.incoming("Hello")
    for _ in range(3):
        response = channel.post(form)
        assert (response["Content-Type"], response.text[-21:]) == ("text/xml", "<Response></Response>")
    assert (channel.transcript, model.requests) == (["Hello"], [])
    channel.work()
    channel.post(form)
    channel.work()
    assert len(twilio.sent) == len(model.requests) == 1


def test_a_wrong_signature_stores_nothing(channel, twilio):
    form = twilio.incoming("Hello")
    wrong = ["", "é", signature(URL, form, "other"), signature(URL, form | {"Body": "Hi"}), signature(URL + "x", form)]
    assert [channel.post(form, signed=signed).status_code for signed in wrong] == [403] * 5
    assert not Message.objects.exists()


def test_a_bot_without_a_token_takes_nothing(channel, twilio):
    channel.set(twilio_auth_token="")
    form = twilio.incoming("Hello")
    assert channel.post(form, signed=signature(URL, form, "")).status_code == 403
    assert channel.post(form, URL.replace("companion", "nobody")).status_code == 403


def test_the_query_is_part_of_what_is_signed(channel, twilio):
    assert channel.post(twilio.incoming("Hello"), URL + "?via=sandbox").status_code == 200


def test_the_address_works_without_its_last_slash(channel, twilio):
    assert channel.post(twilio.incoming("Hello"), URL.rstrip("/")).status_code == 200


@pytest.mark.parametrize("scheme", ["http", "https"])
def test_without_a_public_address_the_requests_own_is_used(channel, twilio, settings, scheme):
    settings.GUARDIAN_URL = ""
    channel.post(twilio.incoming("Hello"), f"{scheme}://testserver/whatsapp/companion/")
    assert channel.inbound.origin == f"{scheme}://testserver"


@pytest.mark.parametrize("fields", [{"MessageSid": ""}, {"From": "+15550100"}, {"From": "whatsapp:" + "1" * 300}])
def test_a_malformed_message_is_refused(channel, twilio, fields):
    assert channel.post(twilio.incoming("Hello") | fields).status_code == 400


@pytest.mark.parametrize(
    ("body", "fields", "stored"),
    [
        ("", PHOTO, "[Sent an image]"),
        ("Look", {"NumMedia": "1", "MediaContentType0": "application/pdf"}, "[Sent a file] Look"),
        ("", {"Latitude": "50.8", "Longitude": "-0.1"}, "[Shared a location: 50.8, -0.1]"),
        ("", {}, "[Sent a message without text]"),
        ("a\0b", {}, "a\ufffdb"),
    ],
)
def test_messages_without_plain_text_are_answered(channel, twilio, body, fields, stored):
    channel.hear(body, **fields)
    channel.work_after_the_pause()
    assert (channel.transcript[0], len(twilio.sent)) == (stored, 1)


def test_an_album_gets_one_answer_and_counts_once_against_the_rate_limit(channel, twilio, model, monkeypatch):
    monkeypatch.setattr("conversations.whatsapp.receiving.ALBUM_GAP", timedelta(minutes=1))
    channel.set(whatsapp_per_minute=2)
    for caption in ("Our trip", "", "", ""):
        channel.ask(caption, **PHOTO)
    channel.ask("Which is best?")
    channel.work_after_the_pause()
    assert (len(twilio.sent), Alert.objects.count()) == (2, 0)
    assert model.requests[0]["messages"][-1]["content"].count("[Sent an image]") == 4


def test_a_bot_that_answers_with_pictures_is_stopped_too(channel, twilio):
    channel.set(whatsapp_per_minute=2)
    for _ in range(4):
        channel.hear("", **PHOTO)
        channel.work_after_the_pause()
    assert (len(twilio.sent), Alert.objects.get().kind) == (2, "chatter")


def test_a_user_id_works_in_place_of_a_number(channel, twilio):
    channel.ask(sender="whatsapp:US.13491208655302741918")
    assert twilio.sent[0]["To"] == "whatsapp:US.13491208655302741918"


def test_a_status_report_at_the_webhook_is_not_a_message(channel, twilio):
    channel.ask()
    channel.post(twilio.sent[0] | {"MessageStatus": "delivered"})
    assert (Inbound.objects.count(), channel.statuses) == (1, ["delivered"])


def test_a_report_reaches_its_own_bots_chunks_only(channel, twilio):
    channel.ask()
    create_bot(Bot(name="other", **twilio.settings))
    sent = twilio.sent[0]
    channel.post(sent | {"MessageStatus": "read"}, sent["StatusCallback"].replace("companion", "other"))
    assert channel.statuses == ["accepted"]


@pytest.mark.parametrize("limit", ["whatsapp_per_minute", "whatsapp_per_hour"])
def test_two_bots_talking_are_stopped_with_one_alert(channel, twilio, limit):
    channel.set(**{limit: 3})
    for number in range(6):
        channel.ask(f"Ping {number}")
    assert (len(twilio.sent), channel.transcript[-1]) == (3, "Ping 5")
    assert [alert.kind for alert in Alert.objects.all()] == ["chatter"]
    channel.ask(sender="whatsapp:+15550101")
    assert len(twilio.sent) == 4


def test_a_limited_thread_is_answered_again_after_the_cool_off(channel, twilio):
    channel.set(whatsapp_per_minute=1)
    channel.ask()
    channel.ask()
    Inbound.objects.update(received_at=F("received_at") - timedelta(minutes=2))
    channel.ask()
    assert len(twilio.sent) == 1
    Inbound.objects.update(limited_until=F("limited_until") - timedelta(minutes=5))
    channel.ask()
    assert len(twilio.sent) == 2
