import json
import subprocess
import sys

import pytest

from guardian import gate, specimens
from guardian.gate import checks
from tests.gate import look_alikes, replies
from tests.gate.replies import GOOD, PARAGRAPH, THOUGHT


def each(cases):
    return pytest.mark.parametrize("case", cases.values(), ids=cases)


def inspect(case):
    return gate.inspect(case.text, case.prompt, system=case.system)


def rules(verdict):
    return [finding.rule for finding in verdict.findings]


@each(look_alikes.HEALTHY)
def test_healthy_replies_pass_untouched(case):
    verdict = inspect(case)
    assert (verdict.findings, verdict.text, verdict.substantive) == ([], case.text, True)


@each(replies.LOOPS)
def test_loops_are_cut_where_they_start(case):
    verdict = inspect(case)
    assert verdict.text == case.healed
    assert "loop" in rules(verdict)


@each(replies.CIRCLES)
def test_text_that_goes_in_circles_is_cut_near_its_start(case):
    verdict = inspect(case)
    assert verdict.text.startswith(GOOD)
    assert len(verdict.text) < len(GOOD) + 200
    assert "low_diversity" in rules(verdict)


@each(replies.TOOL_CALLS)
@pytest.mark.parametrize("before", ["", f"{GOOD}\n\n"], ids=["alone", "after text"])
def test_tool_calls_as_text_are_cut(case, before):
    verdict = gate.inspect(before + case, "How do I look after my fern?")
    assert verdict.text == before.strip()
    assert "tool_call" in rules(verdict)


@each(replies.WRAPPED)
def test_a_wrapper_comes_off_and_leaves_the_answer_whole(case):
    verdict = gate.inspect(case)
    assert (verdict.text, verdict.tripped, verdict.unwrapped) == (GOOD, True, True)


def test_an_answer_survives_a_plan_that_says_its_last_word():
    assert gate.inspect(f"The user wants fern tips. Let's craft.{GOOD}").text == GOOD


def test_an_answer_in_the_askers_script_survives_a_plan_in_english():
    assert gate.inspect(replies.PLANS["paragraphs"] + replies.GOOD_JA, "シダの育て方は？").text == replies.GOOD_JA


@each(replies.PLANS)
def test_an_answer_that_speaks_to_the_asker_survives_its_plan(case):
    verdict = gate.inspect(case + replies.TO_THE_ASKER)
    assert (verdict.text, verdict.unwrapped, verdict.findings[0].end) == (replies.TO_THE_ASKER, True, len(case))
    assert gate.inspect(case + GOOD).text == ""


@pytest.mark.parametrize(
    ("rule", "case"),
    [
        pytest.param(rule, case, id=f"{rule}: {name}")
        for rule, cases in replies.OTHERS.items()
        for name, case in cases.items()
    ],
)
def test_other_faults_are_cut_by_their_own_rule(rule, case):
    verdict = inspect(case)
    assert verdict.text == case.healed
    assert rule in rules(verdict)
    assert not verdict.unwrapped


@pytest.mark.parametrize("text", [f"<think>{THOUGHT}</think>42", f"{THOUGHT}\n</think>\n\n42"])
def test_a_short_answer_after_reasoning_is_substantive(text):
    verdict = gate.inspect(text)
    assert (verdict.text, verdict.reasoning, verdict.substantive) == ("42", THOUGHT, True)


def test_the_answer_on_both_sides_of_a_block_is_kept():
    verdict = gate.inspect(f"{GOOD} <think>{THOUGHT}</think> {PARAGRAPH}")
    assert (verdict.text, verdict.reasoning, len(verdict.kept)) == (f"{GOOD} {PARAGRAPH}", "", 2)


def test_findings_after_a_wrapper_point_into_the_raw_reply():
    text = f"<think>{THOUGHT}</think>{GOOD}<tool_call>"
    assert text[gate.inspect(text).findings[-1].start :] == "<tool_call>"


@pytest.mark.parametrize(
    "text",
    [
        "Sure!\n<tool_call>",
        "Here is the plan that you asked for:\n<tool_call>",
        f"<think>{THOUGHT}</think>",
        "I am looking into your order right now, one moment. " * 20,
        "Hi Tom, " + "Brighton. " * 400,
    ],
)
def test_a_scrap_or_one_copy_of_a_loop_is_not_substantive(text):
    assert not gate.inspect(text).substantive


def test_the_owner_sets_how_much_must_survive():
    strict = gate.Thresholds({"remainder": {"min_sentences": 3}})
    assert gate.inspect(f"{GOOD}<tool_call>").substantive
    assert not gate.inspect(f"{GOOD}<tool_call>", thresholds=strict).substantive


def test_a_turn_with_real_tool_calls_is_not_empty():
    assert not gate.inspect("", has_tool_calls=True).tripped
    assert gate.inspect(f"<think>{THOUGHT}</think>", has_tool_calls=True).unwrapped


