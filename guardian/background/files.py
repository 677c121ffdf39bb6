"""A broker in a folder, for one machine.

Kombu's own filesystem transport writes a message in place, so a worker can read half of it and crash. Here a message
appears by a rename. Its name comes from its content, so repeats replace each other while no worker runs.
"""

import contextlib
import hashlib
import tempfile
import uuid
from pathlib import Path
from queue import Empty
from typing import Any

from kombu.transport import virtual
from kombu.utils.json import dumps, loads


class Channel(virtual.Channel):
    do_restore = False

    @property
    def folder(self) -> Path:
        client: Any = self.connection.client
        return Path(client.transport_options["folder"])

    def _new_queue(self, queue: str, **_: object) -> None:
        self.folder.mkdir(mode=0o700, exist_ok=True)

    def _put(self, queue: str, message: dict[str, Any], **_: object) -> None:
        self._new_queue(queue)
        name = hashlib.sha256(f"{message['headers'].get('task')} {message['body']}".encode()).hexdigest()
        with tempfile.NamedTemporaryFile("w", dir=self.folder, delete=False) as draft:
            draft.write(dumps(message))
        Path(draft.name).replace(self.folder / f"{name}.{queue}")

    def _get(self, queue: str, timeout: float | None = None) -> Any:
        for path in self.folder.glob(f"*.{queue}"):
            # Another worker may have been quicker, and a power cut may have left an empty file.
            with contextlib.suppress(FileNotFoundError, ValueError):
                claimed = path.rename(self.folder / uuid.uuid4().hex)
                content = claimed.read_bytes()
                claimed.unlink()
                return loads(content)
        raise Empty

    def _size(self, queue: str) -> int:
        return len(list(self.folder.glob(f"*.{queue}")))


class Transport(virtual.Transport):
    Channel = Channel
    driver_type = driver_name = "files"
    polling_interval = 0.1

    def drain_events(self, connection: Any, timeout: float | None = None, **_: object) -> None:
        # The worker looks for a stop signal only between these calls.
        super().drain_events(connection, timeout=min(timeout or 0.2, 0.2))
