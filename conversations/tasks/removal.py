from celery import shared_task

from conversations.models import Removal
from conversations.services import removal
from conversations.services.nudges import nudge

from .sweep import on_sweep


@shared_task(name="finish_removals")
def finish_removals() -> None:
    removal.finish_removals()


@on_sweep
def resume_removals() -> None:
    if Removal.objects.exists():
        nudge("finish_removals")
