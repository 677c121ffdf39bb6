"""The sample agent's runs: their turns go through the write path, and their figures are made up."""

import json
from datetime import datetime, timedelta
from itertools import count

from conversations.models import Alert, Exchange, Message, Role, Run, Thread
from conversations.queries.runs import why_stopped
from conversations.services.alerts import record_alert
from conversations.services.replies import Draft, store_turn
from guardian.runs import Stop
from guardian.runs.money import nanodollars
from guardian.samples import errands
from guardian.samples.week import SMALL

from .attempts import input_tokens, made_up_attempt


def play_errand(errand: errands.Errand, thread: Thread, now: datetime) -> None:
    at, limits = now - errand.ago, errands.LIMITS
    window = [store_turn(Draft(thread, Role.USER, errand.task, sent_at=at))]
    run = Run.objects.create(
        bot=thread.bot,
        thread=thread,
        listed=True,
        started_at=at,
        max_steps=limits.max_steps,
        run_timeout=limits.timeout,
        stuck_after=limits.stuck_after,
        token_budget=errands.TOKEN_BUDGET,
    )
    trail: list[errands.ToolRound] = []
    for number in count(1):
        stop = limits.reached(steps=run.steps, seconds=run.model_seconds, trail=trail)
        if stop or run.tokens + input_tokens(window) >= run.token_budget:
            run.stopped_by, run.stopped_at, run.stopped_after = stop or Stop.TOKEN_BUDGET, at, run.steps
            record_alert(Alert.Kind.RUN_STOPPED, run=run, summary=f"Sample: {why_stopped(run)}")
            Alert.objects.filter(run=run).update(began_at=at, created_at=at)
            break
        step, began, at = errand.step(number), at, at + timedelta(seconds=errand.seconds_a_step)
        reply = store_turn(_reply(thread, step, f"call_{number}", at))
        _count(run, reply, window, began)
        if isinstance(step, str):
            run.answered = True
            break
        trail.append(step)
        window += [reply, store_turn(Draft(thread, Role.TOOL, step.result, at, tool_call_id=f"call_{number}"))]
    run.replied_at = run.live_until = at
    run.save()


def _reply(thread: Thread, step: errands.ToolRound | str, call_id: str, at: datetime) -> Draft:
    draft = Draft(thread, Role.ASSISTANT, "", at, model=SMALL.model, provider=SMALL.provider)
    if isinstance(step, str):
        draft.text = step
    else:
        function = {"name": step.tool, "arguments": json.dumps(step.arguments)}
        draft.tool_calls = [{"id": call_id, "type": "function", "function": function}]
    return draft


def _count(run: Run, reply: Message, window: list[Message], began: datetime) -> None:
    exchange = Exchange.objects.create(
        thread=reply.thread, source=reply.thread.source, user_turn=window[-1], reply=reply, created_at=began
    )
    attempt = made_up_attempt(exchange, 1, reply, window)
    attempt.run, attempt.started_at = run, began
    attempt.save()
    run.steps += 1
    run.tokens += attempt.tokens
    run.nanodollars += nanodollars(attempt.cost)
    run.model_seconds += (reply.sent_at - began).total_seconds()
