"""Which run a call belongs to, and stopping one."""

from collections.abc import Iterator, Sequence
from datetime import datetime, timedelta

from django.utils import timezone

from conversations.models import Alert, Attempt, Bot, Run, Thread
from conversations.queries.rows import one
from conversations.queries.runs import why_stopped
from conversations.services.alerts import record_alert
from guardian.fingerprints import digest
from guardian.runs import Stop
from guardian.runs.history import (
    Turn,
    count_results,
    is_opening,
    outline,
    previous_request,
    split_at_prompt,
    tool_rounds,
)
from guardian.runs.limits import LONGEST_CYCLE
from guardian.text import storable

# No person reads a reply and types the same turn again this fast.
SCRIPTED_WITHIN = timedelta(seconds=2)


def find_run(attempt: Attempt, key: str, messages: Sequence[Turn], now: datetime) -> Run:
    """The attempt's run, locked and brought up to date with the request. A new run without a key is unsaved."""
    thread, bot = attempt.thread, attempt.thread.bot
    runs = Run.objects.select_for_update(no_key=True)
    if attempt.number > 1 and (run := runs.filter(attempts__exchange=attempt.exchange).first()):
        return run
    text, since = split_at_prompt(messages)
    prompt, results = digest(bot.digest_key, text), count_results(since)

    def carries_on(run: Run) -> bool:
        if run.prompt_digest != prompt:
            return False
        # A script does not get out of a stop by waiting.
        if results or (run.halted and run.scripted):
            return True
        # Many people open with the same words, so the same opening again is no sign of a loop.
        if not thread.named and is_opening(messages) and run.request_digest == request_digest(thread, messages):
            return False
        return run.replied_at is not None and now - run.replied_at <= SCRIPTED_WITHIN

    if key:
        key = storable(key[: Run.KEY_CHARS])
        run = one(Run, locked=True, bot_id=bot.pk, key=key) or runs.get_or_create(bot=bot, key=key)[0]
        if not run.steps:
            run.started_at = now
    elif run := next(filter(carries_on, filter(None, _candidates(thread, messages))), None):
        run.scripted |= not results and run.results_due
    else:
        # A loop that Guardian meets midway is as far along as its history shows.
        run = Run(bot=bot, thread=thread, steps=results, trail=_digests(bot, tool_rounds(since, _trail_length(bot))))
    _extend_trail(run, bot, messages, prompt)
    return run


def _extend_trail(run: Run, bot: Bot, messages: Sequence[Turn], prompt: int) -> None:
    """Each reply adds its tool calls once, however often the next request is retried. A new question starts afresh."""
    if run.prompt_digest not in (None, prompt) and not tool_rounds(messages, 1):
        run.trail = []
    if run.results_due:
        run.trail = [*run.trail, *_digests(bot, tool_rounds(messages, 1))][-_trail_length(bot) :]
    run.prompt_digest, run.results_due = prompt, False


def request_digest(thread: Thread, messages: Sequence[Turn]) -> int:
    return digest(thread.bot.digest_key, str(thread.user_digest), outline(messages))


def note_stop(run: Run, stop: Stop, *, observed: bool = False) -> None:
    run.stopped_by, run.stopped_at, run.stopped_after = stop.value, timezone.now(), run.steps
    run.observed, run.listed = observed, True
    run.save()
    if stop != Stop.OWNER and not observed:
        record_alert(
            Alert.Kind.RUN_STOPPED, bot=run.bot, run=run, summary=why_stopped(run), once=f"run_stopped:{run.pk}"
        )


def _candidates(thread: Thread, messages: Sequence[Turn]) -> Iterator[Run | None]:
    # History that fits several threads, as a restarted agent's does, starts a new thread with every request.
    # Its run is known by the request before, or by this same one if it is sent again.
    may_have_moved = not thread.named and (before := previous_request(messages))
    if may_have_moved:
        yield one(Run, locked=True, request_digest=request_digest(thread, before))
    if own := one(Run, locked=True, thread_id=thread.pk):
        yield own
    elif may_have_moved:
        yield one(Run, locked=True, request_digest=request_digest(thread, messages))


def _trail_length(bot: Bot) -> int:
    return LONGEST_CYCLE * (bot.stuck_after or 1)


def _digests(bot: Bot, rounds: list[str]) -> list[int]:
    return [digest(bot.digest_key, tool_round) for tool_round in rounds]
