"""Runs, as the pages and the API show them."""

from dataclasses import dataclass

from django.db.models import OuterRef, Q, QuerySet, Subquery
from django.db.models.functions import Left
from django.utils import timezone

from conversations.models import Attempt, Bot, Role, Run, RunState
from guardian.runs import Stop

PAGE_SIZE = 25
# Counts stop here, and are shown as "or more".
MOST_COUNTED = 1000
TASK_CHARS = 160
STOPS = set(RunState) - {RunState.RUNNING, RunState.MODEL, RunState.IDLE}


@dataclass(frozen=True)
class Page:
    runs: list[Run]
    has_newer: bool
    has_older: bool


@dataclass(frozen=True)
class Gauge:
    """How much of one limit a run has used."""

    used: float
    limit: float
    fired: bool

    @property
    def tone(self) -> str:
        return "bad" if self.fired else "warn" if self.used >= 0.8 * self.limit else ""


def list_runs(*, bot: Bot | None, state: str, before: int | None, after: int | None) -> Page:
    """Newest first. `before` and `after` are ids."""
    runs = _listed(bot, state).filter(Q(pk__lt=before) if before else Q(), Q() if after is None else Q(pk__gt=after))
    # Stopped runs stand in order of id only within each value of `answered`, so the halves are read apart.
    parts = [runs.filter(answered__in=[each]) for each in (False, True)] if state in STOPS else [runs]
    order = "-pk" if after is None else "pk"
    found = [pk for part in parts for pk in part.order_by(order).values_list("pk", flat=True)[: PAGE_SIZE + 1]]
    shown = Run.objects.filter(pk__in=sorted(found, reverse=after is None)[:PAGE_SIZE]).order_by("-pk")
    rows, has_more = list[Run](shown.annotate(task=_task()).prefetch_related("bot")), len(found) > PAGE_SIZE
    return Page(rows, bool(before), has_more) if after is None else Page(rows, has_newer=has_more, has_older=True)


def count_by_state(bot: Bot | None) -> dict[RunState, int]:
    return {state: _listed(bot, state).values("pk")[:MOST_COUNTED].count() for state in RunState}


def gauges(run: Run) -> dict[str, Gauge]:
    ended = run.stopped_at if run.halted else timezone.now() if run.is_live else run.replied_at
    return {
        "steps": Gauge(run.steps, run.max_steps, run.stopped_by == Stop.MAX_STEPS),
        "tokens": Gauge(run.tokens, run.token_budget, run.stopped_by == Stop.TOKEN_BUDGET),
        "seconds": Gauge(run.seconds_at(ended or run.started_at), run.run_timeout, run.stopped_by == Stop.TIMEOUT),
    }


def why_stopped(run: Run) -> str:
    """One sentence on the limit that fired."""
    reasons: dict[str, str] = {
        Stop.MAX_STEPS: f"It reached its limit of {run.max_steps:,} step{'s' * (run.max_steps != 1)}.",
        Stop.TOKEN_BUDGET: f"Too little was left of its budget of {run.token_budget:,} tokens for the next call.",
        Stop.TIMEOUT: f"It reached its time limit of {run.run_timeout:,.10g} second{'s' * (run.run_timeout != 1)}.",
        Stop.STUCK: f"The same tool calls got the same results {run.stuck_after} times in a row.",
        Stop.OWNER: "The owner stopped it by hand.",
        Stop.DAILY_TOKEN_CAP: "The bot reached its daily token cap.",
        Stop.DAILY_SPEND_CAP: "The bot reached its daily spend cap.",
        Stop.ACCOUNT_SPEND_CAP: "The account reached its daily spend cap.",
    }
    return reasons.get(run.stopped_by, "")


def _task() -> Subquery:
    """What the run was asked. It is read from the thread, so that it follows curation and erasure."""
    asked = Attempt.objects.filter(run=OuterRef("pk"), exchange__user_turn__role=Role.USER).order_by("pk")
    return Subquery(asked.values(start=Left("exchange__user_turn__content", TASK_CHARS))[:1])


def _listed(bot: Bot | None, state: str) -> QuerySet[Run]:
    listed, live = Run.objects.filter(listed=True), Q(live_until__gt=timezone.now())
    if state == RunState.RUNNING:
        # Few runs are live. Beside any other condition, SQLite would pass over the index that finds them.
        rows = listed.filter(live).values_list("pk", "bot", "stopped_by")
        return Run.objects.filter(pk__in=[pk for pk, of, stop in rows if not stop and (bot is None or of == bot.pk)])
    runs = listed.filter(bot=bot) if bot else listed
    if state in (RunState.MODEL, RunState.IDLE):
        # In this form SQLite walks `run_by_reason` in order. The plain one makes it sort nearly every run.
        return runs.filter(~live, stopped_by="", answered__in=[state == RunState.MODEL])
    return runs.filter(stopped_by=state) if state else runs
