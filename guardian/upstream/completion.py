"""Putting a reply together from its chunks, fields that Guardian does not know included."""

from typing import Any

from guardian.usage import Usage

from .errors import UpstreamError

type Json = dict[str, Any]
REASONING_FIELDS = ("reasoning_content", "reasoning")
TEXT_FIELDS = ("content", "refusal", *REASONING_FIELDS)
# These arrive in pieces. Any other value is replaced by its successor.
PIECEWISE = frozenset({*TEXT_FIELDS, "arguments", "input", "text", "summary", "transcript"})
FIRST_HALVES = "\ud800", "\udbff"


class Pieces(list[str]):
    """A growing string. Joining once at the end keeps the cost linear."""


class Completion:
    def __init__(self) -> None:
        # The fields around the choice, such as id, model and usage.
        self.envelope: Json = {}
        # The answer as it came, if it was not streamed.
        self.whole: Json | None = None
        self._choice: Json = {}
        self._message: Json = {}
        self._half_character = ""

    def add(self, chunk: Json) -> Json:
        """Take in a chunk, or a whole answer. Return what it adds to the message."""
        if chunk.get("error") or chunk.get("object") == "error":
            raise UpstreamError.inside(chunk)
        self.envelope.update((name, value) for name, value in chunk.items() if value and name != "choices")
        choice = next((choice for choice in chunk.get("choices") or () if not choice.get("index")), None)
        if choice is None:
            return {}
        if choice.get("error") or choice.get("finish_reason") == "error":
            raise UpstreamError.inside(choice)
        delta: Json = choice.get("delta") or choice.get("message") or {}
        if isinstance(delta.get("content"), list):
            delta = delta | _from_parts(delta["content"])
        if not all(isinstance(delta.get(name) or "", str) for name in TEXT_FIELDS):
            raise TypeError("A text field holds no text.")
        if self._half_character or (delta.get("content") or "")[-1:] >= FIRST_HALVES[0]:
            delta = delta | {"content": self._in_whole_characters(delta.get("content") or "", choice)}
        _merge(self._message, delta)
        _merge(self._choice, {name: value for name, value in choice.items() if name not in ("delta", "message")})
        return delta

    def _in_whole_characters(self, text: str, choice: Json) -> str:
        """A server that counts in UTF-16 may split an emoji between two chunks."""
        text = (self._half_character + text).encode("utf-16", "surrogatepass").decode("utf-16", "surrogatepass")
        waits = FIRST_HALVES[0] <= text[-1] <= FIRST_HALVES[1] and not (choice.get("finish_reason") or self.whole)
        self._half_character = text[-1] if waits else ""
        return text.removesuffix(self._half_character)

    @property
    def choice(self) -> Json:
        """The choice without its message."""
        return dict(_joined(self._choice))

    @property
    def message(self) -> Json:
        message: Json = _joined(self._message)
        for call in message.get("tool_calls") or ():
            call.pop("index", None)
        return message

    @property
    def text(self) -> str:
        return "".join(self._message.get("content", ""))

    @property
    def reasoning(self) -> str:
        return next(("".join(self._message[name]) for name in REASONING_FIELDS if self._message.get(name)), "")

    @property
    def tool_calls(self) -> list[Json]:
        return self.message.get("tool_calls") or []

    @property
    def finish_reason(self) -> str:
        return str(self._choice.get("finish_reason") or "")

    @property
    def usage(self) -> Usage | None:
        return Usage.read(self.envelope.get("usage"))

    @property
    def model(self) -> str:
        return str(self.envelope.get("model") or "")

    @property
    def provider(self) -> str:
        return str(self.envelope.get("provider") or "")


def _from_parts(parts: list[Json]) -> Json:
    """Mistral's reasoning models send content as a list of text and thinking parts."""
    thoughts = [thought for part in parts for thought in part.get("thinking") or ()]
    reasoning = "".join(thought.get("text", "") for thought in thoughts)
    return {"content": "".join(part.get("text", "") for part in parts), "reasoning_content": reasoning or None}


def _merge(into: Json, delta: Json) -> None:
    for name, value in delta.items():
        if value is None:
            continue
        if isinstance(value, str) and name in PIECEWISE:
            into.setdefault(name, Pieces()).append(value)
        elif isinstance(value, dict):
            _merge(into.setdefault(name, {}), value)
        elif isinstance(value, list):
            for item in value:
                _merge_item(into.setdefault(name, []), item, is_call=name == "tool_calls")
        elif value != "" or name not in into:
            into[name] = value


def _merge_item(items: list[Any], item: Any, *, is_call: bool) -> None:
    if not is_call and not (isinstance(item, dict) and "index" in item):
        items.append(item)
        return
    earlier = next((known for known in reversed(items) if known.get("index") == item.get("index")), None)
    if earlier is None or _begins_another(item, earlier):
        items.append(earlier := {})
    _merge(earlier, item)


def _begins_another(item: Json, earlier: Json) -> bool:
    """Gemini leaves a call's index out or repeats it, and may give no id either."""
    if any(item.get(key) and earlier.get(key, item[key]) != item[key] for key in ("id", "type")):
        return True
    is_anonymous = item.get("index") is None and not item.get("id")
    return is_anonymous and all((each.get("function") or {}).get("name") for each in (item, earlier))


def _joined(value: Any) -> Any:
    if isinstance(value, Pieces):
        return "".join(value)
    if isinstance(value, dict):
        return {name: _joined(item) for name, item in value.items()}
    return [_joined(item) for item in value] if isinstance(value, list) else value
