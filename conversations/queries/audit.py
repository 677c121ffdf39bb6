"""A thread's audit trail, one line for each step."""

from dataclasses import dataclass
from uuid import UUID

from django.db.models import Count, Min, Q

from conversations.models import Curation, Thread

PAGE = 20


@dataclass(frozen=True)
class AuditStep:
    first: Curation
    turns: int
    # The turns on which it has not been undone.
    standing: int

    @property
    def can_undo(self) -> bool:
        return self.standing > 0 and self.first.action != Curation.Action.UNDO


@dataclass(frozen=True)
class Audit:
    steps: list[AuditStep]
    # What to pass as `older_than` for the next page.
    older: int | None


def audit_of(thread: Thread, *, older_than: int | None = None) -> Audit:
    steps = _steps(thread, Q(), Q(first__lt=older_than) if older_than else Q())
    return Audit(steps[:PAGE], steps[PAGE - 1].first.pk if len(steps) > PAGE else None)


def audit_step(thread: Thread, step_id: UUID) -> AuditStep | None:
    return next(iter(_steps(thread, Q(step=step_id), Q())), None)


def _steps(thread: Thread, of_entries: Q, of_steps: Q) -> list[AuditStep]:
    grouped = (
        thread.curations.filter(of_entries)
        .values("step")
        .annotate(first=Min("pk"), turns=Count("pk"), standing=Count("pk", filter=Q(undone=False)))
    )
    rows = list(grouped.filter(of_steps).order_by("-first")[: PAGE + 1])
    entries = Curation.objects.select_related("message").in_bulk([row["first"] for row in rows])
    return [AuditStep(entries[row["first"]], row["turns"], row["standing"]) for row in rows if row["first"] in entries]
