"""Checking the parts of a chat request that Guardian reads. The rest is the provider's to judge."""

from typing import Any

from guardian.refusals import Refusal
from guardian.upstream.completion import Json

from .bodies import invalid

ROLES = ("system", "developer", "user", "assistant", "tool", "function")
MAX_MESSAGES = 50_000
FIELDS: dict[str, tuple[type, str]] = {
    "model": (str, "a string"),
    "stream": (bool, "true or false"),
    "n": (int, "a whole number"),
    "max_tokens": (int, "a whole number"),
    "max_completion_tokens": (int, "a whole number"),
    "modalities": (list, "a list"),
    "stream_options": (dict, "an object"),
    "response_format": (dict, "an object"),
    "provider": (dict, "an object"),
}


def check(body: Json) -> None:
    for name, (kind, described) in FIELDS.items():
        if not _is(body.get(name), kind):
            raise invalid(f"{name} must be {described}.")
    messages = body.get("messages")
    if not isinstance(messages, list) or not messages:
        raise invalid("messages must be a list of at least one message.")
    if len(messages) > MAX_MESSAGES:
        raise Refusal(413, "too_many_messages", f"messages holds more than {MAX_MESSAGES:,} messages.")
    for index, message in enumerate(messages):
        if fault := _fault(message):
            raise invalid(f"messages[{index}]{fault}.")


def check_gateable(body: Json) -> None:
    if (body.get("n") or 1) > 1:
        raise Refusal(
            400, "not_gateable", "Guardian gates one reply at a time. Leave n out, and send a request for each."
        )
    if "audio" in (body.get("modalities") or ()):
        message = "Guardian cannot gate spoken replies. Ask for text, and turn that into speech at the provider."
        raise Refusal(400, "not_gateable", message)


def _fault(message: Any) -> str:
    if not isinstance(message, dict):
        return " must be an object"
    if message.get("role") not in ROLES:
        return f".role must be one of {', '.join(ROLES)}"
    content = message.get("content")
    if not (_is(content, str) or _is_list_of(content, "type", "text", "refusal")):
        return ".content must be a string, a list of content parts or null"
    if not _is(message.get("tool_call_id"), str):
        return ".tool_call_id must be a string"
    calls = message.get("tool_calls")
    if calls is not None and not (_is_list_of(calls, "id") and all(_is(call.get("function"), dict) for call in calls)):
        return ".tool_calls must be a list of tool calls"
    return "" if _is(message.get("function_call"), dict) else ".function_call must be an object"


def _is(value: Any, kind: type) -> bool:
    return value is None or isinstance(value, kind)


def _is_list_of(value: Any, *strings: str) -> bool:
    """Whether this is a list of objects in which the named fields, where present, are strings."""
    return isinstance(value, list) and all(
        isinstance(item, dict) and all(_is(item.get(name), str) for name in strings) for item in value
    )
