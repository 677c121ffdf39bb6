"""A bounded loop for agents written in Python."""

import contextvars
import inspect
import re
import threading
import time
from collections.abc import Callable, Mapping
from concurrent.futures import Future, wait
from dataclasses import dataclass
from functools import partial
from typing import Any, TypedDict

from guardian.usage import Usage

from .limits import Budget, Denial, Limits, Stop, grant
from .tokens import estimate_input, estimate_text

CONTINUE = "Continue. Reply DONE when finished."
DONE = re.compile(r"(?<![^\W_])DONE[^\w?]*_*[^\w?]*\Z")
NOT_YET = re.compile(r"(?:\b(?:not|never|almost|nearly|until)|n['’]t)(?: (?:yet|quite|fully|all))*[ *_`\"']*\Z", re.I)


class Step(TypedDict):
    step: int
    # The running total, input included.
    tokens: int
    # The model gave no usage for this step.
    estimated: bool
    reply: str


@dataclass(frozen=True)
class Result:
    # None after a cut-off: a draft is not an answer.
    answer: str | None
    stopped_by: str
    steps: int
    tokens: int
    log: list[Step]


def says_done(reply: str) -> bool:
    """Whether a reply ends with the word DONE, and not as in "not DONE"."""
    ending = reply.rstrip()[-80:]
    done = DONE.search(ending)
    return done is not None and not NOT_YET.search(ending[: done.start()])


def run_agent(
    model: Callable[..., str | tuple[str, Any]],
    task: str,
    max_steps: int = 10,
    token_budget: int = 4000,
    timeout: float = 60,
    *,
    finished: Callable[[str], object] = says_done,
    system: str = "",
    nudge: str = CONTINUE,
) -> Result:
    """Call `model(messages)` until `finished(reply)` is true or a limit is reached.

    The model returns its text, or its text and usage. If it has parameters named `max_tokens` or `timeout`, it is
    given what is left of the budget and of the time. It runs in a thread, which is abandoned at the deadline.
    """
    for name, limit in {"max_steps": max_steps, "token_budget": token_budget, "timeout": timeout}.items():
        if not limit >= 0:
            raise ValueError(f"{name} must be zero or more, not {limit!r}.")
    limits, started, takes = Limits(max_steps, timeout), time.monotonic(), _limits_taken(model)
    messages = [{"role": "system", "content": system}] if system else []
    messages.append({"role": "user", "content": task})
    log: list[Step] = []
    tokens = surplus = 0
    longest = 1

    def end(stop: Stop, answer: str | None = None) -> Result:
        return Result(answer, stop.value, len(log), tokens, log)

    while True:
        seconds = time.monotonic() - started
        if stop := limits.reached(steps=len(log), seconds=seconds):
            return end(stop)
        guess = estimate_input({"messages": messages})
        budget = Budget(Stop.TOKEN_BUDGET, token_budget, tokens, for_input=guess + surplus)
        # A model that cannot be told a cap must have room for its longest reply so far.
        capped = "max_tokens" in takes
        granted = grant((takes["max_tokens"] or token_budget) if capped else longest, [budget], divisible=capped)
        if isinstance(granted, Denial):
            return end(Stop.TOKEN_BUDGET)

        left = {"max_tokens": granted, "timeout": min(timeout - seconds, takes.get("timeout") or timeout)}
        call = _start(partial(model, [dict(turn) for turn in messages], **{name: left[name] for name in takes}))
        # A client that was given the deadline raises its own error there, which is a time-out all the same.
        if not wait([call], min(timeout - seconds, threading.TIMEOUT_MAX)).done or (
            call.exception() and time.monotonic() - started >= timeout
        ):
            return end(Stop.TIMEOUT)

        reply, reported = _read(call.result(), guess)
        usage = reported or Usage(guess, min(estimate_text(reply), granted) if capped else estimate_text(reply))
        tokens += usage.input_tokens + usage.output_tokens
        surplus, longest = max(usage.input_tokens - guess, 0), max(longest, usage.output_tokens)
        log.append(Step(step=len(log) + 1, tokens=tokens, estimated=reported is None, reply=reply))
        if finished(reply):
            return end(Stop.MODEL, reply)
        messages += [{"role": "assistant", "content": reply}, {"role": "user", "content": nudge}]


def _limits_taken(model: Callable[..., object]) -> dict[str, Any]:
    """The limits that the model has parameters for, each with its own default, which is never exceeded."""
    return {
        name: parameter.default if isinstance(parameter.default, int | float) else None
        for name, parameter in inspect.signature(model).parameters.items()
        if name in ("max_tokens", "timeout")
    }


def _start(call: Callable[[], object]) -> Future[object]:
    """An executor would not do: Python waits for its threads at exit, and this one may hang for good."""
    future: Future[object] = Future()

    def work() -> None:
        try:
            future.set_result(call())
        except BaseException as error:  # noqa: BLE001
            future.set_exception(error)

    threading.Thread(target=contextvars.copy_context().run, args=[work], name="run_agent", daemon=True).start()
    return future


def _read(returned: object, input_guess: int) -> tuple[str, Usage | None]:
    match returned:
        case str(text):
            return text, None
        case (str(text), reported):
            return text, _usage(reported, input_guess)
    raise TypeError(f"The model must return its text, or a pair of text and usage, not {returned!r:.80}.")


def _usage(reported: object, input_guess: int) -> Usage | None:
    """Read a total, or the counts in a dictionary or an SDK's object."""
    counts = dict(reported if isinstance(reported, Mapping) else getattr(reported, "__dict__", {}))
    total = reported if isinstance(reported, int) else counts.get("total_tokens")
    itemised = Usage.read(counts)
    if itemised is None and isinstance(total, int) and total > 0:
        return Usage(min(input_guess, total), max(total - input_guess, 0))
    return itemised
