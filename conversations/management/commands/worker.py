import argparse
import logging
import sys
import threading
import warnings
from typing import Any

from celery import signals
from celery.beat import Service
from django.core.management.base import CommandParser

from conversations.management.base import DatabaseCommand
from guardian.background.supervisor import exit_with_parent
from guardian.celery import app

logger = logging.getLogger("guardian.worker")


class Command(DatabaseCommand):
    help = "Run a Celery worker: screening, the judge, alerts, WhatsApp replies, uploads and rescans."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("--beat", action="store_true", help="run beat in this process too")
        parser.add_argument("--supervised", action="store_true", help=argparse.SUPPRESS)

    def execute(self, *args: Any, **options: Any) -> Any:
        if options["supervised"]:
            exit_with_parent()
        return super().execute(*args, **options)

    def handle(self, *args: Any, beat: bool, **options: Any) -> None:
        # It advises a --uid option that this command does not have. Messages are JSON, so they carry no code.
        warnings.filterwarnings("ignore", "You're running the worker with superuser privileges")
        signals.worker_ready.connect(lambda **_: logger.info("The worker is ready."), weak=False)
        worker = app.Worker(
            quiet=True, redirect_stdouts=False, without_gossip=True, without_mingle=True, without_heartbeat=True
        )
        if beat:
            # A process of its own would add 60 MB, for a clock.
            service = Service(app, scheduler_cls=app.conf.beat_scheduler)
            threading.Thread(target=service.start, name="beat", daemon=True).start()
        worker.start()
        sys.exit(worker.exitcode)
