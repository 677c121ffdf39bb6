from datetime import datetime
from decimal import Decimal
from typing import Any

from django.http import HttpRequest
from django.utils import timezone
from ninja import Field, Router, Schema

from conversations.models import Run
from conversations.queries.steps import Step, add_replies, steps_of
from guardian.refusals import Refusal
from guardian.runs import Stop
from guardian.text import storable

router = Router(tags=["runs"])


class StepOut(Schema):
    step: int
    started_at: datetime
    seconds: float
    model: str
    input_tokens: int
    output_tokens: int
    tokens: int = Field(description="The run's total so far, this step included.")
    estimated: bool
    cost: float | None
    message_id: int | None
    reply: str | None
    tool_calls: list[Any] | None
    error: str


class RunOut(Schema):
    key: str
    stopped_by: Stop | None = Field(description="Null while the run may go on.")
    would_stop_by: Stop | None = Field(description="In observe mode, the limit that would have stopped it.")
    steps: list[StepOut]
    tokens: int
    estimated: bool = Field(description="The provider gave no counts for some call.")
    cost: float | None = Field(description="US dollars. Null if the price of any call is unknown.")


@router.get("/runs/{path:key}", response=RunOut, summary="Read a run")
def read_run(request: HttpRequest, key: str) -> RunOut:
    """The calls that carried this `X-Guardian-Run` key, and why the run stopped."""
    bot = request.auth  # type: ignore[attr-defined]
    run = Run.objects.filter(bot=bot, key=storable(key)).first()
    if run is None:
        raise Refusal(404, "not_found", "This bot has no run with that key.")
    steps = steps_of(run)
    add_replies(steps)
    return RunOut(
        key=key,
        stopped_by=_stopped_by(run),
        would_stop_by=Stop(run.stopped_by) if run.observed else None,
        steps=[_step(step) for step in steps],
        tokens=run.tokens,
        estimated=run.estimated,
        cost=_number(run.cost),
    )


def _stopped_by(run: Run) -> Stop | None:
    if run.halted:
        return Stop(run.stopped_by)
    # Another call may follow any answer, so an answer ends the run only once its time is up.
    if run.answered and not run.bot.observing and run.seconds_at(timezone.now()) >= run.bot.run_timeout:
        return Stop.MODEL
    return None


def _step(step: Step) -> StepOut:
    return StepOut(
        step=step.number,
        started_at=step.attempts[0].started_at,
        seconds=step.seconds,
        model=step.last.model,
        input_tokens=step.input_tokens,
        output_tokens=step.output_tokens,
        tokens=step.running_tokens,
        estimated=step.estimated,
        cost=_number(step.cost),
        message_id=step.last.message_id,
        reply=step.reply.content if step.reply else None,
        tool_calls=step.reply.tool_calls if step.reply else None,
        error=step.last.error,
    )


def _number(cost: Decimal | None) -> float | None:
    return None if cost is None else float(cost)
