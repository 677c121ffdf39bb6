"""Emailing alerts. Whoever holds the outbox's lease sends, and an alert counts as sent once a server has taken it."""

import time
import uuid
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import timedelta
from operator import attrgetter
from typing import Any

from django.db.models import QuerySet
from django.utils import timezone

from conversations.models import Alert, Outbox
from conversations.queries.alerts import Excerpt, active_mutes, last_reply_of, newest_alerts
from conversations.queries.installation import installation
from conversations.services import incidents, leases, mail
from conversations.services.watching import watch_trips

State = Alert.State

FIRST_RETRY = timedelta(seconds=5)
LONGEST_RETRY = timedelta(minutes=1)
# An owner who sets up mail hears of this much of the past.
WAIT_FOR_A_SERVER = timedelta(days=1)
ALERTS_PER_EMAIL = 10_000
ALERTS_REMEMBERED = 2_000
ITEMS_PER_EMAIL = 6

ACTIONS = {
    Alert.Kind.TRIP_RATE: "See the flagged replies",
    Alert.Kind.RUN_STOPPED: "Open the run",
    Alert.Kind.SPEND_WARNING: "See the caps",
    Alert.Kind.SPEND_CAP: "See the caps",
}


@dataclass(frozen=True)
class Item:
    """The newest of the alerts that say the same thing."""

    alert: Alert
    times: int
    excerpt: Excerpt | None

    @property
    def action(self) -> str:
        return ACTIONS.get(Alert.Kind(self.alert.kind), "Open the thread")


def waiting() -> QuerySet[Alert]:
    return Alert.objects.filter(state=State.WAITING)


def send_alerts() -> None:
    if not waiting().exists() or Outbox.load().backing_off:
        return
    with leases.hold(Outbox.objects.all()) as held:
        # The last holder may have failed since the look above.
        if held and not Outbox.load().backing_off and (news := _settled_news()):
            _email(news)


def deliver(subject: str, template: str, context: dict[str, Any], *, key: str) -> bool:
    """Send, and note in the outbox how it went. A failure puts off the next try, for longer each time."""
    try:
        warning = mail.send(subject, template, context, key=key)
    except mail.MailError as error:
        failures = Outbox.load().failures
        pause = min(FIRST_RETRY * 2 ** min(failures, 10), LONGEST_RETRY)
        Outbox.change(error=str(error), failures=failures + 1, retry_at=timezone.now() + pause)
        return False
    Outbox.change(error=warning, failures=0, retry_at=None)
    return True


def send_test(base_url: str) -> None:
    """Raises MailError unless every recipient was accepted. Success ends the pause of alerts that wait."""
    warning = mail.send("Test email", "test", {"base_url": base_url}, key=str(uuid.uuid4()))
    Outbox.change(error=warning, failures=0, retry_at=None)
    if warning:
        raise mail.MailError(warning)


def _settled_news() -> list[Alert]:
    """Wait for the burst to end, and then return what is to be emailed."""
    while news := _news():
        pause = min(incidents.settles_at(news) - timezone.now(), incidents.QUIET)
        if pause <= timedelta():
            # The same burst may hold trouble that the sweep has yet to notice.
            watch_trips()
            return _news()
        time.sleep(pause.total_seconds())
    return []


def _news() -> list[Alert]:
    """Set aside the waiting alerts that need no email, and return the others if they need one now."""
    now, unmailed_kinds, mutes = timezone.now(), installation().unmailed_kinds, list(active_mutes())
    alerts = list(waiting().order_by("id")[:ALERTS_PER_EMAIL])
    muted = {alert for alert in alerts if alert.kind in unmailed_kinds or any(mute.covers(alert) for mute in mutes)}
    _mark(list(muted), state=State.MUTED)
    recent = Alert.objects.filter(sent_at__gt=now - incidents.MEMORY).order_by("-sent_at", "-id")
    heard = sorted(recent[:ALERTS_REMEMBERED], key=attrgetter("pk"))
    triage = incidents.triage([alert for alert in alerts if alert not in muted], heard, now)
    for emailed_at, repeats in triage.fold.items():
        _mark(repeats, state=State.FOLDED, sent_at=emailed_at)
    return triage.send


def give_up_on_old_alerts() -> None:
    """For while no mail server is set. With one, alerts wait for as long as it is down."""
    oldest, limit = waiting().order_by("id").first(), timezone.now() - WAIT_FOR_A_SERVER
    if oldest and oldest.created_at < limit:
        waiting().filter(created_at__lt=limit).update(state=State.UNMAILED)


def _email(alerts: Sequence[Alert]) -> None:
    items = _items(alerts)
    if not items:
        return
    first, others = items[0].alert, len(alerts) - 1
    subject = f"{first.bot}: {first}" if first.bot else str(first)
    if others:
        subject += f", and {others:,} more alert{'s' if others > 1 else ''}"
    context = {"items": items, "more": len(alerts) - sum(item.times for item in items)}
    if deliver(subject, "alerts", context, key=f"{alerts[0].pk}:{alerts[-1].pk}:{alerts[0].created_at}"):
        _mark(alerts, state=State.SENT, sent_at=timezone.now())


def _items(alerts: Sequence[Alert]) -> list[Item]:
    """Kinds take turns, so that forty fallbacks cannot crowd out the one stopped run."""
    times = Counter(map(incidents.subject_of, alerts))
    seen: Counter[str] = Counter()
    ranks = {}
    for alert in {incidents.subject_of(alert): alert for alert in alerts}.values():
        seen[alert.kind] += 1
        ranks[alert.pk] = (seen[alert.kind], Alert.Kind.values.index(alert.kind))
    chosen = sorted(ranks, key=ranks.__getitem__)[: max(ITEMS_PER_EMAIL, len(seen))]
    # Read afresh: a thread that was erased meanwhile is not quoted.
    fresh = newest_alerts().select_related("message").in_bulk(chosen)
    items, quoted = [], set()
    for alert in (fresh[pk] for pk in chosen if pk in fresh):
        message = alert.message or (last_reply_of(alert.run) if alert.run else None)
        excerpt = Excerpt.of(message) if message and message not in quoted else None
        quoted.add(message)
        items.append(Item(alert, times[incidents.subject_of(alert)], excerpt))
    return items


def _mark(alerts: Sequence[Alert], **values: object) -> None:
    Alert.objects.filter(pk__in=[alert.pk for alert in alerts]).update(**values)
