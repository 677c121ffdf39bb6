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
    # A turn was dropped just before this one.
    after_gap: bool = False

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


def calls_of(message: ChatMessage) -> list[Any]:
    """A message's tool calls, with the older `function_call` in today's form."""
    if legacy := message.get("function_call"):
        return [{"type": "function", "function": legacy}]
    return message.get("tool_calls") or []


def fit(turns: Sequence[Turn], *, max_turns: int, max_chars: int) -> list[Turn]:
    """The newest turns within both limits. System turns, the newest user turn and its tool loop always stay."""
    talk = [index for index, turn in enumerate(turns) if turn.role not in SYSTEM_ROLES]
    users = [index for index in talk if turns[index].role == "user"]
    start = users[-1] if users else 0
    chars = 0
    for count, index in enumerate(reversed(talk), start=1):
        chars += turns[index].size
        if count > max_turns or chars > max_chars:
            break
        # Cutting only before a user turn keeps each tool result with its call.
        if index < start and (turns[index].role == "user" or index == talk[0]):
            start = index
    return [turn for index, turn in enumerate(turns) if index >= start or turn.role in SYSTEM_ROLES]


def halve(turns: Sequence[Turn], *, max_turns: int, max_chars: int) -> list[Turn]:
    """The window of a regeneration, which leaves out the older text that may have primed the failure."""
    return fit(turns, max_turns=max_turns // 2, max_chars=max_chars // 2)


def mend(turns: Iterable[Turn], *, everywhere: bool = False) -> list[Turn]:
    """Close the gaps in a history, so that models with strictly alternating roles accept it.

    Two turns of one role become one: at a gap, or `everywhere` if the history is Guardian's own.
    """
    mended: list[Turn] = []
    for turn in without_broken_calls(list(turns)):
        if turn.after_gap and turn.role == "user":
            _drop_unanswered_tool_loop(mended)
        joins = (turn.after_gap or everywhere) and turn.role in ("user", "assistant")
        if joins and mended and mended[-1].role == turn.role and not mended[-1].calls:
            mended[-1] = _joined(mended[-1], turn)
        else:
            mended.append(turn)
    return mended


def from_first_user_turn(turns: Sequence[Turn]) -> list[Turn]:
    """Strict models want the user to speak first."""
    first = next((index for index, turn in enumerate(turns) if turn.role == "user"), 0)
    return [turn for index, turn in enumerate(turns) if index >= first or turn.role in SYSTEM_ROLES]


def _drop_unanswered_tool_loop(turns: list[Turn]) -> None:
    """A user turn may not follow a tool result, so a loop whose answer was dropped goes with it."""
    while turns and (turns[-1].role in RESULT_ROLES or calls_of(turns[-1].message)):
        turns.pop()


def without_broken_calls(turns: list[Turn]) -> list[Turn]:
    """Providers refuse a tool result without its call, and a call without its result."""
    whole: list[Turn] = []
    gap = False
    for index, turn in enumerate(turns):
        gap |= turn.after_gap
        if turn.role in RESULT_ROLES:
            continue
        end = index + 1
        while end < len(turns) and turns[end].role in RESULT_ROLES:
            end += 1
        results = turns[index + 1 : end]
        answered = {result.message.get("tool_call_id") for result in results}
        # The last turn's calls may still be running.
        calls = [call for call in turn.calls if call.get("id") in answered or end == len(turns)]
        message = turn.message
        if len(calls) < len(turn.calls):
            message = {name: value for name, value in message.items() if name != "tool_calls"}
            message |= {"tool_calls": calls} if calls else {}
            if not calls and not turn.text.strip():
                gap = True
                continue
        if not message.get("function_call"):
            called = {call.get("id") for call in calls}
            results = [result for result in results if result.message.get("tool_call_id") in called]
        whole += [Turn(message, turn.ids, gap), *results]
        gap = len(calls) < len(turn.calls) and not calls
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
