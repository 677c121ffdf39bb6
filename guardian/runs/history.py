"""Where an agent stands, read from the messages that it sends."""

import contextlib
import json
from collections.abc import Mapping, Sequence
from itertools import pairwise
from typing import Any

from guardian.window import RESULT_ROLES

type Turn = Mapping[str, Any]


def split_at_prompt(messages: Sequence[Turn]) -> tuple[str, Sequence[Turn]]:
    """The newest user turn's content, and the turns since."""
    for index in reversed(range(len(messages))):
        if messages[index].get("role") == "user":
            return str(messages[index].get("content")).strip(), messages[index + 1 :]
    return "", messages


def previous_request(messages: Sequence[Turn]) -> Sequence[Turn]:
    """What the agent sent for its last reply."""
    replies = (index for index in reversed(range(len(messages))) if messages[index].get("role") == "assistant")
    return messages[: next(replies, 0)]


def is_opening(messages: Sequence[Turn]) -> bool:
    """Whether no user turn in these messages has had its reply yet."""
    return not any(turn.get("role") == "user" for turn in previous_request(messages))


def outline(messages: Sequence[Turn]) -> str:
    """Enough of a request to know it again, at a cost that does not grow with its history."""
    return str([len(messages), *((turn.get("content"), turn.get("tool_call_id")) for turn in messages[-3:])])


def count_results(turns: Sequence[Turn]) -> int:
    """How many replies in these turns were answered by a tool."""
    roles = [turn.get("role") for turn in turns]
    return sum(role == "assistant" and then in RESULT_ROLES for role, then in pairwise(roles))


def tool_rounds(turns: Sequence[Turn], most: int) -> list[str]:
    """The unbroken series of tool-calling replies at the end, oldest first. Rounds that did the same are equal."""
    rounds: list[str] = []
    results: list[str] = []
    for turn in reversed(turns):
        if turn.get("role") in RESULT_ROLES:
            results.append(str(turn.get("content")))
        elif turn.get("role") == "assistant":
            if not results or len(rounds) == most:
                break
            calls = turn.get("tool_calls")
            asked = map(described_call, calls if isinstance(calls, list) else [{"function": turn.get("function_call")}])
            rounds.append("\n".join([*sorted(asked), *sorted(results)]))
            results = []
    return rounds[::-1]


def described_call(call: Any) -> str:
    """A call without what differs between two of the same: its id, and the spacing and order of its arguments."""
    match call:
        case {"function": {"name": name, "arguments": arguments}} | {"custom": {"name": name, "input": arguments}}:
            with contextlib.suppress(ValueError, TypeError, RecursionError):
                arguments = json.dumps(json.loads(arguments), sort_keys=True)
            return f"{name} {arguments}"
    return str(call)
