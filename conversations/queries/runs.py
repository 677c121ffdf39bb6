"""Runs, as the pages and the API show them."""

from collections import Counter
from dataclasses import dataclass

from django.db.models import Count, Q, QuerySet
from django.utils import timezone

from conversations.models import Bot, Run, RunState
from guardian.runs import Stop

PAGE_SIZE = 50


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
    runs = _listed(bot).filter(_in_state(state)).select_related("bot", "thread")
    if after is not None:
        found = list(runs.filter(pk__gt=after).order_by("pk")[: PAGE_SIZE + 1])
        return Page(found[:PAGE_SIZE][::-1], has_newer=len(found) > PAGE_SIZE, has_older=True)
    found = list(runs.filter(Q(pk__lt=before) if before else Q()).order_by("-pk")[: PAGE_SIZE + 1])
    return Page(found[:PAGE_SIZE], has_newer=bool(before), has_older=len(found) > PAGE_SIZE)


def count_by_state(bot: Bot | None) -> Counter[str]:
    counts: Counter[str] = Counter()
    for stopped_by, answered, count in _listed(bot).values_list("stopped_by", "answered").annotate(Count("pk")):
        counts[stopped_by or (RunState.MODEL if answered else RunState.IDLE)] += count
    for answered in _listed(bot).filter(_in_state(RunState.RUNNING)).values_list("answered", flat=True):
        counts[RunState.MODEL if answered else RunState.IDLE] -= 1
        counts[RunState.RUNNING] += 1
    return counts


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


def _listed(bot: Bot | None) -> QuerySet[Run]:
    return Run.objects.filter(Q(bot=bot) if bot else Q(), listed=True)


def _in_state(state: str) -> Q:
    if state == RunState.RUNNING:
        return Q(stopped_by="", live_until__gt=timezone.now())
    if state in (RunState.MODEL, RunState.IDLE):
        # In this form SQLite walks `run_by_reason` in order. The plain one makes it sort nearly every run.
        return Q(stopped_by="", answered__in=[state == RunState.MODEL]) & ~Q(live_until__gt=timezone.now())
    return Q(stopped_by=state) if state else Q()
