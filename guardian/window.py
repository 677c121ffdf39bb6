"""The history that a model sees next: which turns fit, and what keeps the result acceptable to every model."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from typing import Any

ChatMessage = dict[str, Any]
SYSTEM_ROLES = ("system", "developer")
RESULT_ROLES = ("tool", "function")


@dataclass(slots=True)
class Turn:
    """A chat message in OpenAI's form, with the ids of the stored messages that it was made from."""

    message: ChatMessage
    ids: list[int] = field(default_factory=list)

    @property
    def role(self) -> str:
        return str(self.message["role"])

    @property
    def text(self) -> str:
        return text_of(self.message)

    @property
    def calls(self) -> list[Any]:
        return self.message.get("tool_calls") or []

    @property
    def size(self) -> int:
        return len(self.text) + sum(len(str(call.get("function", ""))) for call in self.calls)


def text_of(message: ChatMessage) -> str:
    content = message.get("content")
    if isinstance(content, list):
        return "\n".join(part["text"] for part in content if isinstance(part.get("text"), str))
    return content or ""


def fit(turns: Sequence[Turn], *, max_turns: int, max_chars: int) -> list[Turn]:
    """The newest turns within both limits. System turns, the newest user turn and its tool loop always stay."""
    talk = [index for index, turn in enumerate(turns) if turn.role not in SYSTEM_ROLES]
    users = [index for index in talk if turns[index].role == "user"]
    start = users[-1] if users else len(turns)
    chars = 0
    for count, index in enumerate(reversed(talk), start=1):
        chars += turns[index].size
        if count > max_turns or chars > max_chars:
            break
        # Strict models want a user turn first, and this way no tool result loses its call.
        if index < start and (turns[index].role == "user" or index == talk[0]):
            start = index
    return [turn for index, turn in enumerate(turns) if index >= start or turn.role in SYSTEM_ROLES]


def halve(turns: Sequence[Turn], *, max_turns: int, max_chars: int) -> list[Turn]:
    """The window of a regeneration, which leaves out the older text that may have primed the failure."""
    return fit(turns, max_turns=max_turns // 2, max_chars=max_chars // 2)


def mend(turns: Iterable[Turn]) -> list[Turn]:
    """Make a history from which turns were dropped acceptable to models with strictly alternating roles."""
    mended: list[Turn] = []
    for turn in _without_broken_calls(list(turns)):
        if mended and mended[-1].role == turn.role and turn.role in ("user", "assistant") and not mended[-1].calls:
            mended[-1] = _joined(mended[-1], turn)
        else:
            mended.append(turn)
    return mended


def _without_broken_calls(turns: list[Turn]) -> list[Turn]:
    """Providers refuse a tool result without its call, and a call without its result."""
    whole: list[Turn] = []
    for index, turn in enumerate(turns):
        if turn.role in RESULT_ROLES:
            continue
        end = index + 1
        while end < len(turns) and turns[end].role in RESULT_ROLES:
            end += 1
        results = turns[index + 1 : end]
        if turn.message.get("function_call"):
            whole += [turn, *results]
            continue
        answered = {result.message.get("tool_call_id") for result in results}
        # The last turn's calls may still be running.
        calls = [call for call in turn.calls if call.get("id") in answered or end == len(turns)]
        if len(calls) < len(turn.calls):
            rest = {name: value for name, value in turn.message.items() if name != "tool_calls"}
            turn = Turn(rest | {"tool_calls": calls} if calls else rest, turn.ids)
            if not calls and not turn.text.strip():
                continue
        called = {call.get("id") for call in calls}
        whole += [turn, *(result for result in results if result.message.get("tool_call_id") in called)]
    return whole


def _joined(first: Turn, second: Turn) -> Turn:
    contents = [content for turn in (first, second) if (content := turn.message.get("content"))]
    joined: str | list[Any]
    if all(isinstance(content, str) for content in contents):
        joined = "\n\n".join(contents)
    else:
        lists = ([{"type": "text", "text": content}] if isinstance(content, str) else content for content in contents)
        joined = [part for parts in lists for part in parts]
    return Turn(first.message | second.message | {"content": joined}, first.ids + second.ids)
