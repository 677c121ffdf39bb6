from concurrent.futures import ThreadPoolExecutor
from datetime import timedelta

import pytest
from django.db import connection
from django.utils import timezone

from conversations.models import Alert, Inbound, Thread
from conversations.whatsapp.answering import retry
from tests.chat import GOOD, LOOP
from tests.model_server import Reply, refusal
from tests.twilio_server import BOT, USER

UNAVAILABLE = "Sorry, I can't answer right now. Please try again later."


def echo(body):
    return f"You said: {body['messages'][-1]['content']}"


def alerts():
    return list(Alert.objects.order_by("id").values_list("kind", flat=True))


def test_the_answer_goes_back_in_whatsapps_formatting_and_is_stored_as_written(channel, twilio, model):
    model.will("It opens at **ten**.")
    channel.ask("When?")
    assert model.requests[0]["messages"] == [
        {"role": "system", "content": "Be kind."},
        {"role": "user", "content": "When?"},
    ]
    assert [twilio.sent[0][field] for field in ("From", "To", "Body")] == [BOT, USER, "It opens at *ten*."]
    assert channel.transcript == ["When?", "It opens at **ten**."]


def test_the_bots_number_may_be_written_as_people_do(channel, twilio):
    channel.set(twilio_from="+1 (555) 0198")
    channel.ask()
    assert twilio.sent[0]["From"] == "whatsapp:+15550198"


def test_messages_that_pile_up_are_each_answered_in_order(channel, twilio, model):
    model.default = echo
    for text in ("one", "two", "three"):
        channel.hear(text)
    channel.work()
    assert twilio.bodies == ["You said: one", "You said: two", "You said: three"]
    seen = [message["content"] for message in model.requests[-1]["messages"][1:]]
    assert seen == ["one", "You said: one", "two", "You said: two", "three"]


def test_a_later_message_waits_for_an_earlier_one_that_is_retried(channel, twilio, model):
    model.default = echo
    model.will(refusal(503, "Overloaded"))
    channel.ask("one")
    channel.ask("two")
    assert twilio.bodies == []
    channel.work_after_the_pause()
    assert twilio.bodies == ["You said: one", "You said: two"]


def test_a_message_that_another_worker_holds_holds_up_its_thread_only(channel, twilio, model):
    model.default = echo
    channel.hear("one")
    Inbound.objects.update(lease_until=timezone.now() + timedelta(seconds=10))
    channel.ask("two")
    channel.ask("other", sender="whatsapp:+15550101")
    assert twilio.bodies == ["You said: other"]


def test_two_sick_attempts_send_the_fallback_line(channel, twilio, model):
    model.default = LOOP
    channel.ask()
    assert (twilio.bodies, len(model.requests), alerts()) == ([channel.bot.fallback_text], 2, ["fallback"])
    assert not channel.inbound.reply.screening_due


def test_a_model_that_stays_down_is_a_visible_failure_and_the_user_is_told_once(channel, twilio, model):
    model.default = refusal(503, "Overloaded")
    for _ in range(3):
        channel.hear("Hello?")
        for _ in range(5):
            channel.work_after_the_pause()
    assert (twilio.bodies, channel.transcript) == ([UNAVAILABLE], ["Hello?"] * 3)
    assert len(model.requests) <= 9
    assert "Overloaded" in channel.inbound.error
    assert alerts() == ["whatsapp_failed"] * 3


def test_a_model_that_breaks_off_gets_two_attempts(channel, twilio, model):
    model.default = Reply(GOOD, ending="drop")
    channel.hear("Hello?")
    for _ in range(5):
        channel.work_after_the_pause()
    assert (len(model.requests), len(twilio.sent), channel.inbound.due_at) == (2, 1, None)


def test_a_wrong_key_is_not_retried_until_the_owner_asks(channel, twilio, model):
    model.will(refusal(401, "Bad key"), GOOD)
    channel.ask()
    assert twilio.bodies == [UNAVAILABLE]
    assert [retry(channel.inbound), retry(channel.inbound)] == [True, False]
    channel.work()
    assert twilio.bodies == [UNAVAILABLE, GOOD]


def test_a_cap_refuses_before_any_spend(channel, twilio, model):
    channel.set(daily_token_cap=1)
    channel.ask()
    assert (model.requests, twilio.bodies) == ([], [UNAVAILABLE])
    assert "cap" in channel.inbound.error


def test_a_paused_bot_stays_silent(channel, twilio, model):
    channel.set(paused=True)
    channel.ask()
    assert (model.requests, twilio.sent, alerts(), channel.inbound.error) == ([], [], [], "The bot was paused.")


@pytest.mark.parametrize(
    ("state", "words", "sent"),
    [({"received_at": timezone.now() - timedelta(days=2)}, "24 hours", []), ({"tries": 3}, "broke off", [UNAVAILABLE])],
)
def test_a_hopeless_message_costs_no_call(channel, twilio, model, state, words, sent):
    channel.hear("Hello")
    Inbound.objects.update(**state)
    channel.work()
    assert (model.requests, twilio.bodies) == ([], sent)
    assert words in channel.inbound.error


def test_a_thread_erased_during_the_call_gets_no_answer(channel, twilio, model):
    def erase(_):
        with ThreadPoolExecutor() as pool:
            pool.submit(lambda: (Thread.objects.all().delete(), connection.close())).result()
        return GOOD

    model.will(erase)
    channel.ask()
    assert (twilio.sent, Thread.objects.count()) == ([], 0)
