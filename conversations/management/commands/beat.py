import signal
import sys
from typing import Any

from celery.beat import Service
from django.core.management.base import BaseCommand

from guardian.celery import app


class Command(BaseCommand):
    help = "Run Celery beat, which asks the workers for a sweep every few seconds. A second one does no harm."
    requires_system_checks = []

    def handle(self, *args: Any, **options: Any) -> None:
        signal.signal(signal.SIGTERM, lambda *_: sys.exit(0))
        Service(app, scheduler_cls=app.conf.beat_scheduler).start()
