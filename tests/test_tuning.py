from hypothesis import given
from hypothesis import strategies as st

from guardian import gate
from guardian.histogram import BARS, histogram
from guardian.tuning import in_raw_text, suggest_threshold

MEASURING = [rule for rule in gate.RULES.values() if rule.parameters and rule.parameters[0].default != ()]
VALUES = st.lists(st.floats(0, 1) | st.integers(0, 20_000), max_size=50)


def suggestion(rule, healthy, false_alarms=(), faults=()):
    return suggest_threshold(gate.RULES[rule], healthy=healthy, false_alarms=false_alarms, faults=faults)


def test_a_suggestion_leaves_room_above_the_usual_and_ignores_an_outlier():
    assert suggestion("emoji", [*range(31)] * 10 + [400]) == 36


def test_a_suggestion_passes_false_alarms_unless_that_releases_as_many_faults():
    assert suggestion("emoji", [2] * 100, false_alarms=[20, 40]) == 41
    assert suggestion("emoji", [2] * 100, false_alarms=[20, 40], faults=[30, 35]) == 21


def test_one_wanted_loop_does_not_disarm_the_rule():
    assert suggestion("loop", [0] * 100, false_alarms=[12, 500]) == 13


def test_a_quiet_week_never_makes_a_cutting_rule_keener():
    assert suggestion("loop", [1] * 100) == gate.RULES["loop"].parameters[0].default


@given(st.sampled_from(MEASURING), VALUES, VALUES)
def test_a_suggestion_can_always_be_saved(rule, healthy, false_alarms):
    name, value = rule.parameters[0].name, suggestion(rule.name, healthy, false_alarms)

    assert gate.Thresholds({rule.name: {name: value}}).number(rule.name, name) == value


@given(VALUES, st.floats(0.05, 1) | st.integers(1, 10_000))
def test_a_histogram_counts_every_value_on_its_side_of_the_threshold(values, threshold):
    chart = histogram(values, threshold, whole=isinstance(threshold, int))

    assert (chart.total, chart.reaching) == (len(values), sum(value >= threshold for value in values))
    assert len(chart.bars) <= BARS + 2
    assert all(0 <= bar.x <= bar.x + bar.width <= 100.02 and 0 < bar.height <= 100 for bar in chart.bars)


@given(st.lists(st.integers(0, 40), min_size=2, max_size=8, unique=True), st.data())
def test_a_span_in_the_healed_text_starts_and_ends_on_the_same_characters_in_the_raw(edges, data):
    edges.sort()
    kept = list(zip(edges[::2], edges[1::2], strict=False))
    origins = [offset for span in kept for offset in range(*span)]
    start = data.draw(st.integers(0, len(origins) - 1))
    end = data.draw(st.integers(start + 1, len(origins)))

    moved = in_raw_text(gate.Finding("caps", start, end, 1, 1, enforced=False), kept)

    assert (moved.start, moved.end) == (origins[start], origins[end - 1] + 1)
