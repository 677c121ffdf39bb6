"""Parameters that Guardian adds to a request, and what to send instead to a server that refuses them."""

import re
from collections.abc import Set
from dataclasses import dataclass
from enum import StrEnum
from typing import Any

from .errors import UpstreamError

CAP_NAMES = ("max_tokens", "max_completion_tokens")
CAP_TOO_HIGH = re.compile(r"too large|at most|maximum|exceed|less than|context length|range", re.IGNORECASE)
NO_ROUTE = re.compile(r"endpoint|provider|parameter|routing|constraint", re.IGNORECASE)


class Quirk(StrEnum):
    OTHER_CAP_NAME = "other_cap_name"
    NO_CAP = "no_cap"
    NO_PENALTY = "no_penalty"
    NO_STREAM_OPTIONS = "no_stream_options"
    NO_STREAM = "no_stream"


# Whether a cap is too high depends on the prompt's length, so that is found out anew each time.
LASTING = frozenset(Quirk) - {Quirk.NO_CAP}


def own_cap(body: dict[str, Any]) -> int | None:
    """The caller's output cap. Some clients send 0 or -1 for none."""
    return next((body[name] for name in CAP_NAMES if isinstance(body.get(name), int) and body[name] > 0), None)


@dataclass(frozen=True)
class Request:
    """A caller's request, and what Guardian wants on top of it."""

    body: dict[str, Any]
    cap: int
    penalty: float | None = None
    is_openrouter: bool = False

    def shaped(self, quirks: Set[str]) -> dict[str, Any]:
        body = {name: value for name, value in self.body.items() if name not in CAP_NAMES}
        if Quirk.NO_CAP not in quirks:
            callers = [name for name in CAP_NAMES if self.body.get(name)]
            # Ollama silently ignores the newer name, so the older one is sent unless it is refused.
            names = ["max_completion_tokens"] if Quirk.OTHER_CAP_NAME in quirks else ["max_tokens", *callers]
            body |= dict.fromkeys(names, self.cap)
        if self.penalty and Quirk.NO_PENALTY not in quirks:
            body["frequency_penalty"] = self.penalty
        if Quirk.NO_STREAM not in quirks:
            body["stream"] = True
            if Quirk.NO_STREAM_OPTIONS not in quirks:
                body["stream_options"] = (body.get("stream_options") or {}) | {"include_usage": True}
        if self.is_openrouter:
            body["provider"] = {"require_parameters": True} | (body.get("provider") or {})
        return body

    def quirk_behind(self, error: UpstreamError, quirks: Set[str]) -> Quirk | None:
        """The adjustment, not yet made, that may get past this refusal."""
        said = f"{error.details.get('param')} {error.details.get('code')} {error.message}".lower()
        invalid = error.status in (400, 422)
        about_cap = invalid and any(word in said for word in (*CAP_NAMES, "maxoutputtokens", "context length"))
        too_high = about_cap and CAP_TOO_HIGH.search(said)
        # OpenRouter names no parameter: it finds no provider that takes them all.
        unavailable = error.status in (404, 503)
        unroutable = unavailable and NO_ROUTE.search(said)
        about_penalty = (invalid and "penalty" in said) or unroutable or (unavailable and self.is_openrouter)
        suspects = {
            Quirk.NO_PENALTY: self.penalty and about_penalty,
            Quirk.NO_CAP: too_high and self.cap != own_cap(self.body),
            Quirk.OTHER_CAP_NAME: (about_cap and not too_high) or (unroutable and "parameter" in said),
            Quirk.NO_STREAM_OPTIONS: invalid and ("stream_options" in said or "include_usage" in said),
            Quirk.NO_STREAM: invalid and re.search(r"\bstream(ing)?\b", said) and not self.body.get("stream"),
        }
        likeliest_first = [quirk for quirk, is_suspect in suspects.items() if is_suspect]
        # Some servers name no cause, and the penalty is all that a regeneration adds.
        if self.penalty and (invalid or error.status == 404):
            likeliest_first.append(Quirk.NO_PENALTY)
        return next((quirk for quirk in likeliest_first if quirk not in quirks), None) if error.refused else None
