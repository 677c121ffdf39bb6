"""The REST API's view of an agent run."""

from django.http import HttpRequest
from django.utils import timezone
from ninja import Router

from conversations.models import Run
from conversations.queries.steps import Step, add_replies, steps_of
from guardian.refusals import Refusal
from guardian.runs import Stop
from guardian.upstream.completion import Json

from .bodies import checked_key
from .routing import answers, bot_of, on_executor
from .schemas import RunOut

router = Router()


@router.get("/runs/{path:key}", response=answers(RunOut))
@on_executor
def read_run(request: HttpRequest, key: str) -> Json:
    """The calls that carried this `X-Guardian-Run` key, and why the run stopped."""
    run = bot_of(request).runs.filter(key=checked_key(key, "A run's key")).first()
    if run is None:
        raise Refusal(404, "unknown_run", "This bot has no run with this key.")
    steps = steps_of(run)
    add_replies(steps)
    return {
        "key": key,
        "stopped_by": _stopped_by(run),
        "would_stop_by": run.stopped_by if run.observed else None,
        "steps": list(map(_step, steps)),
        "tokens": run.tokens,
        "estimated": run.estimated,
        "cost": run.cost,
    }


def _stopped_by(run: Run) -> Stop | None:
    if run.halted:
        return Stop(run.stopped_by)
    # Another call may follow any answer, so an answer ends the run only once its time is up.
    if run.answered and not run.bot.observing and run.seconds_at(timezone.now()) >= run.bot.run_timeout:
        return Stop.MODEL
    return None


def _step(step: Step) -> Json:
    return {
        "step": step.number,
        "started_at": step.attempts[0].started_at,
        "seconds": step.seconds,
        "model": step.last.model,
        "input_tokens": step.input_tokens,
        "output_tokens": step.output_tokens,
        "tokens": step.running_tokens,
        "estimated": step.estimated,
        "cost": step.cost,
        "message_id": step.last.message_id,
        "reply": step.reply.content if step.reply else None,
        "tool_calls": step.reply.tool_calls if step.reply else None,
        "error": step.last.error,
    }
