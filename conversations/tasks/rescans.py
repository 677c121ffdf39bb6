from celery import shared_task

from conversations.models import Rescan
from conversations.services import rescans
from conversations.services.nudges import nudge
from conversations.tasks.sweep import on_sweep

SLICE_SECONDS = 2


@shared_task(name="rescan")
def rescan(rescan_id: int) -> None:
    if rescans.work(rescan_id, seconds=SLICE_SECONDS):
        nudge("rescan", rescan_id)


@on_sweep
def sweep_rescans() -> None:
    for rescan_id in Rescan.objects.filter(state__in=Rescan.BUSY).values_list("pk", flat=True):
        nudge("rescan", rescan_id)
