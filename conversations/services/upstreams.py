"""A bot's model server, and what Guardian has learnt about it."""

from collections.abc import Set

from conversations.models import Bot
from guardian.refusals import Refusal
from guardian.upstream import Upstream
from guardian.upstream.quirks import LASTING


def upstream_of(bot: Bot) -> Upstream:
    return Upstream(bot.upstream_url, bot.upstream_key, bot.connect_timeout, bot.idle_timeout, bot.total_timeout)


def require_upstream(bot: Bot) -> None:
    if not bot.upstream_url:
        message = (
            f"This bot has no model yet. Set one at /connect/, or with: guardian bot {bot.name} --set upstream_url=…"
        )
        raise Refusal(400, "no_upstream", message)


def quirks_of(bot: Bot, model: str) -> set[str]:
    return set(bot.quirks.get(_key(bot, model), ()))


def remember_quirks(bot: Bot, model: str, quirks: Set[str]) -> None:
    # Of two requests that learn at once, one may overwrite the other, which then only learns again.
    if (lasting := quirks & LASTING) != quirks_of(bot, model):
        bot.quirks |= {_key(bot, model): sorted(lasting)}
        Bot.objects.filter(pk=bot.pk).update(quirks=bot.quirks)


def _key(bot: Bot, model: str) -> str:
    return f"{bot.upstream_url} {model}"
