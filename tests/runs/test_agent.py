import subprocess
import sys
import threading
from itertools import count

import pytest
from hypothesis import given
from hypothesis import strategies as st
from openai.types import CompletionUsage

from guardian.runs import run_agent, says_done
from guardian.runs.tokens import estimate_input


def perfectionist(done_at=None):
    drafts = count(1)

    def model(messages):
        draft = next(drafts)
        return "Here is the summary. DONE" if draft == done_at else f"Version {draft} is close; polishing it again."

    return model


def test_an_unguarded_loop_never_ends_with_this_model():
    model = perfectionist()
    assert not any(says_done(model([])) for _ in range(1000))


def test_the_same_model_is_stopped_after_ten_steps_with_no_answer():
    result = run_agent(perfectionist(), "Summarise the report.")
    assert (result.answer, result.stopped_by, result.steps) == (None, "max_steps", 10)


def test_a_model_that_finishes_gives_its_answer_even_on_the_last_step():
    result = run_agent(perfectionist(done_at=3), "Summarise the report.", max_steps=3)
    assert (result.answer, result.stopped_by, result.steps) == ("Here is the summary. DONE", "model", 3)


def test_the_log_has_each_step_with_its_running_total():
    result = run_agent(lambda messages: (f"Turn {len(messages)}", 100), "Go.", max_steps=3)
    logged = [(step["step"], step["tokens"], step["reply"]) for step in result.log]
    assert logged == [(1, 100, "Turn 1"), (2, 200, "Turn 3"), (3, 300, "Turn 5")]


@pytest.mark.parametrize(
    "usage",
    [
        70,
        {"total_tokens": 70},
        {"prompt_tokens": 50, "completion_tokens": 20},
        {"input_tokens": 50, "output_tokens": 20},
        CompletionUsage(prompt_tokens=50, completion_tokens=20, total_tokens=70),
    ],
)
def test_reported_usage_counts_in_its_usual_forms(usage):
    (step,) = run_agent(lambda messages: ("DONE", usage), "Go.").log
    assert (step["tokens"], step["estimated"]) == (70, False)


def test_missing_usage_is_estimated_with_the_growing_input_and_marked():
    first, second = run_agent(lambda messages: ("Not yet.", None), "Go.", max_steps=2).log
    assert first["estimated"]
    assert second["tokens"] > 2 * first["tokens"]


def test_a_model_without_a_cap_is_stopped_before_it_would_overshoot():
    result = run_agent(lambda messages: ("More.", {"prompt_tokens": 100, "completion_tokens": 300}), "Go.", 99, 1000)
    assert (result.answer, result.stopped_by, result.tokens) == (None, "token_budget", 800)


def test_a_task_too_large_for_the_budget_is_never_sent():
    result = run_agent(pytest.fail, "word " * 9000)
    assert (result.stopped_by, result.steps) == ("token_budget", 0)


@given(budget=st.integers(0, 5000), appetite=st.integers(1, 3000))
def test_a_model_that_takes_a_cap_never_overshoots(budget, appetite):
    def model(messages, max_tokens):
        sent = estimate_input({"messages": messages})
        return "More.", {"prompt_tokens": sent, "completion_tokens": min(appetite, max_tokens)}

    result = run_agent(model, "Go.", max_steps=10_000, token_budget=budget)
    assert result.stopped_by == "token_budget"
    assert result.tokens <= budget


def test_a_models_own_lower_limits_are_kept():
    def model(messages, max_tokens=200, timeout=5):
        return f"{max_tokens} {timeout} DONE"

    assert run_agent(model, "Go.").answer == "200 5 DONE"


def test_a_hung_call_is_cut_at_the_deadline():
    released = threading.Event()
    result = run_agent(lambda messages: released.wait() and "DONE", "Go.", timeout=0.05)
    released.set()
    assert (result.answer, result.stopped_by, result.steps) == (None, "timeout", 0)


def test_a_hung_call_does_not_keep_python_alive_and_django_is_not_loaded():
    script = (
        "import sys, time; from guardian.runs import run_agent;"
        "print(run_agent(lambda messages: time.sleep(600), 'Go.', timeout=0.01).stopped_by, 'django' in sys.modules)"
    )
    assert subprocess.check_output([sys.executable, "-c", script], text=True, timeout=60) == "timeout False\n"


def test_the_caller_says_what_finished_means():
    assert run_agent(perfectionist(), "Go.", finished=lambda reply: "Version 4" in reply).steps == 4


def test_the_models_error_reaches_the_caller():
    with pytest.raises(ZeroDivisionError):
        run_agent(lambda messages: 1 / 0, "Go.")


def test_bad_arguments_and_returns_are_named():
    with pytest.raises(ValueError, match="timeout"):
        run_agent(perfectionist(), "Go.", timeout=float("nan"))
    with pytest.raises(TypeError, match="not None"):
        run_agent(lambda messages: None, "Go.")


@pytest.mark.parametrize("reply", ["DONE", "All set. DONE.\n", "**DONE**", "_DONE_", "Why not?\nDONE", "DONE ✅"])
def test_a_reply_that_ends_with_done_is_finished(reply):
    assert says_done(reply)


@pytest.mark.parametrize(
    "reply", ["not DONE yet", "I am not DONE.", "It isn't **DONE**", "Not yet DONE", "UNDONE", "Am I DONE?", "done", ""]
)
def test_other_mentions_of_done_are_not(reply):
    assert not says_done(reply)
