"""What the REST API's views share."""

import functools
from collections.abc import Awaitable, Callable
from typing import Any

from django.http import HttpRequest

from conversations.models import Bot
from conversations.services.executor import in_database
from guardian.upstream.completion import Json

from .schemas import ErrorOut

ERROR_STATUSES = frozenset({400, 401, 402, 403, 404, 405, 409, 410, 413, 422, 429, 500, 502, 503, 504})


def answers(schema: type) -> dict[Any, type]:
    """What a call may answer with, by status."""
    return {200: schema, ERROR_STATUSES: ErrorOut}


def on_executor[**P](view: Callable[P, Json]) -> Callable[P, Awaitable[Json]]:
    @functools.wraps(view)
    async def run(*args: P.args, **kwargs: P.kwargs) -> Json:
        return await in_database(view, *args, **kwargs)

    return run


def bot_of(request: HttpRequest) -> Bot:
    bot: Bot = request.auth  # type: ignore[attr-defined]
    return bot
