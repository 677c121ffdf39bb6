"""The proxy's answers in OpenAI's form, whole or streamed."""

import asyncio
import contextlib
import json
import secrets
import time
from collections.abc import AsyncIterator

from conversations.models import Outcome
from conversations.services.decisions import Decision
from conversations.services.driver import Driver
from guardian.asides import REASONING_LOOP, without_calls, without_reasoning
from guardian.generation import CUT_OFF, Generation, Result
from guardian.runs.tokens import estimate_length
from guardian.upstream.completion import REASONING_FIELDS, Completion, Json

from .errors import described

COUNTS = ("prompt_tokens", "completion_tokens", "total_tokens")
# Reverse proxies commonly drop a connection after 60 silent seconds.
KEEP_ALIVE_SECONDS = 15


def whole_answer(driver: Driver, decision: Decision) -> Json:
    _, generation, result = driver.history[-1]
    completion = generation.completion
    if decision.message.observed:
        if completion.whole:
            return completion.whole
        choice, message = completion.choice, completion.message
    elif decision.outcome == Outcome.FALLBACK:
        choice, message = {}, {"content": decision.text}
    else:
        choice, message = _gated_choice(completion, result), _gated_message(completion, result)
    message = {"role": "assistant"} | message | {"content": message.get("content") or None}
    choice = {"index": 0} | choice | {"finish_reason": choice.get("finish_reason") or "stop", "message": message}
    return _envelope(generation) | {"object": "chat.completion", "choices": [choice], "usage": _usage(driver)}


def _gated_message(completion: Completion, result: Result) -> Json:
    # Not the stored text, which has any NUL replaced: the client gets a healthy reply exactly as it was.
    message = completion.message | {"content": result.verdict.text}
    if not result.tool_calls:
        message = without_calls(message)
    if result.has_finding(REASONING_LOOP):
        return without_reasoning(message)
    if result.reasoning and not completion.reasoning:
        message["reasoning_content"] = result.reasoning
    return message


def _gated_choice(completion: Completion, result: Result) -> Json:
    choice = completion.choice
    if not result.verdict.tripped:
        return choice
    # They would spell out the text that was cut.
    choice.pop("logprobs", None)
    if result.tool_calls:
        choice["finish_reason"] = "tool_calls"
    elif not (result.verdict.unwrapped or result.has_finding(CUT_OFF)):
        # A healed reply ends normally: "length" would invite the client to ask for more of the loop.
        choice["finish_reason"] = "stop"
    return choice


def _envelope(generation: Generation) -> Json:
    envelope = generation.completion.envelope
    if "id" not in envelope:
        envelope["id"] = f"chatcmpl-{secrets.token_hex(12)}"
    envelope.setdefault("created", int(time.time()))
    return {"model": ""} | {name: value for name, value in envelope.items() if name != "usage"}


def _usage(driver: Driver) -> Json:
    """The provider's own figures. With a regeneration, or a hang-up before they came, the sum of what is known."""
    usages = []
    for attempt, generation, _ in driver.history:
        sent, received = attempt.input_tokens or 0, estimate_length(generation.received_chars)
        estimate = dict(zip(COUNTS, (sent, received, sent + received), strict=True))
        usages.append(generation.completion.envelope["usage"] if generation.completion.usage else estimate)
    if len(usages) == 1:
        return dict(usages[0])
    return {name: sum(usage[name] for usage in usages if isinstance(usage.get(name), int)) for name in COUNTS}


class EventStream:
    """What a streaming client is sent. The driver writes to it, and the response reads from it."""

    def __init__(self, *, include_usage: bool) -> None:
        self.has_begun = False
        self._include_usage = include_usage
        self._reasoning_shown = 0
        self._pending: list[str] = []
        self._ended = False
        self._wake = asyncio.Event()

    def show(self, generation: Generation, text: str) -> None:
        if not self.has_begun:
            message = generation.completion.message
            reasoning = {name: message[name] for name in REASONING_FIELDS if message.get(name)}
            if not reasoning and generation.reasoning:
                reasoning = {"reasoning_content": generation.reasoning}
            self._reasoning_shown = len(generation.reasoning)
            self._send_delta(_envelope(generation), {"role": "assistant", **reasoning})
        self._send_delta(_envelope(generation), {"content": text})

    def relay(self, chunks: list[Json]) -> None:
        for chunk in chunks:
            self._send(chunk)

    def conclude(self, driver: Driver, decision: Decision) -> None:
        """Send all that was held back. The reply is committed by now."""
        if not decision.message.observed:
            self._send_rest(whole_answer(driver, decision), driver.history[-1][2].rest)
        self._end("data: [DONE]\n\n")

    def fail(self, error: BaseException) -> None:
        self._end(f"data: {json.dumps({'error': described(error)[1]})}\n\n")

    async def ready(self) -> None:
        """Wait until there is something to send, or until it is time for a sign of life."""
        with contextlib.suppress(TimeoutError):
            async with asyncio.timeout(KEEP_ALIVE_SECONDS):
                await self._wake.wait()

    async def __aiter__(self) -> AsyncIterator[str]:
        while self._pending or not self._ended:
            await self.ready()
            events, self._pending = "".join(self._pending), []
            self._wake.clear()
            yield events or ": waiting for the model\n\n"

    def _send_rest(self, answer: Json, rest: str) -> None:
        (choice,), usage = answer.pop("choices"), answer.pop("usage")
        delta = choice.pop("message")
        if self.has_begun:
            del delta["role"]
            delta["content"] = rest
            delta |= {name: delta[name][self._reasoning_shown :] for name in REASONING_FIELDS if name in delta}
        if "tool_calls" in delta:
            delta["tool_calls"] = [{"index": index} | call for index, call in enumerate(delta["tool_calls"])]
        if delta := {name: value for name, value in delta.items() if value}:
            self._send_delta(answer, delta)
        self._send(answer | {"object": "chat.completion.chunk", "choices": [choice | {"delta": {}}]})
        if self._include_usage:
            self._send(answer | {"object": "chat.completion.chunk", "choices": [], "usage": usage})

    def _send_delta(self, envelope: Json, delta: Json) -> None:
        choice = {"index": 0, "delta": delta, "finish_reason": None}
        self._send(envelope | {"object": "chat.completion.chunk", "choices": [choice]})

    def _send(self, chunk: Json) -> None:
        self.has_begun = True
        self._pending.append(f"data: {json.dumps(chunk)}\n\n")
        self._wake.set()

    def _end(self, event: str) -> None:
        self._pending.append(event)
        self._ended = True
        self._wake.set()
