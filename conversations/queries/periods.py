"""The stretches of time that the overview shows, cut into the bars of its charts."""

from dataclasses import dataclass
from datetime import UTC, date, datetime, time, timedelta

from django.utils import timezone

HOUR = timedelta(hours=1)
# A period's name, its days, and the hours of the day at which a bar starts.
PERIODS = {"24h": ("24 hours", 1, range(24)), "7d": ("7 days", 7, range(0, 24, 6)), "30d": ("30 days", 30, range(1))}
DEFAULT_PERIOD = "7d"


@dataclass(frozen=True)
class Period:
    name: str
    # Where each bar starts, and where the last one ends. All are whole hours in UTC, as tallies are.
    edges: list[datetime]

    @property
    def label(self) -> str:
        return PERIODS[self.name][0]

    @property
    def start(self) -> datetime:
        return self.edges[0]

    @property
    def end(self) -> datetime:
        return self.edges[-1]


def period_named(name: str, last_day: date | None = None) -> Period:
    """The period that ends with the bar now under way, or with a given day in the owner's zone."""
    zone = timezone.get_current_timezone()
    _, days, hours = PERIODS[name]
    now = datetime.combine(last_day, time.max, zone) if last_day else timezone.now()
    # Walking through UTC hours keeps the bars in order when the clocks change.
    hour = now.astimezone(UTC).replace(minute=0, second=0, microsecond=0) + HOUR
    while hour.astimezone(zone).hour not in hours:
        hour += HOUR
    edges: list[datetime] = []
    while len(edges) <= days * len(hours):
        if hour.astimezone(zone).hour in hours:
            edges.append(hour)
        hour -= HOUR
    return Period(name, edges[::-1])
