from datetime import timedelta

from django.db.models import Sum
from django.utils import timezone

from conversations.models import Source, Tally, Thread
from conversations.services.replies import Draft, store_turns
from tests.chat import GOOD, SICK, reply, say


def counters():
    return dict(Tally.objects.values_list("counter").annotate(Sum("count")))


def test_a_healthy_reply_is_stored_once_and_unchanged(thread):
    message = reply(thread, f" {GOOD}\n")
    message.refresh_from_db()
    assert (message.content, message.raw, message.outcome, message.flagged) == (f" {GOOD}\n", None, "clean", False)


def test_a_sick_reply_is_stored_healed_with_the_raw_text_beside_it(thread):
    message = reply(thread, SICK)
    message.refresh_from_db()
    assert message.content.startswith(GOOD)
    assert message.content.count("Brighton") <= 1
    assert (message.raw, message.outcome, message.flagged) == (SICK, "healed", True)
    assert message.findings.filter(enforced=True).exists()


def test_a_user_may_repeat_themselves(thread):
    assert say(thread, SICK).content == SICK


def test_a_nul_and_half_an_emoji_are_stored_safely(thread):
    calls = [{"id": "a\x00", "function": {"arguments": "\ud83d"}}]
    message = reply(thread, "Look \x00 here \ud83d.", tool_calls=calls, model="m\x00")
    message.refresh_from_db()
    assert (message.content, message.raw) == ("Look \ufffd here \ufffd.", None)
    assert message.tool_calls == [{"id": "a\ufffd", "function": {"arguments": "\ufffd"}}]


def test_turns_keep_their_order_when_written_through_stale_thread_objects(thread):
    stale = Thread.objects.get(pk=thread.pk)
    turns = [say(thread, "one"), say(stale, "two"), say(thread, "three")]
    assert turns[0].position < turns[1].position < turns[2].position


def test_a_thread_keeps_its_totals(thread):
    earlier = timezone.now() - timedelta(days=3)
    sick = reply(thread, SICK, sent_at=earlier)
    newest = reply(thread, GOOD)
    say(thread, "A turn from an older log", sent_at=earlier)
    thread.refresh_from_db()
    assert (thread.message_count, thread.reply_count, thread.trip_count) == (3, 2, 1)
    assert (thread.last_tripped_at, thread.last_message_at) == (sick.sent_at, newest.sent_at)


def test_many_new_threads_are_stored_in_a_fixed_number_of_queries(bot, django_assert_max_num_queries):
    threads = [Thread(bot=bot, key=str(number), source=Source.IMPORT) for number in range(10)]
    drafts = [Draft(thread, role, GOOD) for thread in threads for role in ("user", "assistant")]
    with django_assert_max_num_queries(7):
        store_turns(drafts)
    assert list(bot.threads.values_list("message_count", flat=True)) == [2] * 10


def test_a_regeneration_counts_once_by_the_attempt_that_tripped(thread):
    reply(thread, SICK, discarded="failed", outcome="regenerated")
    reply(thread, GOOD, outcome="regenerated")
    assert counters().items() >= {"replies": 2, "tripped": 1, "outcome:regenerated": 1}.items()
