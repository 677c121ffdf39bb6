"""ASGI's callables, and a watch on the size of a request's body while it arrives."""

from collections.abc import Awaitable, Callable
from typing import Any

Scope = Any
type Receive = Callable[[], Awaitable[Any]]
type Send = Callable[[Any], Awaitable[None]]


def limited(receive: Receive, limit: int, on_excess: Callable[[], Awaitable[None]]) -> Receive:
    """Await `on_excess` once, when the body passes the limit. It raises if the rest must not be read."""
    received = 0

    async def counting() -> Any:
        nonlocal received
        event = await receive()
        before, received = received, received + len(event.get("body", b""))
        if before <= limit < received:
            await on_excess()
        return event

    return counting
