"""The owner's settings, as the send path reads them."""

import functools
import time

import orjson
from django.db.models.signals import post_save
from django.dispatch import receiver

from conversations.models import Bot, Installation
from guardian import gate

FRESH_SECONDS = 2


def installation() -> Installation:
    """The settings row, for reading only. A change made by another process shows within two seconds."""
    return _installation_during(int(time.monotonic() / FRESH_SECONDS))


def thresholds_for(bot: Bot) -> gate.Thresholds:
    """The bot's own overrides come first, then the owner's defaults, then what suits its kind."""
    return _layered(orjson.dumps([gate.PRESETS[bot.kind], installation().rules, bot.rules]))


@receiver(post_save, sender=Installation)
def forget_installation(**_: object) -> None:
    _installation_during.cache_clear()


@functools.lru_cache(maxsize=1)
def _installation_during(period: int) -> Installation:
    return Installation.load()


@functools.lru_cache(maxsize=256)
def _layered(layers: bytes) -> gate.Thresholds:
    return gate.Thresholds.layered(*orjson.loads(layers))
