from datetime import UTC, datetime, timedelta

import pytest
from django.utils import timezone

from conversations.models import Alert, Installation, Outbox
from conversations.services.alerts import mute
from conversations.services.digest import digest_due, send_digest
from tests.chat import GOOD, SICK, reply
from tests.trouble import fall_back, live


@pytest.fixture(autouse=True)
def _a_day_has_passed(db):
    Outbox.change(digested_until=timezone.now() - timedelta(days=1, seconds=1))


def test_it_tells_of_the_day_once(mailbox, thread):
    live(thread, GOOD)
    healed = live(thread, SICK)
    fall_back(thread)
    Alert.objects.update(state="folded")
    send_digest()
    send_digest()
    assert mailbox.subjects == ["[Guardian] Daily digest"]
    for body in (mailbox.text(), mailbox.html()):
        for words in ("3 replies", "1 healed", "1 fell back", "A fallback was sent: 1", f"/replies/{healed.pk}/"):
            assert words in body


def test_it_is_skipped_after_a_day_of_healthy_replies_and_imports(mailbox, thread):
    live(thread, GOOD)
    reply(thread, SICK)
    send_digest()
    assert not mailbox.emails
    assert not digest_due(Outbox.load())


@pytest.mark.parametrize("everything", [True, False])
def test_it_leaves_out_what_is_muted(mailbox, thread, everything):
    live(thread, SICK)
    mute(bot=None if everything else thread.bot)
    send_digest()
    assert not mailbox.emails


def test_it_can_be_switched_off(mailbox, thread):
    Installation(pk=1, send_digest=False).save()
    live(thread, SICK)
    send_digest()
    assert not mailbox.emails


def test_it_is_tried_again_after_a_failure(mailbox, thread):
    live(thread, SICK)
    mailbox.stop()
    send_digest()
    mailbox.start()
    Outbox.change(retry_at=timezone.now())
    send_digest()
    assert len(mailbox.emails) == 1


@pytest.mark.parametrize(("utc_hour", "due"), [(22, False), (23, True)])
def test_it_is_due_at_the_owners_hour(monkeypatch, utc_hour, due):
    Installation(pk=1, time_zone="Asia/Tokyo", digest_hour=8).save()
    monkeypatch.setattr(timezone, "now", lambda: datetime(2027, 3, 1, utc_hour, 30, tzinfo=UTC))
    assert digest_due(Outbox(digested_until=datetime(2027, 2, 28, 23, 1, tzinfo=UTC))) == due
