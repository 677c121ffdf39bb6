import functools
import time

from celery import shared_task
from django.contrib.sessions.backends.db import SessionStore

from conversations.queries.installation import installation
from conversations.services import retention
from conversations.services.nudges import nudge
from conversations.tasks.sweep import on_sweep

PERIOD_SECONDS = 600


@shared_task(name="prune")
def prune() -> None:
    SessionStore.clear_expired()
    if retention.prune():
        nudge("prune")


@on_sweep
def prune_now_and_then() -> None:
    _prune_once(int(time.monotonic() / PERIOD_SECONDS), installation().retention_days)


@functools.lru_cache(maxsize=1)
def _prune_once(period: int, retention_days: int | None) -> None:
    """Runs again in each new period, and as soon as the owner changes the setting."""
    nudge("prune")
