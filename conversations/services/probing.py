"""Trying a model's server before a bot depends on it."""

import time
from dataclasses import dataclass, field

from guardian import upstream
from guardian.upstream import Upstream, UpstreamError
from guardian.upstream.quirks import Request

SECONDS = 45
GREETING = [{"role": "user", "content": "Say OK."}]
GREETING_TOKENS = 16


@dataclass
class Probe:
    models: list[str] = field(default_factory=list)
    # The model that answered, and how long it took.
    model: str = ""
    seconds: float = 0
    error: UpstreamError | None = None


def probe(url: str, key: str, model: str) -> Probe:
    """List the server's models and, if one is named, have it write a few tokens: some lists are open to any key."""
    server, found = Upstream(url, key, connect_timeout=5, total_timeout=SECONDS), Probe()
    try:
        found.models = sorted(upstream.run(upstream.list_models(server)))
    except UpstreamError as error:
        # A server may have no list and still chat, but one that did not answer at all will not.
        if not model or error.status in (401, 504):
            return Probe(error=error)
    if model:
        started = time.monotonic()
        found.error = _greet(server, Request({"model": model, "messages": GREETING}, GREETING_TOKENS))
        found.model, found.seconds = model, time.monotonic() - started
    return found


def _greet(server: Upstream, request: Request) -> UpstreamError | None:
    quirks: set[str] = set()
    while True:
        try:
            upstream.run(upstream.complete(server, request.shaped(quirks)))
        except UpstreamError as error:
            if not (quirk := request.quirk_behind(error, quirks)):
                return error
            quirks.add(quirk)
        else:
            return None
