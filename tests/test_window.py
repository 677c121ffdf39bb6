from itertools import pairwise

from hypothesis import given
from hypothesis import strategies as st

from guardian.window import Turn, fit, from_first_user_turn, halve, mend


def turn(role, content="text", **rest):
    return Turn({"role": role, "content": content, **rest})


def tool_loop(*ids):
    calls = turn("assistant", None, tool_calls=[{"id": id} for id in ids])
    return [calls, *(turn("tool", tool_call_id=id) for id in ids)]


def roles(turns):
    return " ".join(each.role for each in turns)


def test_the_oldest_turns_go_first_and_a_user_turn_leads():
    turns = [turn("system"), *[turn("user"), turn("assistant")] * 5, turn("user")]
    assert roles(fit(turns, max_turns=4, max_chars=1000)) == "system user assistant user"
    assert roles(fit(turns, max_turns=30, max_chars=21)) == "system user assistant user assistant user"


def test_the_newest_user_turn_and_its_tool_loop_stay_whatever_their_size():
    turns = [turn("user"), turn("assistant"), turn("user", "long" * 100), *tool_loop("a", "b")]
    assert roles(halve(turns, max_turns=2, max_chars=10)) == "user assistant tool tool"


def test_a_call_that_lost_its_result_goes_and_the_others_stay():
    calls, first, _ = tool_loop("a", "b")
    mended = mend([turn("user"), calls, first, turn("assistant")])
    assert mended[1].calls == [{"id": "a"}]


def test_joining_keeps_images():
    image = {"type": "image_url"}
    (joined,) = mend([turn("user", [image]), turn("user", "Well?")], everywhere=True)
    assert joined.message["content"] == [image, {"type": "text", "text": "Well?"}]


@given(st.lists(st.integers(0, 2), min_size=1, max_size=6), st.randoms())
def test_whatever_is_dropped_a_strict_model_accepts_the_rest(loops_per_exchange, dice):
    turns = []
    for exchange, loops in enumerate(loops_per_exchange):
        steps = [step for loop in range(loops) for step in tool_loop(f"{exchange}{loop}a", f"{exchange}{loop}b")]
        turns += [turn("user"), *steps, turn("assistant")]
    kept, gap = [], False
    for each in turns:
        if not (is_dropped := dice.random() < 0.3):
            kept.append(Turn(each.message, after_gap=gap))
        gap = is_dropped
    mended = from_first_user_turn(mend([*kept, Turn(turn("user").message, after_gap=gap)]))

    assert mended[0].role == mended[-1].role == "user"
    assert all((a.role, b.role) != ("tool", "user") for a, b in pairwise(mended))
    assert all(a.role != b.role or a.role == "tool" for a, b in pairwise(mended))
    called = [call["id"] for each in mended for call in each.calls]
    assert called == [each.message["tool_call_id"] for each in mended if each.role == "tool"]
