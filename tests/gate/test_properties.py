import regex
from hypothesis import given, settings
from hypothesis import strategies as st

from guardian import gate
from tests.gate import replies
from tests.gate.test_watch import stream

SCRAPS = [
    *("<think>", "</think>", "<|im_end|>", "<s>", "</s>", "```", "`"),
    *("\n", "\n\n", " ", ". ", "User: ", "{", "7", "1. "),
    *("👩‍👩‍👧", "🇳🇿", "é", "e\u0301", "\ud83d", "\x00", "\r\n", "。", "<answer>", "</answer>", "Error: ", "|"),
    *(replies.GOOD, replies.GOOD_JA, replies.PARAGRAPH, *replies.TOOL_CALLS.values()),
]  # fmt: skip
scraps = st.sampled_from(SCRAPS) | st.text(max_size=12)
runs = st.builds(lambda parts, times: "".join(parts) * times, st.lists(scraps, max_size=3), st.integers(2, 150))
texts = st.lists(scraps | runs, max_size=8).map("".join)
seeded = settings(max_examples=250, derandomize=True, deadline=None, database=None)


@seeded
@given(texts, st.text(max_size=30))
def test_any_string_gets_a_consistent_verdict(text, prompt):
    verdict = gate.inspect(text, prompt)
    assert verdict.text == "".join(text[start:end] for start, end in verdict.kept)
    assert verdict.tripped or verdict.text == text
    for finding in verdict.findings:
        assert finding.rule != "rule_error"
        assert 0 <= finding.start <= finding.end <= len(text)
        assert finding.value >= finding.threshold
        gate.fold(text, finding)


@seeded
@given(texts)
def test_healed_text_passes_the_gate(text):
    healed = gate.inspect(text).text
    assert not healed or not gate.inspect(healed).tripped


@seeded
@given(
    st.lists(st.sampled_from(["👩‍👩‍👧", "🇳🇿", "e\u0301", "👍🏽", "क्षि", "a", "น้ำ"]), min_size=1, max_size=9),
    st.integers(1, 4),
)
def test_a_cut_never_splits_a_grapheme(graphemes, unit):
    text = "".join(graphemes) + "".join(graphemes[-unit:]) * 900
    verdict = gate.inspect(text)
    assert verdict.tripped
    assert len(verdict.text) in {0, *(match.end() for match in regex.finditer(r"\X", text))}


@seeded
@given(st.integers(0, len(replies.PARAGRAPH)), st.sampled_from(["<|eot_id|>More", " and so" * 99, "[TOOL_CALLS]["]))
def test_healed_text_ends_with_a_sentence(length, fault):
    healed = gate.inspect(f"{replies.GOOD} {replies.PARAGRAPH[:length].rstrip()}{fault}").text
    assert healed.startswith(replies.GOOD)
    assert healed.endswith(".")


@seeded
@given(texts, st.integers(1, 60))
def test_a_stream_agrees_with_the_gate_on_what_it_read(text, size):
    read, shown, verdict, watch = stream(text, size=size)
    assert verdict == gate.inspect(text[:read])
    assert verdict.tripped or (shown == text and not watch.should_stop)


@seeded
@given(texts)
def test_any_string_can_be_screened(text):
    assert all(value >= 0 for value in gate.screen(text, earlier=[replies.GOOD]).values.values())
