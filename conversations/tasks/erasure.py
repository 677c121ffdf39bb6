from celery import shared_task

from conversations.models import Erasure
from conversations.services import erasure
from conversations.services.nudges import nudge
from conversations.tasks.sweep import on_sweep


@shared_task(name="finish_erasures")
def finish_erasures() -> None:
    erasure.finish_erasures()


@on_sweep
def resume_erasures() -> None:
    if Erasure.objects.exists():
        nudge("finish_erasures")
