from datetime import UTC, datetime, timedelta

from hypothesis import given
from hypothesis import strategies as st

from conversations.models import Alert
from conversations.services.incidents import MEMORY, settles_at, triage

START = datetime(2027, 1, 1, tzinfo=UTC)


def alert(second, kind="fallback", thread=1, bot=1, began=None):
    at = START + timedelta(seconds=second)
    began_at = at if began is None else START + timedelta(seconds=began)
    return Alert(kind=kind, bot_id=bot, thread_id=thread, created_at=at, began_at=began_at)


def emails(alerts):
    """Play the worker second by second, and return the second at which each email goes."""
    for number, one in enumerate(alerts, start=1):
        one.pk = number
    sent, second = [], 0
    while any(not one.sent_at for one in alerts):
        now = START + timedelta(seconds=(second := second + 1))
        waiting = [one for one in alerts if one.created_at <= now and not one.sent_at]
        result = triage(waiting, [one for one in alerts if waiting and one.sent_at and one.sent_at > now - MEMORY], now)
        if result.send and settles_at(result.send) <= now:
            result.fold[now] = result.send
            sent.append(second)
        for at, covered in result.fold.items():
            for one in covered:
                one.sent_at = at
    return sent


def test_a_lone_alert_goes_within_seconds():
    assert emails([alert(0)]) == [3]


def test_a_long_burst_is_one_email_that_does_not_wait_for_its_end():
    assert emails([alert(2 * n, thread=n + 1) for n in range(40)]) == [10]


def test_trouble_noticed_late_belongs_to_the_burst_that_it_began_in():
    assert emails([alert(0), alert(9, "thread_tripping", thread=2, began=1)]) == [3]


def test_a_thread_that_began_tripping_long_ago_is_news_of_its_own():
    assert emails([alert(100), alert(900, "thread_tripping", thread=2, began=0)]) == [103, 903]


def test_another_thread_bot_or_trouble_is_news():
    alerts = [alert(0), alert(20, thread=2), alert(40, thread=3, bot=2), alert(60, "chatter")]
    assert emails(alerts) == [3, 23, 43, 63]


def test_trouble_that_outlasts_an_hour_is_news_again():
    assert emails([alert(0), alert(1800), alert(3700)]) == [3, 3703]


def test_a_drip_across_threads_is_spaced_out():
    assert emails([alert(20 * n, thread=n + 1) for n in range(40)]) == [3, 23, 43, 943]


def test_every_cap_is_news():
    assert len(emails([alert(10 * n, "spend_cap") for n in range(5)])) == 5


@given(
    st.lists(st.tuples(st.integers(0, 2), st.sampled_from(["fallback", "thread_tripping"])), min_size=1, max_size=30)
)
def test_any_unbroken_burst_of_trips_is_one_email(steps):
    seconds = [sum(gap for gap, _ in steps[: n + 1]) for n in range(len(steps))]
    assert len(emails([alert(seconds[n], kind, thread=n + 1) for n, (_, kind) in enumerate(steps)])) == 1
