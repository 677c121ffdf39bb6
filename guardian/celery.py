import hashlib
import os
import ssl
import sys
from pathlib import Path
from typing import Any

from celery import Celery, signals
from django.conf import settings

SWEEP_SECONDS = 3

os.environ.setdefault("DJANGO_SETTINGS_MODULE", "guardian.settings")
# The checks import every view, which a worker has no other use for.
os.environ.setdefault("CELERY_SKIP_CHECKS", "1")


def _broker() -> dict[str, Any]:
    if not settings.REDIS_URL:
        return {
            "broker_url": "localhost",
            "broker_transport": "guardian.background.files:Transport",
            "broker_transport_options": {"folder": str(settings.DATA_DIR / "broker")},
        }
    # Celery's default is to accept any certificate.
    verified = settings.REDIS_URL.startswith("rediss://") and "ssl_cert_reqs" not in settings.REDIS_URL
    return {
        "broker_url": settings.REDIS_URL,
        "broker_use_ssl": {"ssl_cert_reqs": ssl.CERT_REQUIRED} if verified else None,
        "broker_transport_options": {"socket_connect_timeout": 3, "socket_timeout": 5, "socket_keepalive": True},
    }


def _queue() -> str:
    """Installations that share a Redis must not take each other's nudges."""
    identity = f"queue:{settings.SECRET_KEY}:{settings.DATABASES['default']['NAME']}"
    return f"guardian-{hashlib.sha256(identity.encode()).hexdigest()[:12]}"


app = Celery("guardian", include=["conversations.tasks"])
app.set_default()
# Celery has just put the working folder first, where any stray file would stand in for a library.
sys.path.remove(str(Path.cwd()))
app.conf.update(
    _broker(),
    broker_connection_max_retries=None,
    broker_connection_retry_on_startup=True,
    task_default_queue=_queue(),
    task_ignore_result=True,
    task_publish_retry=False,
    worker_pool="guardian.background.lanes:LanePool",
    # No limit: the pool has to see past a run of slow tasks to the quick ones behind them.
    worker_prefetch_multiplier=0,
    worker_enable_remote_control=False,
    beat_scheduler="guardian.background.beat:NudgeScheduler",
    beat_schedule={"sweep": {"task": "sweep", "schedule": SWEEP_SECONDS}},
)


@signals.setup_logging.connect
def _keep_djangos_logging(**_: object) -> None:
    """Celery leaves logging alone if this signal has a receiver."""
