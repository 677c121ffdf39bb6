"""One load at a time for each bot, and clearing up after one that died."""

import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from django.db.models import QuerySet
from django.utils import timezone

from conversations.models import Bot, ImportLock, Thread
from conversations.services.erasure import discard_thread
from conversations.services.leases import hold, unclaimed

POLL_SECONDS = 0.5


@contextmanager
def locked(bot: Bot, while_waiting: Callable[[], None]) -> Iterator[None]:
    ImportLock.objects.get_or_create(bot=bot)
    lock = ImportLock.objects.filter(bot=bot)
    while True:
        with hold(lock) as held:
            if held:
                _discard_half_stored(bot.pk)
                lock.update(taken_at=timezone.now())
                try:
                    yield
                finally:
                    _discard_half_stored(bot.pk)
                return
        while_waiting()
        time.sleep(POLL_SECONDS)


def abandoned_loads() -> QuerySet[ImportLock]:
    return ImportLock.objects.filter(unclaimed(), bot__in=Thread.objects.filter(loading=True).values("bot"))


def clear_abandoned_loads() -> None:
    for lock in abandoned_loads():
        with hold(ImportLock.objects.filter(pk=lock.pk)) as held:
            if held:
                _discard_half_stored(lock.bot_id)


def _discard_half_stored(bot_id: int) -> None:
    for thread in Thread.objects.filter(bot=bot_id, loading=True):
        # The bot has talked under this key since the load began, and those turns exist nowhere else.
        if thread.exchanges.filter(created_at__gte=thread.bot.import_lock.taken_at).exists():
            Thread.objects.filter(pk=thread.pk).update(loading=False)
        else:
            discard_thread(thread)
