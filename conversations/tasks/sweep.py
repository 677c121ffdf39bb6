import logging
from collections.abc import Callable

from celery import shared_task
from django.db import InterfaceError, OperationalError, close_old_connections, connection

from conversations.services.workers import record_sweep

logger = logging.getLogger(__name__)

SWEEPERS: list[Callable[[], None]] = []


def on_sweep(sweeper: Callable[[], None]) -> Callable[[], None]:
    """Run a function every few seconds. It should be quick: find pending work, and nudge the task that does it."""
    SWEEPERS.append(sweeper)
    return sweeper


@shared_task(name="sweep")
def sweep() -> None:
    """Pick up whatever a lost nudge or a dead worker left behind."""
    try:
        record_sweep()
    except (InterfaceError, OperationalError) as error:
        logger.warning("The sweep cannot use the database (%s).", error)
        return
    for sweeper in SWEEPERS:
        try:
            sweeper()
        except Exception:
            logger.exception("The sweeper %s failed.", sweeper.__name__)
            if not connection.in_atomic_block:
                close_old_connections()
