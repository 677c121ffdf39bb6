"""The history that a model sees next: which turns fit, and what keeps the result acceptable to every model."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from typing import Any

type ChatMessage = dict[str, Any]
SYSTEM_ROLES = ("system", "developer")
RESULT_ROLES = ("tool", "function")
# How many of its earlier replies a bot's new one is compared with.
EARLIER_REPLIES = 5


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


def without_excess_replies(turns: list[Turn], *, max_chars: int) -> list[Turn]:
    """The plain replies that end a history are no tool loop, so the oldest of them go until it fits."""
    first = len(turns)
    while first and turns[first - 1].role == "assistant" and not turns[first - 1].calls:
        first -= 1
    excess, kept = sum(turn.size for turn in turns) - max_chars, first
    while excess > 0 and kept < len(turns):
        excess -= turns[kept].size
        kept += 1
    return turns[:first] + turns[kept:]


def halve(turns: Sequence[Turn], *, max_turns: int, max_chars: int) -> list[Turn]:
    """The window of a regeneration, which leaves out the older text that may have primed the failure."""
    return fit(turns, max_turns=max_turns // 2, max_chars=max_chars // 2)


def mend(turns: Iterable[Turn], *, everywhere: bool = False) -> list[Turn]:
    """Close the gaps in a history, so that models with strictly alternating roles accept it.

    Two turns of one role become one: at a gap, or `everywhere` if the history is Guardian's own.
    """
    groups: list[list[Turn]] = []
    for turn in without_broken_calls(list(turns)):
        if turn.after_gap and turn.role == "user":
            # A user turn may not follow a tool result, so a loop whose answer was dropped goes with it.
            while groups and _is_tool_step(groups[-1][-1]):
                groups.pop()
        joins = (turn.after_gap or everywhere) and turn.role in ("user", "assistant")
        if joins and groups and groups[-1][-1].role == turn.role and not groups[-1][-1].calls:
            groups[-1].append(turn)
        else:
            groups.append([turn])
    return list(map(_joined, groups))


def from_first_user_turn(turns: Sequence[Turn]) -> list[Turn]:
    """Strict models want the user to speak first."""
    first = next((index for index, turn in enumerate(turns) if turn.role == "user"), 0)
    return [turn for index, turn in enumerate(turns) if index >= first or turn.role in SYSTEM_ROLES]


def _is_tool_step(turn: Turn) -> bool:
    return turn.role in RESULT_ROLES or bool(calls_of(turn.message))


def without_broken_calls(turns: list[Turn]) -> list[Turn]:
    """Providers refuse a tool result without its call, and a call without its result."""
    whole: list[Turn] = []
    gap = False
    for turn, results in _with_results(turns):
        answered = {result.message.get("tool_call_id") for result in results}
        is_running = turn is turns[-1] or (bool(results) and results[-1] is turns[-1])
        calls = [call for call in turn.calls if is_running or call.get("id") in answered]
        called = {call.get("id") for call in calls}
        is_legacy = bool(turn.message.get("function_call"))
        kept = [result for result in results if is_legacy or result.message.get("tool_call_id") in called]
        if calls or not turn.calls or turn.text.strip():
            whole += [Turn(_with_calls(turn, calls), turn.ids, gap or turn.after_gap), *kept]
        gap = bool(turn.calls or results) and not (calls or kept)
    return whole


def _with_results(turns: list[Turn]) -> list[tuple[Turn, list[Turn]]]:
    """Each turn, with the tool results that follow it."""
    groups: list[tuple[Turn, list[Turn]]] = []
    for turn in turns:
        if turn.role not in RESULT_ROLES:
            groups.append((turn, []))
        elif groups:
            groups[-1][1].append(turn)
    return groups


def _with_calls(turn: Turn, calls: list[Any]) -> ChatMessage:
    if len(calls) == len(turn.calls):
        return turn.message
    message = {name: value for name, value in turn.message.items() if name != "tool_calls"}
    return message | {"tool_calls": calls} if calls else message


def _joined(turns: list[Turn]) -> Turn:
    if len(turns) == 1:
        return turns[0]
    contents = [content for turn in turns if (content := turn.message.get("content"))]
    joined: str | list[Any]
    if all(isinstance(content, str) for content in contents):
        joined = "\n\n".join(contents)
    else:
        lists = ([{"type": "text", "text": content}] if isinstance(content, str) else content for content in contents)
        joined = [part for parts in lists for part in parts]
    fields = {name: value for turn in turns for name, value in turn.message.items()}
    return Turn(fields | {"content": joined}, [id for turn in turns for id in turn.ids])
