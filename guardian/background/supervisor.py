"""Keeping a child process alive for exactly as long as this one."""

import contextlib
import logging
import os
import subprocess
import threading
import time
from collections.abc import Iterator, Mapping, Sequence

logger = logging.getLogger(__name__)

STOP_SECONDS = 3
LONGEST_PAUSE_SECONDS = 30


@contextlib.contextmanager
def supervised(name: str, command: Sequence[str], environment: Mapping[str, str]) -> Iterator[None]:
    """Run a command during the block, and restart it if it ends. The command must call `exit_with_parent`."""
    stopping = threading.Event()

    def keep_running() -> None:
        pause = 1
        while not stopping.is_set():
            started = time.monotonic()
            status = _run(command, environment, stopping)
            if not stopping.is_set():
                pause = 1 if time.monotonic() - started > LONGEST_PAUSE_SECONDS else pause
                logger.error("The %s ended with status %s. It starts again in %s s.", name, status, pause)
                stopping.wait(pause)
                pause = min(pause * 2, LONGEST_PAUSE_SECONDS)

    keeper = threading.Thread(target=keep_running, name=f"{name} supervisor", daemon=True)
    keeper.start()
    try:
        yield
    finally:
        stopping.set()
        keeper.join()


def exit_with_parent() -> None:
    """The parent holds the other end of standard input, and the system closes that however the parent ends."""

    def wait() -> None:
        os.read(0, 1)
        os._exit(1)

    threading.Thread(target=wait, name="parent watch", daemon=True).start()


def _run(command: Sequence[str], environment: Mapping[str, str], stopping: threading.Event) -> int:
    # In a session of its own, Ctrl-C reaches the parent alone, which stops things in order.
    with subprocess.Popen(command, env=environment, stdin=subprocess.PIPE, start_new_session=True) as child:
        while child.poll() is None and not stopping.wait(0.5):
            pass
        child.terminate()
        with contextlib.suppress(subprocess.TimeoutExpired):
            child.wait(STOP_SECONDS)
        child.kill()
    return child.returncode
