from hypothesis import given
from hypothesis import strategies as st

from guardian import gate, specimens
from guardian.passages import MOST_FINDINGS, lay_out

spans = st.tuples(st.integers(0, 3000), st.integers(0, 3000)).map(sorted)


def found(start, end, rule="tool_call", enforced=True):
    return gate.Finding(rule, start, end, 1, 1, enforced)


def layout_of(specimen):
    verdict = gate.inspect(specimen.text, prompt=specimen.prompt)
    return lay_out(specimen.text, verdict.kept, verdict.findings), verdict


@given(st.text("ab \n", min_size=1, max_size=20), st.integers(1, 200), spans, st.lists(spans, max_size=5))
def test_no_text_is_lost_or_shown_twice(unit, copies, kept, findings):
    raw = unit * copies
    layout = lay_out(raw, [kept], [found(*span) for span in findings])
    assert "".join(passage.text for passage in layout.passages) == raw
    assert "".join(passage.text for passage in layout.kept) == raw[slice(*kept)]
    for passage in layout.passages:
        assert "".join((passage.lead_in + passage.shown + passage.rest).split()) == "".join(passage.text.split())


def test_a_loop_is_folded():
    [fold] = [passage.fold for passage in layout_of(specimens.brighton())[0].cut if passage.fold]
    assert fold.unit == "Brighton."
    assert fold.count > 4000


def test_a_spiral_shows_the_end_of_the_healthy_text_and_names_each_stage():
    layout, verdict = layout_of(specimens.spiral())
    assert verdict.text.endswith(layout.kept[-1].shown)
    assert sum(len(passage.shown) for passage in layout.passages) < 5000
    assert {"monologue", "tool_call"} <= {note.finding.rule for passage in layout.cut for note in passage.labels}


def test_the_headline_starts_with_what_was_enforced():
    layout = lay_out("x" * 9, [], [found(0, 9, "length", enforced=False), found(3, 9, "loop")])
    assert layout.headline == "Loop, unusual length"


def test_a_flood_of_findings_is_counted_and_not_listed():
    layout = lay_out("x" * 200, [], [found(start, start + 1) for start in range(0, 200, 2)])
    assert (len(layout.notes), layout.more_findings) == (MOST_FINDINGS, 100 - MOST_FINDINGS)


def test_touching_findings_that_say_the_same_are_shown_once():
    layout = lay_out("x" * 9, [], [found(3, 6), found(0, 3), found(6, 9, "loop")])
    assert [note.finding for note in layout.notes] == [found(0, 6), found(6, 9, "loop")]
