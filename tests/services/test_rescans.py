from datetime import timedelta
from unittest.mock import Mock

import pytest
from django.db.models import Sum
from django.utils import timezone

from conversations.models import Bot, Curation, Finding, Message, Rescan, Source, Tally, Thread
from conversations.services import batches, rescans
from conversations.services.curation import curate, undo
from conversations.services.erasure import erase_thread
from conversations.services.replies import Draft, store_turn
from guardian import gate
from guardian.refusals import Refusal
from tests.chat import GOOD, LOOP, SICK, reply, say

OWNER = "owner@example.com"
ALL_OFF = {name: {"mode": "off"} for name, rule in gate.RULES.items() if rule.tunable}


@pytest.fixture(autouse=True)
def _small_batches(monkeypatch):
    monkeypatch.setattr(batches, "BATCH", 2)
    monkeypatch.setattr(rescans, "PREVIEW_TURNS", 3)


def set_rules(bot, rules):
    bot.rules = rules
    bot.save()


def unguarded(thread, count=1, text=SICK, **details):
    """Sick replies that were stored while every rule was off."""
    set_rules(thread.bot, ALL_OFF)
    replies = [reply(thread, text, **details) for _ in range(count)]
    set_rules(thread.bot, {})
    return replies


def finish(rescan):
    assert not rescans.work(rescan.pk, seconds=60)
    return Rescan.objects.get(pk=rescan.pk)


def preview(bot, thread=None):
    return finish(rescans.start(bot, thread, actor=OWNER))


def applied(rescan):
    rescans.apply(rescan, actor=OWNER)
    return finish(rescan)


def undone(rescan):
    rescans.undo(rescan, actor=OWNER)
    return finish(rescan)


def books(bot):
    """All that a verdict bears on."""
    columns = ("content", "raw", "healed", "outcome", "tripped", "flagged", "style_flagged", "kept")
    counters = Tally.objects.filter(bot=bot).values_list("counter").annotate(total=Sum("count")).exclude(total=0)
    findings = Finding.objects.filter(message__bot=bot).order_by("message", "rule")
    return (
        list(bot.messages.order_by("pk").values_list(*columns)),
        list(findings.values_list("rule", "start", "end", "enforced")),
        dict(counters),
        list(bot.threads.values_list("trip_count", "last_tripped_at")),
    )


def test_a_preview_changes_nothing(bot, thread):
    unguarded(thread, 4)
    reply(thread, GOOD)
    before = books(bot)
    assert preview(bot, thread).counts == {"scanned": 5, "cut": 4}
    assert books(bot) == before


def test_applying_leaves_what_the_write_path_would_have_stored_today(bot, thread):
    now = timezone.now()
    twin = Thread.objects.create(bot=Bot.objects.create(name="twin"), key="twin", source=Source.REST)
    unguarded(thread, 5, sent_at=now)
    for _ in range(5):
        reply(twin, SICK, sent_at=now)
    applied(preview(bot))
    assert books(bot) == books(twin.bot)
    assert Message.objects.filter(bot=bot).first().fingerprints.exists()


def test_a_rule_that_was_turned_off_gives_the_text_back(bot, thread):
    message = reply(thread, SICK)
    set_rules(bot, ALL_OFF)
    assert applied(preview(bot)).counts["returned"] == 1
    message.refresh_from_db()
    assert (message.content, message.raw, message.flagged) == (SICK, None, False)
    assert books(bot)[1:] == ([], {"replies": 1}, [(0, None)])


@pytest.mark.parametrize("today", [{}, ALL_OFF])
def test_undo_puts_everything_back(bot, thread, today):
    unguarded(thread, 3)
    for _ in range(3):
        reply(thread, SICK)
    set_rules(bot, today)
    before = books(bot)
    rescan = applied(preview(bot))
    assert books(bot) != before
    assert undone(rescan).state == "undone"
    assert books(bot) == before


def test_a_threads_rescan_stays_in_that_thread_and_a_bots_takes_them_all(bot, thread):
    other = Thread.objects.create(bot=bot, key="other", source=Source.REST)
    unguarded(thread, 2)
    unguarded(other, 5, sent_at=timezone.now() - timedelta(days=1))
    assert (preview(bot, thread).change_count, preview(bot).change_count) == (2, 7)


@pytest.mark.parametrize("moment", ["before the preview", "before applying", "before undoing"])
def test_the_owners_decisions_and_reviews_are_left_alone(bot, thread, moment):
    edited, quarantined, reviewed = unguarded(thread, 3)
    [released] = unguarded(thread, text=SICK + LOOP)

    def decide_if(now):
        if now == moment:
            curate(edited, "edit", actor=OWNER, text="Mine." + LOOP)
            curate(quarantined, "quarantine", actor=OWNER)
            curate(released, "release", actor=OWNER)
            Message.objects.filter(pk=reviewed.pk).update(review="right_call")
            seen.append(books(bot))

    seen = []
    decide_if("before the preview")
    rescan = preview(bot)
    decide_if("before applying")
    applied(rescan)
    decide_if("before undoing")
    seen.append(books(bot))
    undone(rescan)
    assert seen == [books(bot)] * 2


