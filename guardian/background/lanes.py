"""A thread pool in which no kind of task can starve another."""

import functools
import os
import threading
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from typing import Any

from celery.concurrency.base import BasePool

DEFAULT_THREADS = 4

type Job = Callable[[], object]


def threads[Function: Callable[..., object]](count: int) -> Callable[[Function], Function]:
    """Set how many of a task may run at once in each worker. It goes beneath `@shared_task`."""

    def mark(function: Function) -> Function:
        vars(function)["threads"] = count
        return function

    return mark


class Lane:
    """Threads for one kind of task. Jobs with the same key run one after another, and at most one of them waits."""

    def __init__(self, name: str, width: int) -> None:
        self._executor = ThreadPoolExecutor(width, thread_name_prefix=name)
        self._lock = threading.Lock()
        self._waiting: dict[object, Job] = {}
        self._running: set[object] = set()

    def offer(self, key: object, job: Job) -> bool:
        """Return False if an equal job has yet to start, which makes this one needless."""
        with self._lock:
            if key in self._waiting:
                return False
            self._waiting[key] = job
            if key not in self._running:
                self._executor.submit(self._run, key)
        return True

    def close(self, *, wait: bool) -> None:
        """Drop what has not started. The sweep will find that work again."""
        with self._lock:
            self._waiting.clear()
        self._executor.shutdown(wait=wait, cancel_futures=True)

    def _run(self, key: object) -> None:
        with self._lock:
            job = self._waiting.pop(key, None)
            self._running.add(key)
        try:
            if job:
                job()
        finally:
            with self._lock:
                self._running.discard(key)
                if key in self._waiting:
                    self._executor.submit(self._run, key)


class LanePool(BasePool):
    """Gives each kind of task a lane of its own."""

    body_can_be_buffer = False
    signal_safe = False

    def on_start(self) -> None:
        self.lanes: dict[str, Lane] = {}

    def on_apply(
        self,
        target: Callable[..., object],
        args: tuple[Any, ...],
        kwargs: dict[str, Any],
        callback: Callable[[object], None],
        accept_callback: Callable[[int, float], None],
        **_: object,
    ) -> None:
        name, _id, _request, body, *_encoding = args
        accept_callback(os.getpid(), time.monotonic())
        if name not in self.lanes:
            self.lanes[name] = Lane(name, getattr(self.app.tasks[name].run, "threads", DEFAULT_THREADS))
        task = functools.partial(target, *args, **kwargs)
        if not self.lanes[name].offer(body, lambda: callback(task())):
            # Not failed, no result, no time taken.
            callback((False, None, 0.0))

    def on_stop(self) -> None:
        for wait in (False, True):
            for lane in self.lanes.values():
                lane.close(wait=wait)
