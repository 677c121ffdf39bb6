"""Whose call this is, and whether it may be made now."""

import math
import time

from django.http import HttpRequest

from conversations.models import Bot
from conversations.queries.rows import one
from conversations.services.bots import key_digest
from conversations.services.executor import in_database
from guardian.refusals import Refusal

# For each bot, the calls that it has left and when that was so.
_allowances: dict[int, tuple[float, float]] = {}


class TooManyCalls(Refusal):
    def __init__(self, bot: Bot, wait: float) -> None:
        message = f"This bot made more than {bot.rate_limit:,} calls in a minute. Its rate_limit setting raises that."
        super().__init__(429, "rate_limit", message)
        self.retry_after = math.ceil(wait)


async def authenticate(authorization: str) -> Bot:
    scheme, _, key = authorization.partition(" ")
    bot = await in_database(_bot_with, key.strip()) if scheme.lower() == "bearer" else None
    if bot is None:
        message = "Send the bot's Guardian key, which begins with gdn_, as: Authorization: Bearer KEY"
        raise Refusal(401, "invalid_api_key", message)
    if not bot.observing:
        _count_call(bot)
    return bot


async def caller(request: HttpRequest) -> Bot:
    """The API's handler has checked the key already, but a view must not depend on how it was reached."""
    bot: Bot | None = getattr(request, "scope", {}).get("bot")
    return bot or await authenticate(request.headers.get("Authorization", ""))


def _bot_with(key: str) -> Bot | None:
    return one(Bot, key_digest=key_digest(key))


def _count_call(bot: Bot) -> None:
    now, per_second = time.monotonic(), bot.rate_limit / 60
    left, then = _allowances.get(bot.pk, (bot.rate_limit, now))
    left = min(left + (now - then) * per_second, bot.rate_limit)
    if left < 1:
        raise TooManyCalls(bot, (1 - left) / per_second)
    _allowances[bot.pk] = left - 1, now
