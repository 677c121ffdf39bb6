from decimal import Decimal

from hypothesis import given
from hypothesis import strategies as st

from guardian.runs.limits import ROOMY_TOKENS, Budget, Denial, Stop, grant, is_stuck
from guardian.runs.money import format_dollars

counts = st.integers(0, 50_000)


def tokens(limit, spent=0, held=0):
    return Budget(Stop.DAILY_TOKEN_CAP, limit, spent, for_input=100, held=held)


@given(st.integers(1, 20_000), counts, counts, counts, st.integers(0, 999), st.integers(1, 5))
def test_a_grant_never_overshoots(wanted, limit, spent, held, for_input, per_token):
    granted = grant(wanted, [Budget(Stop.DAILY_SPEND_CAP, limit, spent, for_input, per_token, held)])
    assert isinstance(granted, Denial) or (
        0 < granted <= wanted and spent + held + for_input + granted * per_token <= limit
    )


@given(st.integers(1, 20_000), counts, counts)
def test_calls_in_flight_delay_an_ordinary_reply_but_never_shorten_or_forbid_it(wanted, limit, held):
    alone, beside = grant(wanted, [tokens(limit)]), grant(wanted, [tokens(limit, held=held)])
    if isinstance(alone, int):
        assert beside.crowded if isinstance(beside, Denial) else beside >= min(alone, ROOMY_TOKENS)


def test_the_tightest_budget_decides():
    assert grant(8000, [tokens(5000), tokens(2000), tokens(9000)]) == 1900


def test_a_spent_budget_is_named_before_a_crowded_one():
    assert grant(500, [tokens(1000, held=900), spent := tokens(1000, spent=1000)]) == Denial(spent)


def test_a_free_call_passes_a_spent_dollar_cap():
    assert grant(500, [Budget(Stop.DAILY_SPEND_CAP, 1, spent=2, for_input=0, per_token=0)]) == 500


def test_only_a_repeat_at_the_very_end_is_stuck():
    assert is_stuck("xaaa", 3)
    assert is_stuck("abcd" * 3, 3)
    assert not any(is_stuck(trail, 3) for trail in ("", "aa", "aaab", "aabaa", "abcde" * 3))


def test_a_small_cost_never_shows_as_nothing():
    shown = [format_dollars(Decimal(amount)) for amount in ("0", "0.000034", "0.05", "0.0999", "1234.5")]
    assert shown == ["$0.00", "$0.000034", "$0.05", "$0.10", "$1,234.50"]
