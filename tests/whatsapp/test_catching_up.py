from datetime import timedelta

import pytest
from django.utils import timezone

from conversations.models import Message, Thread
from conversations.services.erasure import erase_thread
from tests.twilio_server import BOT, USER

ANSWER = "That sounds like a good plan to me."


def ago(minutes):
    return timezone.now() - timedelta(minutes=minutes)


def test_missed_user_turns_are_added_in_their_place_and_nothing_else_is(channel, twilio):
    twilio.add("Missed", at=ago(9))
    twilio.add("An old chunk", sender=BOT, to=USER, at=ago(8))
    twilio.add("A stranger", sender="whatsapp:+15550101", at=ago(7))
    twilio.add("", media=1, at=ago(6))
    channel.ask("Hello")
    assert (channel.transcript, len(twilio.sent)) == (["Missed", "[Sent a file]", "Hello", ANSWER], 1)


def test_it_pages_back_once_and_later_stops_at_what_it_knows(channel, twilio):
    missed = [twilio.add(f"Missed {number}", at=ago(500 - number))["body"] for number in range(120)]
    channel.ask("Hello")
    assert (channel.transcript[:120], twilio.pages_read) == (missed, 3)
    channel.ask("Again")
    assert (len(channel.transcript), twilio.pages_read) == (124, 4)


def test_a_message_that_the_backfill_stored_first_is_still_answered(channel, twilio, model):
    channel.hear("one")
    late = twilio.incoming("two")
    channel.work()
    assert "two" in channel.transcript
    channel.post(late)
    channel.work()
    assert [request["messages"][-1]["content"] for request in model.requests] == ["one", "two"]
    assert (len(channel.transcript), len(twilio.sent)) == (4, 2)


def test_the_last_message_is_answered_once_even_if_its_webhook_is_lost(channel, twilio, model):
    twilio.add("Lost before", at=ago(1))
    channel.hear("one")
    lost = twilio.incoming("Lost after")
    channel.work()
    assert len(twilio.sent) == 1
    channel.work_after_the_pause()
    channel.post(lost)
    channel.work_after_the_pause()
    assert [request["messages"][-1]["content"] for request in model.requests] == ["Lost before\n\none", "Lost after"]
    assert channel.transcript == ["Lost before", "one", ANSWER, "Lost after", ANSWER]


def test_a_lost_webhook_does_not_hold_up_the_next_message(channel, twilio, model):
    channel.hear("one")
    twilio.incoming("two")
    channel.work()
    channel.ask("three")
    assert [request["messages"][-1]["content"] for request in model.requests] == ["one", "two", "three"]


def test_a_message_whose_webhook_comes_after_a_later_ones_is_still_answered(channel, twilio, model):
    late = twilio.incoming("one")
    channel.ask("two")
    channel.post(late)
    channel.work()
    assert (len(twilio.sent), model.requests[-1]["messages"][-1]["role"]) == (2, "user")


@pytest.mark.parametrize(
    "broken_log",
    [
        lambda handler: handler.send_error(503),
        lambda handler: handler.answer(200, []),
        lambda handler: handler.answer(200, {"messages": None}),
        lambda handler: handler.rfile.read(),
    ],
    ids=["down", "not a page", "no list", "silent"],
)
def test_a_log_that_cannot_be_read_does_not_stop_the_answer(channel, twilio, monkeypatch, broken_log):
    monkeypatch.setattr("conversations.whatsapp.client.LOG_SECONDS", 0.2)
    twilio.broken_log = broken_log
    channel.ask()
    assert twilio.bodies == [ANSWER]


def test_an_erased_thread_comes_back_neither_from_the_log_nor_from_a_repeated_webhook(channel, twilio):
    form = channel.hear("My secret")
    channel.work()
    erase_thread(Thread.objects.get())
    assert channel.post(form).status_code == 200
    assert not Thread.objects.exists()
    channel.ask("Hello")
    assert channel.transcript == ["Hello", ANSWER]


def test_a_message_that_the_backfill_put_before_an_earlier_reply_gets_its_own(channel, twilio):
    channel.hear("one")
    channel.work()
    late = twilio.incoming("two")
    Message.objects.filter(role="assistant").update(sent_at=ago(-1))
    channel.ask("three")
    channel.post(late)
    channel.work()
    assert len(twilio.sent) == Message.objects.filter(role="assistant").count() == 3