def test_failed_attempts_and_fallbacks_stay_as_the_ladder_left_them(bot, thread):
    say(thread, "When?")
    reply(thread, LOOP, outcome="regenerated", discarded="failed")
    reply(thread, LOOP, outcome="fallback")
    set_rules(bot, ALL_OFF)
    assert preview(bot).change_count == 0


def test_the_judges_and_style_flags_outlive_a_rescan(bot, thread):
    message = reply(thread, SICK)
    for rule in ("judge", "caps"):
        Finding.of(message, gate.Finding(rule, 0, 0, 1, 1, False)).save()
    Message.objects.update(style_flagged=True)
    set_rules(bot, ALL_OFF)
    applied(preview(bot))
    message.refresh_from_db()
    assert (message.tripped, message.flagged, message.style_flagged) == (False, True, True)
    assert [found.rule for found in message.findings.all()] == ["judge", "caps"]


def test_what_was_previewed_is_applied_even_if_the_rules_have_changed_since(bot, thread):
    [message] = unguarded(thread)
    rescan = preview(bot)
    set_rules(bot, ALL_OFF)
    applied(rescan)
    assert Message.objects.get(pk=message.pk).tripped


def test_two_previews_of_one_reply_count_its_trip_once(bot, thread):
    unguarded(thread)
    first, second = preview(bot), preview(bot)
    assert (applied(first).skipped, applied(second).skipped) == (0, 1)
    assert Thread.objects.get().trip_count == 1


def test_a_batch_that_dies_is_done_once_by_the_next_worker(bot, thread, monkeypatch):
    unguarded(thread, 5)
    rescan = preview(bot)
    rescans.apply(rescan, actor=OWNER)
    save = Rescan.save
    with monkeypatch.context() as patch, pytest.raises(ZeroDivisionError):  # noqa: PT012
        patch.setattr(Rescan, "save", lambda row: save(row) if row.done < 4 else 1 / 0)
        finish(rescan)
    assert Curation.objects.count() == 2
    assert (finish(rescan).done, Curation.objects.count(), Thread.objects.get().trip_count) == (5, 5, 5)


def test_a_rescan_is_applied_once_and_then_cannot_be_discarded(bot, thread):
    unguarded(thread)
    rescan = applied(preview(bot))
    with pytest.raises(Refusal):
        rescans.apply(rescan, actor=OWNER)
    with pytest.raises(Refusal):
        rescans.discard(rescan)


def test_a_thread_that_is_erased_meanwhile_does_not_stop_a_rescan(bot, thread):
    unguarded(thread, 3)
    unguarded(Thread.objects.create(bot=bot, key="other", source=Source.REST))
    rescan = preview(bot)
    erase_thread(thread)
    assert (applied(rescan).state, Curation.objects.count()) == ("applied", 1)


def test_one_thread_can_undo_its_share_of_a_bots_rescan(bot, thread):
    other = Thread.objects.create(bot=bot, key="other", source=Source.REST)
    unguarded(thread)
    unguarded(other)
    undo(applied(preview(bot)).step, actor=OWNER, thread=thread)
    assert list(bot.threads.order_by("pk").values_list("trip_count", flat=True)) == [0, 1]


def test_a_json_reply_is_never_cut_to_a_broken_prefix(bot, thread):
    for text in ('{"note": "The word is zebra."}', "The word is zebra."):
        reply(thread, text)
    set_rules(bot, {"leak_marker": {"markers": ["zebra"]}})
    assert [found.before["content"] for found in preview(bot).changes.all()] == ["The word is zebra."]


def test_a_copy_of_a_released_reply_is_not_gated_again(bot, thread):
    curate(reply(thread, SICK), "release", actor=OWNER)
    unguarded(Thread.objects.create(bot=bot, key="fork", source=Source.PROXY))
    assert preview(bot).change_count == 0


@pytest.mark.parametrize(("own", "seen"), [("The client's prompt.", "The client's prompt."), ("", "The bot's prompt.")])
def test_a_rescan_gates_with_the_threads_own_system_prompt_or_else_the_bots(bot, thread, monkeypatch, own, seen):
    Bot.objects.update(system_prompt="The bot's prompt.")
    store_turn(Draft(thread, "system" if own else "user", own or "Hello"))
    reply(thread, GOOD)
    inspect = Mock(wraps=gate.inspect)
    monkeypatch.setattr(gate, "inspect", inspect)
    preview(bot)
    assert inspect.call_args.kwargs["system"] == seen


def test_a_preview_says_when_a_rule_goes_from_cutting_to_reporting(owner_client, bot, thread):
    reply(thread, SICK)
    set_rules(bot, ALL_OFF | {"loop": {"mode": "report"}})
    assert "Loop → Loop (reported)" in owner_client.get(preview(bot).get_absolute_url()).text
