from datetime import timedelta

import pytest
from django.utils import timezone

from conversations.models import Alert, Attempt, Exchange, Finding, Fingerprint, Installation, Message, Thread
from conversations.services import retention
from conversations.services.alerts import record_alert
from tests.chat import GOOD, SICK, reply, say


def days_ago(days):
    return timezone.now() - timedelta(days=days)


def prune_all(days=30):
    Installation.objects.update_or_create(pk=1, defaults={"retention_days": days})
    slices = 0
    while retention.prune():
        slices += 1
    return slices


@pytest.mark.parametrize("days", [None, 2**31 - 1])
def test_nothing_is_deleted_by_default_or_within_the_period(thread, days):
    say(thread, "Hello", sent_at=days_ago(4000))
    assert prune_all(days) == 0
    assert Message.objects.count() == 1


def test_old_turns_go_in_slices_and_the_thread_keeps_the_rest(thread, monkeypatch):
    monkeypatch.setattr(retention, "SLICE", 2)
    for _ in range(5):
        reply(thread, SICK, sent_at=days_ago(31))
    kept = reply(thread, GOOD, sent_at=days_ago(29))
    assert prune_all() == 3
    thread.refresh_from_db()
    assert list(thread.messages.all()) == [kept]
    assert (thread.message_count, thread.trip_count, Finding.objects.count()) == (1, 0, 0)


def test_an_expired_thread_leaves_only_fingerprints(thread):
    reply(thread, SICK, sent_at=days_ago(31))
    Thread.objects.update(last_message_at=days_ago(31))
    prune_all()
    assert not Thread.objects.exists()
    assert {Fingerprint.Kind.TURN, Fingerprint.Kind.PASSAGE} <= set(Fingerprint.objects.values_list("kind", flat=True))


def test_old_failures_and_alerts_go_too(thread):
    turn = say(thread, "Hello", sent_at=days_ago(31))
    say(thread, "Still there?")
    exchange = Exchange.objects.create(thread=thread, user_turn=turn, created_at=days_ago(31))
    Attempt.objects.create(exchange=exchange, thread=thread, number=1, error="The provider quoted: Hello")
    record_alert(Alert.Kind.TRIP_RATE, bot=thread.bot)
    Alert.objects.update(created_at=days_ago(31))
    prune_all()
    assert not Attempt.objects.exists()
    assert not Alert.objects.exists()


def test_a_log_that_is_still_loading_is_left_alone(thread):
    say(thread, "Hello", sent_at=days_ago(31))
    Thread.objects.update(loading=True)
    assert prune_all() == 0
