"""OpenAI's chat format: `{"messages": [{"role", "content"}]}`."""

from collections import deque
from collections.abc import Callable
from typing import Any

from guardian.logs.conversation import Conversation, Options, Role, Turn
from guardian.logs.errors import LogError
from guardian.logs.fields import Record, as_json_text, as_list, as_record, as_text, as_time

_ROLES: dict[Role, tuple[str, ...]] = {
    "system": ("system", "developer"),
    "user": ("user", "human"),
    "assistant": ("assistant", "gpt", "chatgpt", "ai", "bot", "model", "bard", "bing"),
    "tool": ("tool", "function", "observation", "function_response", "tool_response", "ipython"),
}
_ROLE_BY_NAME = {name: role for role, names in _ROLES.items() for name in names}
_ATTACHMENTS = {"image_url": "image", "input_image": "image", "input_audio": "audio", "input_file": "file"}
_REASONING_PARTS = ("reasoning", "thinking", "redacted_thinking")


def read(record: Record, options: Options) -> Conversation:
    turns = read_turns(record, "messages", lambda message: read_turn(message, options))
    return Conversation("OpenAI", turns, id=conversation_id(record))


def conversation_id(record: Record) -> str:
    given = record.get("id") or record.get("conversation_id")
    return as_json_text(given) if given else ""


def read_turns(record: Record, key: str, read_one: Callable[[Record], Turn]) -> list[Turn]:
    turns = []
    if isinstance(system := record.get("system"), str) and system:
        turns.append(Turn("system", system))
    for number, message in enumerate(as_list(record[key], f'"{key}"'), 1):
        try:
            turns.append(read_one(as_record(message, "it")))
        except LogError as error:
            raise LogError(f"message {number}: {error.cause}") from None
    return turns


def read_turn(message: Record, options: Options) -> Turn:
    role = read_role(message.get("role"))
    if not message.keys() & {"content", "tool_calls", "function_call", "refusal", "audio"}:
        raise LogError('it has no "content"')
    content = message.get("content")
    turn = Turn(role, _tool_result(content) if role == "tool" else read_content(content))
    turn.sent_at = as_time(
        message.get("timestamp") or message.get("created_at") or message.get("sent_at"), options.zone
    )
    if role == "tool":
        turn.tool_call_id = as_text(message.get("tool_call_id"), '"tool_call_id"')
    elif role == "assistant":
        turn.text = turn.text or as_text(message.get("refusal"), '"refusal"')
        turn.model = as_text(message.get("model"), '"model"')
        if calls := message.get("tool_calls"):
            turn.tool_calls = [read_tool_call(call) for call in as_list(calls, '"tool_calls"')]
        elif call := message.get("function_call"):
            turn.tool_calls = [read_tool_call(call)]
    return turn


def read_role(value: Any) -> Role:
    name = as_text(value, "the role").strip()
    if role := _ROLE_BY_NAME.get(name.lower()):
        return role
    raise LogError(f"its role {name[:40]!r} is not system, user, assistant or tool" if name else "it has no role")


def read_content(content: Any) -> str:
    if isinstance(content, dict):
        content = [content]
    if not isinstance(content, list):
        return as_text(content, "the content")
    return "\n".join(text for part in content if (text := _part_text(part)))


def read_tool_call(value: Any) -> Record:
    """A call in today's shape, from that or from the bare function of older logs."""
    call = as_record(value, "a tool call")
    function = as_record(call.get("function") or call.get("custom") or call, "a tool call's function")
    arguments = function.get("arguments", function.get("input", function.get("args", {})))
    return {
        "id": as_text(call.get("id"), "a tool call's id"),
        "type": "function",
        "function": {"name": as_text(function.get("name"), "a tool's name"), "arguments": as_json_text(arguments)},
    }


def pair_tool_turns(turns: list[Turn]) -> None:
    """Give ids to the calls and results that lack them, since models refuse a result without its call."""
    unanswered: deque[str] = deque()
    for index, turn in enumerate(turns):
        if turn.tool_calls:
            for number, call in enumerate(turn.tool_calls):
                call["id"] = call["id"] or f"call_{index}_{number}"
            unanswered = deque(call["id"] for call in turn.tool_calls)
        elif turn.role == "tool" and unanswered:
            next_call = unanswered.popleft()
            turn.tool_call_id = turn.tool_call_id or next_call


def _part_text(value: Any) -> str:
    if isinstance(value, str):
        return value
    part = as_record(value, "a content part")
    kind = as_text(part.get("type"), "a content part's type").lower()
    if kind in _REASONING_PARTS:
        return ""
    for key in ("text", "refusal"):
        if part.get(key) is not None:
            return as_text(part[key], "a content part's text")
    return f"[{_ATTACHMENTS.get(kind, kind or 'attachment')}]"


def _tool_result(content: Any) -> str:
    """Tools return data, which loggers often leave unquoted."""
    is_parts = isinstance(content, list) and content and all(isinstance(p, dict) and "text" in p for p in content)
    return read_content(content) if is_parts or content is None else as_json_text(content)
