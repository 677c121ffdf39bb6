import random
import textwrap
from datetime import UTC, datetime, timedelta

import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.django import TestCase

from conversations.models import Bot, Source, Thread
from conversations.queries.window import window_of
from conversations.services.backfill import Missed, backfill
from conversations.services.bots import create_bot
from conversations.services.curation import curate
from conversations.services.erasure import erase_thread, expire_messages
from guardian import specimens
from tests.chat import GOOD, reply, say

NOON = datetime(2026, 7, 1, 12, tzinfo=UTC)


def at(minutes):
    return NOON + timedelta(minutes=minutes)


def fill(thread, *turns):
    missed = [Missed("user", turn) if isinstance(turn, str) else turn for turn in turns]
    return backfill(thread.bot, thread.key, missed, source=Source.REST)


def texts(thread):
    return list(thread.messages.order_by("position").values_list("content", flat=True))


def test_a_missed_turn_goes_where_the_log_has_it(thread):
    say(thread, "One")
    reply(thread, GOOD)
    say(thread, "Three")
    assert fill(thread, "Zero", "One", "Half", Missed("assistant", GOOD), "Two", "Three", "Four") == (4, 3)
    assert texts(thread) == ["Zero", "One", "Half", GOOD, "Two", "Three", "Four"]


def test_a_missed_turn_goes_where_its_time_says_even_from_a_newest_first_log(thread):
    say(thread, "One", sent_at=at(1))
    say(thread, "Four", sent_at=at(4))
    fill(
        thread, *(Missed("user", text, sent_at=at(minute)) for text, minute in [("Five", 5), ("Three", 3), ("Two", 2)])
    )
    assert texts(thread) == ["One", "Two", "Three", "Four", "Five"]


def test_an_echo_of_the_fallback_line_is_skipped_however_short(thread):
    thread.bot.fallback_text = "Come again?"
    assert fill(thread, "Where do I live?", "Come again?") == (1, 1)


def test_turns_can_be_put_into_one_gap_without_end(thread):
    say(thread, "Last", sent_at=at(100))
    for minute in range(30):
        fill(thread, Missed("user", str(minute), sent_at=at(minute)))
    say(thread, "After")
    assert texts(thread) == [*map(str, range(30)), "Last", "After"]


@pytest.mark.parametrize(
    "twice",
    [
        ["ok", "ok"],
        [Missed("user", "ok", "a"), Missed("user", "ok", "b")],
        [Missed("user", "ok", sent_at=at(1)), Missed("user", "ok", sent_at=at(2))],
    ],
    ids=["bare", "ids", "times"],
)
def test_a_user_who_says_ok_twice_keeps_both(thread, twice):
    assert [fill(thread, *turns).added for turns in (twice[:1], twice, twice)] == [1, 1, 0]


def test_machine_text_is_skipped_whatever_the_log_calls_it(thread):
    reply(thread, GOOD)
    log = [Missed("assistant", "Sent"), Missed("tool", "Rain"), "/reset", f"*{GOOD.upper()}*", " ", "Museum"]
    assert fill(thread, *log) == (1, 5)
    assert texts(thread) == [GOOD, "Museum"]


@pytest.mark.parametrize("role", ["assistant", "user"])
def test_the_second_incident_does_not_happen(thread, role):
    incident = specimens.spiral()
    say(thread, incident.prompt)
    curate(reply(thread, incident.text, prompt=incident.prompt), "trim", actor="owner", keep_chars=500)
    clean = window_of(thread).messages
    chunks = [Missed(role, chunk.replace("**", "*")) for chunk in textwrap.wrap(incident.text, 1500)[:20]]
    assert fill(thread, incident.prompt, *chunks, "Are you there?") == (1, 21)
    assert window_of(thread).messages == [*clean, {"role": "user", "content": "Are you there?"}]


def test_curated_and_erased_user_turns_do_not_return(thread):
    curate(say(thread, GOOD), "edit", actor="owner", text="Edited")
    say(thread, "Hi", external_id="a")
    log = [GOOD, Missed("user", "Hi", "a")]
    assert fill(thread, *log).added == 0
    erase_thread(thread)
    assert fill(thread, *log, Missed("user", "Hi", "b")) == (1, 2)


class TestAnyLog(TestCase):
    @given(st.lists(st.lists(st.sampled_from(["ok", "yes", "no", "why?"]), max_size=8), max_size=4))
    def test_loading_it_again_adds_nothing(self, logs):
        create_bot(bot := Bot(name="bot"))
        thread = Thread.objects.create(bot=bot, key="key", source=Source.REST)
        for log in logs:
            fill(thread, *log)
        assert [fill(thread, *log).added for log in logs] == [0] * len(logs)


def test_a_long_repetitive_log_adds_only_its_new_turns(thread):
    log = random.Random(1).choices(["ok", "yes", "no"], k=400)
    fill(thread, *log)
    assert fill(thread, *log[50:], "Are you there?") == (1, 350)


def test_numbered_echoes_of_a_healthy_reply_are_skipped(thread):
    reply(thread, GOOD)
    assert fill(thread, f"(1/2) {GOOD[:45]}", f"(2/2) {GOOD[45:]}", "Thanks") == (1, 2)


def test_todays_turn_is_added_though_an_older_one_with_its_words_has_expired(thread):
    expire_messages([say(thread, "Good morning", sent_at=at(0)).pk])
    old, new = (Missed("user", "Good morning", sent_at=time) for time in (at(0), datetime.now(UTC)))
    assert fill(thread, old, new) == (1, 1)
    assert thread.messages.get().sent_at == new.sent_at
