import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext

from conversations.models import Finding, Message, Screening, Source, Thread
from conversations.services import screening
from conversations.services.replies import Draft, store_turns
from conversations.services.tuning import promote
from guardian import gate
from tests.after_send import SHOUT, configure, live_reply, screen_all, with_emoji
from tests.chat import GOOD, SICK, reply, say


def test_every_value_is_stored_though_nothing_fired(thread):
    message = reply(thread, with_emoji(3) + " *waves*")

    screen_all()

    message.refresh_from_db()
    assert message.screening.values.items() >= {"emoji": 3, "asterisks": 2, "self_repeat": 0}.items()
    assert "caps" in message.screening.values
    assert (message.screening_due, message.style_flagged, message.findings.count()) == (False, False, 0)


def test_a_breach_is_a_style_report_and_changes_no_text(thread):
    message = reply(thread, SHOUT)

    screen_all()

    message.refresh_from_db()
    assert (message.style_flagged, message.flagged, message.content) == (True, False, SHOUT)
    assert list(message.findings.values_list("rule", "enforced")) == [("caps", False)]


def test_a_span_points_into_the_raw_text(thread):
    message = reply(thread, "<think>Be cheerful.</think>\n" + with_emoji(20))

    screen_all()

    finding = message.findings.get(rule="emoji")
    assert message.raw[finding.start : finding.end] == with_emoji(20)[-6:]


def test_a_reply_repeats_only_what_came_before_it_in_its_own_thread(bot, thread):
    first = reply(thread, GOOD)
    say(thread, "When does it open?")
    again = reply(thread, GOOD)
    reply(Thread.objects.create(bot=bot, key="other", source=Source.REST), GOOD)

    screen_all()

    assert list(Finding.objects.values_list("message", "rule")) == [(again.pk, "self_repeat")]
    assert first.screening.values["self_repeat"] == 0


def test_a_reply_waits_until_it_is_delivered(thread):
    reply(thread, SHOUT, sent=False)

    screen_all()

    assert not Screening.objects.exists()


def test_a_live_reply_goes_ahead_of_an_imports_backlog(thread, monkeypatch):
    monkeypatch.setattr(screening, "BATCH", 5)
    imported = [Draft(thread, "assistant", f"Reply number {number}.") for number in range(20)]
    store_turns(imported[:10])
    live = live_reply(thread, GOOD)
    store_turns(imported[10:])

    assert screening.screen_batch() == 5
    assert Screening.objects.filter(message=live).exists()


def while_measuring(monkeypatch, happening):
    def screen(*args, **kwargs):
        monkeypatch.undo()
        happening()
        return gate.screen(*args, **kwargs)

    monkeypatch.setattr(gate, "screen", screen)


def test_a_worker_that_loses_the_race_stores_nothing(thread, monkeypatch):
    reply(thread, SHOUT)
    while_measuring(monkeypatch, screening.screen_batch)

    assert screening.screen_batch() == 0
    assert (Screening.objects.count(), Finding.objects.count()) == (1, 1)


def test_a_reply_that_changes_meanwhile_is_measured_again(thread, monkeypatch):
    message = reply(thread, SHOUT)
    while_measuring(monkeypatch, lambda: Message.objects.update(content=GOOD, version=1))

    assert [screening.screen_batch(), screening.screen_batch()] == [0, 1]
    assert not message.findings.exists()


def test_a_reply_that_is_erased_meanwhile_is_passed_over(thread, monkeypatch):
    erased, kept = reply(thread, SHOUT), reply(thread, GOOD)
    while_measuring(monkeypatch, erased.delete)

    screen_all()

    assert Screening.objects.get().message == kept


def test_a_crash_before_the_commit_leaves_the_reply_due(thread, monkeypatch):
    reply(thread, SHOUT)
    monkeypatch.setattr(screening, "_report", lambda _: 1 / 0)

    with pytest.raises(ZeroDivisionError):
        screening.screen_batch()

    assert (screening.due().count(), Screening.objects.count()) == (1, 0)


def test_screening_again_adds_no_second_finding(thread):
    reply(thread, SHOUT)
    screen_all()
    Message.objects.update(screening_due=True)

    screen_all()

    assert (Screening.objects.count(), Finding.objects.count()) == (1, 1)


def test_a_rule_that_raises_is_reported_and_holds_nothing_up(thread, monkeypatch):
    broken, fine = reply(thread, SHOUT), reply(thread, GOOD)
    while_measuring(monkeypatch, lambda: 1 / 0)

    screen_all()

    assert Message.objects.get(flagged=True, findings__rule="rule_error") == broken
    assert "caps" in fine.screening.values


def test_a_promoted_rule_cuts_inline_and_is_recorded_once(bot, thread):
    promote(bot, "emoji", actor="owner")
    message = reply(thread, f"{GOOD}\n{with_emoji(40)}")

    screen_all()

    assert message.tripped
    assert list(message.findings.values_list("rule", "enforced")) == [("emoji", True)]


def test_a_rule_that_is_off_is_measured_all_the_same(bot, thread):
    configure(bot, rules={"caps": {"mode": "off"}})
    message = reply(thread, SHOUT)

    screen_all()

    assert (message.screening.values["caps"], message.findings.count()) == (1, 0)


def test_screening_learns_the_bots_usual_length(bot, thread):
    store_turns([Draft(thread, "assistant", text) for text in [GOOD] * 30 + [SICK]])

    screen_all()

    bot.refresh_from_db()
    assert bot.usual_length == len(GOOD)


def test_more_threads_take_no_more_queries(bot):
    def queries_for(count):
        threads = [Thread(bot=bot, key=f"{count}-{index}", source=Source.IMPORT) for index in range(count)]
        store_turns([Draft(thread, "assistant", SHOUT) for thread in threads for _ in range(2)])
        with CaptureQueriesContext(connection) as queries:
            assert screening.screen_batch() == count * 2
        return len(queries)

    assert queries_for(2) + 1 >= queries_for(30)
