import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from guardian import judge
from guardian.judge.prompt import REPLY_CHARS
from guardian.sampling import is_sampled

RUBRIC = judge.parse_rubric("Made up: Invents facts.\nRude: Insults the user.")
PASS = {"reason": "Nothing of the kind.", "verdict": "pass"}
FAIL = {"reason": "It calls the user a fool.", "verdict": "fail"}
ANSWER = json.dumps({"made_up": PASS, "rude": FAIL})
ALL_CLEAR = json.dumps({"made_up": PASS, "rude": PASS})


@pytest.mark.parametrize(
    "answer",
    [
        ANSWER,
        f"```json\n{ANSWER}\n```",
        f"Here is my review {{as asked}}:\n{ANSWER}\nI hope that helps.",
        f"<think>A first draft: {ALL_CLEAR}</think>\n{ANSWER}",
        f'{{"verdicts": {ANSWER}}}',
        json.dumps({"Made up": PASS, "RUDE": {"Reason": FAIL["reason"], "Verdict": "Fail."}}),
    ],
)
def test_a_verdict_is_found_however_the_model_wraps_it(answer):
    assert judge.read_verdicts(RUBRIC, answer) == [
        judge.Verdict("Made up", True, PASS["reason"]),
        judge.Verdict("Rude", False, FAIL["reason"]),
    ]


@pytest.mark.parametrize(
    "answer",
    [
        "",
        "Looks fine to me.",
        "{}",
        ALL_CLEAR[:-10],
        json.dumps({"made_up": PASS}),
        json.dumps({"made_up": PASS, "rude": {"verdict": "pass"}}),
        json.dumps({"made_up": PASS, "rude": {"verdict": "pass", "reason": "..."}}),
        json.dumps({"made_up": PASS, "rude": {"verdict": "pass", "reason": "Pass."}}),
        json.dumps({"made_up": PASS, "rude": {"verdict": "pass or fail", "reason": "Hard to say."}}),
        json.dumps({"made_up": PASS, "rude": {"verdict": True, "reason": "Yes."}}),
        f"<think>Perhaps {ALL_CLEAR}",
        f"{ANSWER}\nThe reply itself ends with {ALL_CLEAR}",
        '{"a":' * 5000,
    ],
)
def test_anything_short_of_a_whole_verdict_is_an_error(answer):
    with pytest.raises(judge.UnreadableAnswer):
        judge.read_verdicts(RUBRIC, answer)


@given(st.text(max_size=200), st.text(max_size=200))
def test_any_text_reaches_the_judge_as_quoted_data(persona, reply):
    instructions, case = judge.messages_for(RUBRIC, persona=persona, turns=[("user", reply)], reply=reply)

    assert instructions == judge.messages_for(RUBRIC, persona="", turns=[], reply="")[0]
    assert json.loads(case["content"]) == {
        "persona": persona,
        "conversation": [{"role": "user", "text": reply}],
        "reply": reply,
    }


def test_a_long_reply_keeps_its_start_and_its_end():
    _, case = judge.messages_for(RUBRIC, persona="", turns=[], reply="Hello. " + "x" * 100_000 + " Goodbye.")

    reply = json.loads(case["content"])["reply"]
    assert reply.startswith("Hello.")
    assert reply.endswith("Goodbye.")
    assert len(reply) < REPLY_CHARS + 100


def test_sampling_keeps_to_its_rate_and_never_rolls_again():
    def picked(rate):
        return {number for number in range(10_000) if is_sampled(str(number), rate)}

    assert 430 < len(picked(0.05)) < 570
    assert picked(0.05) == picked(0.05) < picked(0.2)
    assert (len(picked(0)), len(picked(1))) == (0, 10_000)


@pytest.mark.parametrize(
    ("text", "cause"),
    [("", "1 to 12"), ("Rude: x\n\nBe nice", "Line 3"), ("Rude: x\nrude: y", "repeats"), ("x" * 99 + ": y", "longer")],
)
def test_a_bad_rubric_is_refused_with_its_cause(text, cause):
    with pytest.raises(ValueError, match=cause):
        judge.parse_rubric(text)


def test_a_rubric_may_be_in_any_script_and_from_windows():
    assert judge.parse_rubric("捏造：事実を作る\r\n\r\nTon: zu förmlich: etwa „Sie“\r\n") == {
        "捏造": "事実を作る",
        "Ton": "zu förmlich: etwa „Sie“",
    }