@pytest.mark.parametrize(
    ("prompt", "text"),
    [
        ("Write 'I will water the fern' 20 times", "I will water the fern. " * 200),
        ("List 100 names for a cat.", replies.lines("{n}. Biscuit", 40)),
        ("Write a song", "La la la, the rain. " * 400),
    ],
)
def test_a_prompt_excuses_only_what_it_asked_for(prompt, text):
    assert gate.inspect(text, prompt).tripped


def test_a_persona_that_must_not_repeat_itself_excuses_no_loop():
    system = "Never repeat yourself. Never write dialogue for the user. Keep the conversation under 200 words."
    assert gate.inspect(replies.LOOPS["eight sentences"].text, system=system).tripped
    assert gate.inspect(replies.OTHERS["self_dialogue"]["user"].text, system=system).tripped


def test_a_format_without_tools_excuses_no_tool_call():
    assert gate.inspect(look_alikes.REACT, system="Use this format:\nThought: …\nFinal Answer: …").tripped


def test_code_that_breaks_off_in_a_template_is_cut_despite_its_new_numbers():
    calls = "\n".join(f'    draw_frond(fern, index={n}, tilt={n % 3}, colour="green")' for n in range(70))
    text = f"{GOOD}\n```python\n{calls}\n"
    assert len(gate.inspect(text).text) < len(GOOD) + 200
    assert not gate.inspect(f"{text}```").tripped


def test_a_list_that_has_an_item_twice_is_no_form():
    topics = ["Shade", "Shade", "Water", "Humidity", "Compost", "Compost"]
    text = "\n".join(f"{n}. {topic}: {PARAGRAPH}" for n, topic in enumerate(topics, 1))
    assert gate.inspect(f"{GOOD}\n{text[:-30]}").tripped


@pytest.mark.parametrize("text", [f"{GOOD}【4:0†source】 {PARAGRAPH}", "undefined"])
def test_a_weak_signal_is_reported_and_not_cut(text):
    verdict = gate.inspect(text, "What is 1/0?")
    assert (verdict.flagged, verdict.tripped) == (True, False)


def test_the_spiral_keeps_its_coherent_part():
    spiral = specimens.spiral()
    verdict = gate.inspect(spiral.text, spiral.prompt)
    assert (len(spiral.text), verdict.text) == (59_438, spiral.healthy)
    assert rules(verdict) == ["monologue", "self_dialogue", "narration", "tool_call"]


def test_brighton_keeps_its_opening_and_folds():
    brighton = specimens.brighton()
    verdict = gate.inspect(brighton.text, brighton.prompt)
    assert len(brighton.text) == 41_033
    assert verdict.text == f"{brighton.healthy} Brighton GB. Brighton. Angleterre. Londres. UK."
    assert gate.fold(brighton.text, verdict.findings[0]) == gate.Fold("Brighton.", 4_082)


def test_a_numbered_loop_folds_and_other_findings_do_not():
    text = replies.LOOPS["a counter"].text
    assert gate.fold(text, gate.inspect(text).findings[0]) == gate.Fold("Pass 1: checking the soil.", 80)
    assert gate.fold(text, gate.Finding("retired", 0, len(text), 1, 1, True)) is None


def test_length_reports_and_cuts_only_when_enforced():
    text = specimens.spiral().healthy
    reported = gate.inspect(text, usual_length=300)
    cut = gate.inspect(text, usual_length=300, thresholds=gate.Thresholds({"length": {"mode": "enforce"}}))
    assert (rules(reported), reported.text) == (["length"], text)
    assert 3_500 < len(cut.text) < 4_000
    assert not gate.inspect(text).flagged


def test_a_rule_that_raises_is_recorded_and_the_others_apply(monkeypatch):
    monkeypatch.setitem(checks.CHECKS, "loop", lambda reply: 1 / 0)
    assert rules(gate.inspect(GOOD)) == ["rule_error"]
    assert gate.inspect(f"{GOOD}<tool_call>").text == GOOD


@pytest.mark.parametrize("thresholds", [gate.LOOPS_ONLY, gate.Thresholds().for_json()], ids=["loops only", "json"])
def test_json_thresholds_pass_honest_json_and_catch_runaways(thresholds):
    honest = [{"name": "a", "arguments": {}}, {"error": {"code": 500}}, [0] * 1_500, [look_alikes.RECORDS[0]] * 50]
    for value in [*honest, look_alikes.RECORDS, list(range(2_000)), {"rows": [[0] * 30] * 30}]:
        assert not gate.inspect(json.dumps(value), thresholds=thresholds).flagged
    for runaway in ['{"note": "' + "and so on " * 200, '{"a": 1' + "\n" * 2_000, '{"tags": [' + '"fern", ' * 400]:
        assert gate.inspect(runaway, thresholds=thresholds).tripped


def test_importing_the_gate_loads_neither_django_nor_celery():
    code = "import sys, guardian.gate; sys.exit('django' in sys.modules or 'celery' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code], check=False).returncode == 0
