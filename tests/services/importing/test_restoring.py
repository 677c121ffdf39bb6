import json
from decimal import Decimal

import pytest
from django.apps import apps
from django.utils import timezone

from conversations import models
from conversations.queries import raw_format
from conversations.services.bots import create_bot
from conversations.services.curation import curate, undo
from conversations.services.erasure import erase_thread
from guardian.logs import LogError
from tests.chat import GOOD, SICK, reply, say
from tests.importing import export, history, load
from tests.logs.samples import openai_chat


@pytest.fixture
def other(db):
    bot = models.Bot(name="other")
    create_bot(bot)
    return bot


@pytest.fixture
def lived(bot, thread):
    """A thread with something in every section."""
    asked = say(thread, "When?", external_id="SM1")
    failed = reply(thread, SICK, discarded="failed", outcome="regenerated")
    sent = reply(thread, SICK, outcome="fallback", model="small", shown="The museum opens")
    run = models.Run.objects.create(bot=bot, key="task", steps=2)
    exchange = models.Exchange.objects.create(thread=thread, source="rest", user_turn=asked, reply=sent)
    for number, message in enumerate([failed, sent], 1):
        exchange.attempts.create(
            thread=thread, number=number, message=message, run=run, window=[asked.pk], cost=Decimal("0.25")
        )
    inbound = models.Inbound.objects.create(thread=thread, turn=asked, reply=sent, due_at=timezone.now())
    inbound.chunks.create(number=1, text="Sorry.")
    judged = reply(thread, GOOD)
    models.Judgement.objects.create(message=judged, bot=bot, trigger="sampled", state="passed")
    models.Screening.objects.create(message=judged, values={"caps": 0.1})
    curate(reply(thread, SICK), "release", actor="owner")
    curate(reply(thread, "Wrong."), "edit", text="Right.", actor="owner")
    curate(say(thread, "Rude."), "quarantine", actor="owner")
    load(bot, openai_chat(*"ab"))
    return thread


def test_everything_moves(bot, lived, other):
    raw = export(bot, raw=True)
    lines = [json.loads(line) for line in raw.splitlines()]
    assert all(any(line[section.name] for line in lines) for section in raw_format.SECTIONS)
    load(other, raw)
    assert history(other) == history(bot)
    assert export(other, raw=True) == raw


def test_what_moved_still_works_and_nothing_is_sent_again(bot, lived, other):
    load(other, export(bot, raw=True))
    undo(models.Curation.objects.get(thread__bot=other, action="edit").step, actor="owner")
    assert "Wrong." in history(other)[0]
    attempt = models.Attempt.objects.filter(thread__bot=other).first()
    assert attempt.window == [other.messages.get(content="When?").pk]
    assert models.Inbound.objects.get(thread__bot=other).due_at is None
    # A counter has several rows, and they come in no order.
    counts = [sorted(each.tallies.values_list("counter", "count")) for each in (bot, other)]
    assert counts[0] == counts[1]


def test_loading_twice_stores_once(bot, lived, other):
    raw = export(bot, raw=True)
    load(other, raw)
    once = export(other, raw=True)
    load(other, raw)
    load(bot, raw)
    assert (export(other, raw=True), export(bot, raw=True)) == (once, raw)


def test_a_later_export_brings_new_turns_and_curation_but_undoes_none(bot, thread, other):
    first, _ = reply(thread, "One."), reply(thread, "Two.")
    load(other, export(bot, raw=True))
    curate(other.messages.get(content="Two."), "edit", text="Deux.", actor="owner")
    curate(first, "quarantine", actor="owner")
    reply(thread, "Three.")
    load(other, export(bot, raw=True))
    assert history(other) == [["Deux.", "Three."]]


@pytest.mark.parametrize("survivors", [[], [["x", "y"]]])
def test_erasure_moves_too(bot, other, survivors):
    log = [openai_chat("Secret", SICK), *(openai_chat(*texts) for texts in survivors)]
    load(bot, log)
    erase_thread(bot.threads.earliest("pk"))
    raw = export(bot, raw=True)
    assert ("Secret" in raw, len(raw.splitlines())) == (False, 1)
    load(other, raw)
    load(other, log)
    assert history(other) == survivors


def test_an_old_export_does_not_bring_back_what_was_erased_since(bot, lived):
    raw = export(bot, raw=True)
    erase_thread(lived)
    load(bot, raw)
    assert history(bot) == [["a", "b"]]


def test_a_reply_recorded_as_clean_is_gated_again(bot, thread, other):
    reply(thread, GOOD)
    load(other, export(bot, raw=True).replace(GOOD, SICK))
    assert history(other) == [[GOOD]]


def test_a_bot_with_a_history_of_its_own_is_refused(bot, lived, other):
    load(other, openai_chat("x"))
    with pytest.raises(LogError, match="Load it into a new bot"):
        load(other, export(bot, raw=True))


@pytest.mark.parametrize(
    ("good", "bad", "cause"),
    [
        ('"guardian_export": 1', '"guardian_export": 2', "line 1: this export has format version 2"),
        ('"quarantined": true', '"quarantined": "perhaps"', 'line 1: .* "quarantined" is missing or wrong'),
        ('"tool_calls": null', '"tool_calls": 7', "should be a list"),
        ('"exchange": 0', '"exchange": 7', "points at nothing"),
    ],
)
def test_a_damaged_export_is_refused_whole(bot, lived, other, good, bad, cause):
    with pytest.raises(LogError, match=cause):
        load(other, export(bot, raw=True).replace(good, bad))
    assert not other.threads.exists()


def test_every_table_that_hangs_on_a_thread_is_exported_or_left_out_on_purpose():
    exported = {section.model for section in raw_format.SECTIONS}
    parents = {*exported, models.Thread}
    hanging = {
        model.__name__
        for model in apps.get_app_config("conversations").get_models()
        if model not in exported and any(field.related_model in parents for field in model._meta.fields)
    }
    assert hanging == {"Alert", "Erasure", "Mute", "Rescan", "RescanChange"}
