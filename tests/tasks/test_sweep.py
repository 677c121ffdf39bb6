from datetime import timedelta

from django.db.models import F
from django.template.loader import render_to_string

from conversations.models import Heartbeat, Message
from conversations.services.workers import record_sweep
from conversations.tasks import sweep as sweeping
from tests.chat import GOOD, reply


def warning():
    return render_to_string("overview/_worker.html").strip()


def minutes_pass(minutes):
    gone = timedelta(minutes=minutes)
    Heartbeat.objects.update(swept_at=F("swept_at") - gone, marked_at=F("marked_at") - gone)


def test_a_failing_sweeper_does_not_stop_the_rest(db, monkeypatch, caplog):
    ran = []
    monkeypatch.setattr(sweeping, "SWEEPERS", [lambda: 1 / 0, lambda: ran.append(True)])
    sweeping.sweep()
    assert ran
    assert "ZeroDivisionError" in caplog.text


def test_the_overview_warns_while_no_sweep_runs(db):
    assert "not running" in warning()
    record_sweep()
    assert warning() == ""
    minutes_pass(1)
    assert "not running" in warning()


def test_the_overview_warns_while_replies_wait_too_long(thread):
    reply(thread, GOOD)
    record_sweep()
    minutes_pass(3)
    record_sweep()
    assert "falling behind" in warning()


def test_a_busy_worker_that_keeps_up_is_not_behind(thread):
    reply(thread, GOOD)
    record_sweep()
    minutes_pass(3)
    Message.objects.update(screening_due=False)
    reply(thread, GOOD)
    record_sweep()
    assert warning() == ""
