from datetime import date, timedelta
from itertools import pairwise

import pytest
from django.utils import timezone

from conversations.queries.periods import PERIODS, period_named


@pytest.mark.parametrize("zone", ["UTC", "Asia/Kolkata", "America/Santiago", "Pacific/Auckland"])
@pytest.mark.parametrize("name", PERIODS)
def test_a_period_ends_with_the_present_bar_and_has_whole_hours(zone, name):
    with timezone.override(zone):
        period = period_named(name)
    assert period.edges[-2] <= timezone.now() < period.end
    assert all(edge.minute == 0 for edge in period.edges)


def test_days_start_at_the_owners_midnight_when_the_clocks_change():
    with timezone.override("Europe/London"):
        period = period_named("30d", date(2026, 4, 5))
        assert {timezone.localtime(edge).hour for edge in period.edges} == {0}
        assert timezone.localtime(period.end).date() == date(2026, 4, 6)
    assert min(end - start for start, end in pairwise(period.edges)) == timedelta(hours=23)
