"""An agent's side of a run, played straight against the budget service."""

import json
from datetime import timedelta
from itertools import count

from django.db import transaction
from django.utils import timezone

from conversations.models import Attempt, Exchange, Source
from conversations.services import budgets
from guardian.refusals import Refusal
from guardian.usage import Usage
from tests.chat import GOOD, reply

TASK = {"role": "user", "content": "Find me a flight to Lisbon."}
USUAL = Usage(100, 20)
_call_ids = count()


def tool_call(name="search", **arguments):
    function = {"name": name, "arguments": json.dumps(arguments)}
    return {"id": f"call_{next(_call_ids)}", "type": "function", "function": function}


def tool_round(result="nothing found", name="search", **arguments):
    call = tool_call(name, **arguments)
    return [
        {"role": "assistant", "content": None, "tool_calls": [call]},
        {"role": "tool", "tool_call_id": call["id"], "content": result},
    ]


def begin(thread, messages=(TASK,), *, run="", max_tokens=8192, model="local", retry_of=None, lease=900):
    """Admit an attempt and save it. What it was granted is its `allowance`."""
    attempt = Attempt(
        thread=thread,
        exchange=retry_of.exchange if retry_of else Exchange.objects.create(thread=thread, source=Source.PROXY),
        number=2 if retry_of else 1,
        model=model,
        lease_until=timezone.now() + timedelta(seconds=lease),
    )
    body = {"messages": list(messages)}
    # As the send path does, this commits a refusal's stop and alert before it raises.
    with transaction.atomic():
        try:
            attempt.allowance = budgets.admit(attempt, body=body, max_tokens=max_tokens, run_key=run)
        except Refusal as error:
            refusal = error
        else:
            attempt.save()
            return attempt
    raise refusal


def finish(attempt, usage=USUAL, *, text=GOOD, tool_calls=None, seconds=0.01, **how):
    if text or tool_calls:
        attempt.message = reply(attempt.thread, text, tool_calls=tool_calls)
    attempt.finished_at = timezone.now()
    attempt.started_at = attempt.finished_at - timedelta(seconds=seconds)
    attempt.refusal = budgets.settle(attempt, usage, generated=len(text), **how)
    attempt.save()
    attempt.run.refresh_from_db()
    return attempt


def step(thread, messages=(TASK,), usage=USUAL, *, text=GOOD, tool_calls=None, seconds=0.01, **how):
    return finish(begin(thread, messages, **how), usage, text=text, tool_calls=tool_calls, seconds=seconds)


def tool_loop(thread, results, **how):
    """One step for each result, each calling the same tool. Returns the history to send next."""
    messages = [TASK]
    for result in results:
        called, answered = tool_round(result)
        step(thread, messages, text="", tool_calls=called["tool_calls"], **how)
        messages += [called, answered]
    return messages


def configure(settings_row, **values):
    for name, value in values.items():
        setattr(settings_row, name, value)
    settings_row.save()
