"""Telling a worker that the database holds work for it. A lost nudge only delays the work until the next sweep."""

from concurrent.futures import ThreadPoolExecutor

from django.db import transaction

from guardian.celery import app

_sender = ThreadPoolExecutor(max_workers=1, thread_name_prefix="nudges")


def nudge(task: str, *args: int) -> None:
    """Send the named task after the commit, from another thread, so that nobody waits on the broker."""
    transaction.on_commit(lambda: _sender.submit(app.send_task, task, args))
