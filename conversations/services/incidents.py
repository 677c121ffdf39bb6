"""One incident is one email: which waiting alerts are news, and which only repeat what the owner has heard."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field
from datetime import datetime, timedelta

from conversations.models import Alert

Kind = Alert.Kind
type Subject = tuple[str, int | None, int | None, int | None]

# Alerts with less than this between them are one burst.
QUIET = timedelta(seconds=3)
# A burst that has not ended by then is emailed as it stands.
LONGEST_WAIT = timedelta(seconds=10)
# An alert that took several trips to raise belongs to the burst of those trips, unless they are older than this.
ONSET = timedelta(minutes=1)
# How long an email speaks for its incident. Trouble that outlasts it is news again.
MEMORY = timedelta(hours=1)
# Once one kind of trouble with one bot has had this many emails within `MEMORY`, further ones are spaced out.
PROMPT_EMAILS = 3
SPACING = timedelta(minutes=15)

TRIPS = {Kind.FALLBACK, Kind.THREAD_TRIPPING, Kind.TRIP_RATE}


@dataclass
class Triage:
    send: list[Alert] = field(default_factory=list)
    # Repeats, by the time of the email that covers them.
    fold: dict[datetime, list[Alert]] = field(default_factory=lambda: defaultdict(list))


class _Trouble:
    """What the owner has lately heard of one kind of trouble with one bot."""

    def __init__(self) -> None:
        self.emails: set[datetime] = set()
        self.subjects: dict[Subject, datetime] = {}
        self.burst: tuple[datetime, datetime] | None = None

    def hear(self, alert: Alert, emailed_at: datetime) -> None:
        self.emails.add(emailed_at)
        if alert.thread_id or alert.run_id:
            self.subjects[subject_of(alert)] = emailed_at
        self.burst = (alert.created_at + QUIET, emailed_at)

    def email_covering(self, alert: Alert) -> datetime | None:
        if self.burst and max(alert.began_at, alert.created_at - ONSET) < self.burst[0]:
            return self.burst[1]
        return self.subjects.get(subject_of(alert))

    def spaced_out(self, now: datetime) -> bool:
        return len(self.emails) >= PROMPT_EMAILS and now < max(self.emails) + SPACING


def triage(waiting: Sequence[Alert], heard: Sequence[Alert], now: datetime) -> Triage:
    """Both lists are oldest first, and `heard` is what was emailed or folded within `MEMORY`.

    News that is spaced out is left to wait, unless it can share an email that goes anyway.
    """
    troubles: dict[tuple[int | None, str], _Trouble] = defaultdict(_Trouble)
    for alert in heard:
        # Each spend alert is raised once a day for its cap, so none is a repeat.
        if alert.sent_at and not alert.is_about_spend:
            troubles[_trouble_key(alert)].hear(alert, alert.sent_at)
    result, news, urgent = Triage(), [], False
    for alert in waiting:
        trouble = troubles[_trouble_key(alert)]
        if emailed_at := trouble.email_covering(alert):
            trouble.hear(alert, emailed_at)
            result.fold[emailed_at].append(alert)
        else:
            news.append(alert)
            urgent = urgent or not trouble.spaced_out(now)
    result.send = news if urgent else []
    return result


def settles_at(alerts: Sequence[Alert]) -> datetime:
    """When to stop waiting for the rest of a burst."""
    return min(alerts[-1].created_at + QUIET, alerts[0].created_at + LONGEST_WAIT)


def subject_of(alert: Alert) -> Subject:
    """Alerts with one subject say the same thing."""
    return alert.kind, alert.bot_id, alert.thread_id, alert.run_id


def _trouble_key(alert: Alert) -> tuple[int | None, str]:
    return alert.bot_id, "trips" if alert.kind in TRIPS else alert.kind
