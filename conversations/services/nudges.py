"""Telling a worker that the database holds work for it. A lost nudge only delays the work until the next sweep."""

import functools

from django.db import transaction

from guardian.background.publisher import publisher


def nudge(task: str, *args: int) -> None:
    """Send the named task after the commit. This never waits on the broker, and equal nudges become one."""
    transaction.on_commit(functools.partial(publisher.put, task, *args))
