"""Reading what a caller sends, within limits."""

import json
import math
from typing import Any

from conversations.models import Thread
from guardian.refusals import Refusal
from guardian.text import storable

MAX_NESTING = 100


def invalid(message: str) -> Refusal:
    return Refusal(400, "invalid_request", message)


def json_object(data: bytes) -> dict[str, Any]:
    # Not orjson, which refuses the half emoji that a client leaves when it truncates a text.
    try:
        body = json.loads(data, parse_constant=_finite, parse_float=_finite)
    except ValueError as error:
        raise invalid(f"The body is not valid JSON: {error}") from None
    except RecursionError:
        raise _too_deep() from None
    if not isinstance(body, dict):
        raise invalid("The body must be a JSON object.")
    level: list[Any] = [body]
    for _ in range(MAX_NESTING):
        values = (value for parent in level for value in (parent.values() if isinstance(parent, dict) else parent))
        if not (level := [value for value in values if isinstance(value, dict | list)]):
            return body
    raise _too_deep()


def checked_key(key: str, name: str) -> str:
    if len(key) > Thread.KEY_CHARS or storable(key) != key:
        raise invalid(f"{name} must be at most {Thread.KEY_CHARS} characters long, and hold no NUL.")
    return key


def _too_deep() -> Refusal:
    return invalid(f"The body is nested more than {MAX_NESTING} levels deep.")


def _finite(text: str) -> float:
    """Python reads NaN, Infinity and 1e999, which no database or provider takes."""
    if not math.isfinite(number := float(text)):
        raise ValueError(f"{text[:20]} is not a finite number")
    return number
