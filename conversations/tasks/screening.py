import time

from celery import shared_task

from conversations.models import Backtest
from conversations.services import backtests, screening
from conversations.services.nudges import nudge
from guardian.background.lanes import threads

from .sweep import on_sweep

SLICE_SECONDS = 2


@shared_task(name="screen_replies")
def screen_replies() -> None:
    deadline = time.monotonic() + SLICE_SECONDS
    while screening.screen_batch():
        if time.monotonic() > deadline:
            nudge("screen_replies")
            return


@shared_task(name="run_backtest")
@threads(1)
def run_backtest(backtest_id: int) -> None:
    if backtests.advance(backtest_id):
        nudge("run_backtest", backtest_id)


@on_sweep
def resume_screening() -> None:
    if screening.due().exists():
        nudge("screen_replies")
    for backtest_id in Backtest.objects.filter(finished=False).values_list("pk", flat=True):
        nudge("run_backtest", backtest_id)
