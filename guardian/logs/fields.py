"""Takes values out of parsed JSON, with errors that say what was wrong."""

import json
import re
from datetime import UTC, datetime, tzinfo
from functools import lru_cache
from typing import Any

from guardian.logs.errors import LogError

type Record = dict[str, Any]

_KINDS = {dict: "an object", list: "a list", str: "text", bool: "true or false", type(None): "null"}
_EPOCH = re.compile(r"\d{9,}(\.\d+)?")
# As seconds this is past the year 5000, so anything larger counts in milliseconds or finer.
_LARGEST_SECONDS = 1e11


def as_record(value: Any, what: str) -> Record:
    """The object with its keys in snake case, so that `Role` and `toolCalls` read as `role` and `tool_calls`."""
    if not isinstance(value, dict):
        raise _wrong_kind(value, what, "an object")
    return {snake_case(key): field for key, field in value.items()}


def as_list(value: Any, what: str) -> list[Any]:
    if not isinstance(value, list):
        raise _wrong_kind(value, what, "a list")
    return value


def as_text(value: Any, what: str) -> str:
    """Text, or a number that lost its quotes on the way through a table. Null is no text."""
    if isinstance(value, str):
        return value
    if isinstance(value, dict | list):
        raise _wrong_kind(value, what, "text")
    return "" if value is None else json.dumps(value)


def as_id(value: Any, what: str) -> str:
    """A table writes the id 12 as 12.0, and it has to stay the same id."""
    return as_text(int(value) if isinstance(value, float) and value.is_integer() else value, what)


def as_json_text(value: Any) -> str:
    return value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)


def as_flag(value: Any) -> bool:
    return str(value).strip().lower() in ("true", "1")


def as_time(value: Any, zone: tzinfo) -> datetime | None:
    """An ISO 8601 or Unix time. A turn is worth keeping without its time, so anything else is None."""
    if not value:
        return None
    written = str(value).strip()
    try:
        if _EPOCH.fullmatch(written):
            seconds = float(written[:30])
            while seconds > _LARGEST_SECONDS:
                seconds /= 1000
            return datetime.fromtimestamp(seconds, UTC)
        time = datetime.fromisoformat(written)
    except ValueError:
        return None
    # Programs write the year 1 for "never".
    return time.replace(tzinfo=time.tzinfo or zone) if 1970 < time.year < 9999 else None


@lru_cache(maxsize=1024)
def snake_case(key: str) -> str:
    return re.sub(r"(?<=[a-z])(?=[A-Z])|[ -]", "_", key.strip()).lower()


def _wrong_kind(value: Any, what: str, wanted: str) -> LogError:
    return LogError(f"{what} should be {wanted}, not {_KINDS.get(type(value), 'a number')}")
