"""Sending tasks from a thread of their own, so that nobody waits on the broker."""

import logging
import threading
import time
from collections.abc import Iterable
from typing import Any

from guardian.celery import app
from guardian.logformat import describe

logger = logging.getLogger(__name__)

# A burst of replies becomes one nudge, sent after their responses have left.
GATHER_SECONDS = 0.1
# Past this many, in this process or at the broker, more nudges would only pile up. The sweep finds their work.
BACKLOG = 5000
GIVE_UP_QUICKLY = {"max_retries": 0, "socket_connect_timeout": 2, "socket_timeout": 2}

type Nudge = tuple[str, tuple[int, ...]]


class Publisher:
    def __init__(self) -> None:
        self._changed = threading.Condition()
        self._pending: dict[Nudge, None] = {}
        self._sender: threading.Thread | None = None
        self._connection = app.connection_for_write(transport_options=GIVE_UP_QUICKLY)
        self._failing = False

    def put(self, task: str, *args: int) -> None:
        with self._changed:
            if len(self._pending) < BACKLOG:
                self._pending[task, args] = None
            if self._sender is None:
                self._sender = threading.Thread(target=self._send_forever, name="publisher", daemon=True)
                self._sender.start()
            self._changed.notify()

    def _send_forever(self) -> None:
        while True:
            with self._changed:
                self._changed.wait_for(lambda: self._pending)
            time.sleep(GATHER_SECONDS)
            with self._changed:
                nudges, self._pending = self._pending, {}
            self._try_to_send(nudges)

    def _try_to_send(self, nudges: Iterable[Nudge]) -> None:
        try:
            self._send(nudges)
        except Exception as error:  # noqa: BLE001
            if not self._failing:
                logger.warning("Cannot reach the broker (%s). Background work waits in the database.", describe(error))
            self._failing = True
            self._connection.collect()
            self._connection = self._connection.clone()
        else:
            if self._failing:
                logger.info("The broker is back.")
            self._failing = False

    def _send(self, nudges: Iterable[Nudge]) -> None:
        channel: Any = self._connection.default_channel
        if channel.queue_declare(app.conf.task_default_queue).message_count < BACKLOG:
            for task, args in nudges:
                app.send_task(task, args, connection=self._connection, ignore_result=True)


publisher = Publisher()
