"""Keeping slow work off the event loop. The database has a few threads, whose connections all streams share."""

import asyncio
import threading
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor

from django.db import InterfaceError, OperationalError, connection

# SQLite has one writer at a time, and a queue is quicker than its polling for the lock.
THREADS = 1 if connection.vendor == "sqlite" else 4
PING_AFTER_SECONDS = 0.5
# Below this, the gate is done sooner than a thread could take over.
LONG_TEXT_CHARS = 20_000

_pool = ThreadPoolExecutor(THREADS, thread_name_prefix="database")
_local = threading.local()


async def in_database[**P, T](work: Callable[P, T], /, *args: P.args, **kwargs: P.kwargs) -> T:
    return await asyncio.get_running_loop().run_in_executor(_pool, _run, lambda: work(*args, **kwargs))


async def aside_if_long[**P, T](chars: int, work: Callable[P, T], /, *args: P.args, **kwargs: P.kwargs) -> T:
    """Work on a text of this length, without holding up other bots' calls."""
    return work(*args, **kwargs) if chars < LONG_TEXT_CHARS else await asyncio.to_thread(work, *args, **kwargs)


def close_connections() -> None:
    every_thread = threading.Barrier(THREADS)

    def close(_: int) -> None:
        every_thread.wait()
        connection.close()

    list(_pool.map(close, range(THREADS)))


def _run[T](work: Callable[[], T]) -> T:
    # The database may have been restarted while this connection lay idle.
    was_idle = time.monotonic() - getattr(_local, "used_at", 0) > PING_AFTER_SECONDS
    if was_idle and connection.connection is not None and not connection.is_usable():
        connection.close()
    try:
        return work()
    except OperationalError, InterfaceError:
        connection.close()
        raise
    finally:
        _local.used_at = time.monotonic()
