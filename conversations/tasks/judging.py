from celery import shared_task

from conversations.models import Judgement
from conversations.services import judging
from guardian.background.lanes import threads

from .sweep import on_sweep

SWEPT_AT_ONCE = 50


# A local model serves few calls at a time, and those that queue there would time out.
@shared_task(name="judge_sampled")
@threads(2)
def judge_sampled(reply_id: int) -> None:
    judging.judge_reply(reply_id)


@shared_task(name="judge_now")
@threads(2)
def judge_now(reply_id: int) -> None:
    """A task of its own, so that the owner never waits behind a queue of samples."""
    judging.judge_reply(reply_id)


@on_sweep
def resume_judging() -> None:
    due = judging.due().only("trigger").order_by("due_at")
    for waiting in (due.filter, due.exclude):
        for judgement in waiting(trigger=Judgement.Trigger.REQUESTED)[:SWEPT_AT_ONCE]:
            judging.nudge_judge(judgement)
