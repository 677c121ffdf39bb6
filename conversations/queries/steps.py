"""The steps of one run. Their text is read from the threads, so it goes when they are erased."""

from collections import defaultdict
from dataclasses import dataclass, field
from decimal import Decimal
from typing import Any

from django.db.models.functions import Left

from conversations.models import Attempt, Message, Role, Run

EXCERPT_CHARS = 400


@dataclass(frozen=True)
class ToolUse:
    name: str
    arguments: str
    # None until the agent has sent it.
    result: str | None


@dataclass
class Step:
    """One call of the agent's. It has two attempts if its reply was regenerated."""

    attempts: list[Attempt]
    number: int = 0
    # Of the run so far, this step included.
    running_tokens: int = 0
    reply: Message | None = None
    tools: list[ToolUse] = field(default_factory=list)

    @property
    def last(self) -> Attempt:
        return self.attempts[-1]

    @property
    def settled(self) -> list[Attempt]:
        return [attempt for attempt in self.attempts if attempt.finished_at]

    @property
    def input_tokens(self) -> int:
        return sum(attempt.input_tokens or 0 for attempt in self.settled)

    @property
    def output_tokens(self) -> int:
        return sum(attempt.output_tokens or 0 for attempt in self.settled)

    @property
    def tokens(self) -> int:
        return self.input_tokens + self.output_tokens

    @property
    def cost(self) -> Decimal | None:
        known = [attempt.cost for attempt in self.settled if attempt.cost is not None]
        return sum(known, Decimal(0)) if known and len(known) == len(self.settled) else None

    @property
    def estimated(self) -> bool:
        return any(attempt.estimated for attempt in self.settled)

    @property
    def at_reservation(self) -> bool:
        return any(attempt.at_reservation for attempt in self.settled)

    @property
    def seconds(self) -> float:
        return sum(attempt.duration.total_seconds() for attempt in self.attempts if attempt.duration)


def steps_of(run: Run) -> list[Step]:
    """Figures only. Steps that are not on record, such as erased ones, are taken to have come first."""
    by_exchange = defaultdict(list)
    for attempt in Attempt.objects.filter(run=run).defer("window").order_by("pk"):
        by_exchange[attempt.exchange_id].append(attempt)
    steps = [Step(attempts) for attempts in by_exchange.values()]
    total = max(run.tokens - sum(step.tokens for step in steps), 0)
    for number, step in enumerate(steps, start=max(run.steps - len(steps), 0) + 1):
        total += step.tokens
        step.number, step.running_tokens = number, total
    return steps


def task_of(steps: list[Step]) -> Message | None:
    """The turn that the first step answers."""
    return steps[0].last.exchange.user_turn if steps else None


def add_replies(steps: list[Step]) -> None:
    replies = Message.objects.defer("raw", "healed", "reasoning").in_bulk([step.last.message_id for step in steps])
    for step in steps:
        step.reply = replies.get(step.last.message_id)


def add_tools(steps: list[Step]) -> None:
    """Pair each reply's tool calls with their results. Call `add_replies` first."""
    calling = [(step, step.reply) for step in steps if step.reply and step.reply.tool_calls]
    found = Message.objects.filter(
        thread__in={reply.thread_id for _, reply in calling},
        role=Role.TOOL,
        pk__gt=min((reply.pk for _, reply in calling), default=0),
        tool_call_id__in={str(call.get("id")) for _, reply in calling for call in _calls(reply)},
    )
    results = defaultdict(list)
    for pk, call_id, text in found.order_by("pk").values_list("pk", "tool_call_id", Left("content", EXCERPT_CHARS)):
        results[call_id].append((pk, text))
    for step, reply in calling:
        for call in _calls(reply):
            # Some models give every call the same id.
            result = next((text for pk, text in results[str(call.get("id"))] if pk > reply.pk), None)
            asked = call.get("function") or call.get("custom") or {}
            arguments = str(asked.get("arguments", asked.get("input", "")))[:EXCERPT_CHARS]
            step.tools.append(ToolUse(str(asked.get("name", "")), arguments, result))


def _calls(reply: Message) -> list[dict[str, Any]]:
    return [call for call in reply.tool_calls or () if isinstance(call, dict)]
