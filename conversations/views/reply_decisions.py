"""The owner's decisions on one reply or a selection: review, quarantine, release, and undo."""

from dataclasses import dataclass
from typing import Any
from uuid import UUID

from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.template.defaultfilters import pluralize
from django.urls import reverse
from django.views.decorators.http import require_POST

from conversations.models import Curation, Review
from conversations.queries.replies import rows_of
from conversations.services import curation
from conversations.services.changes import Step
from conversations.services.reviews import review
from conversations.views.parameters import actor_of, selection_in, uuid_in
from conversations.views.reply_filters import ReplyFilterForm
from guardian.refusals import Refusal

REVIEWS = {"right_call": "marked as a right call", "false_alarm": "marked as a false alarm", "reopen": "left to review"}
CURATIONS = {"quarantine": "quarantined", "restore": "restored", "release": "released in full"}


@dataclass(frozen=True)
class Done:
    words: str
    # What undoes it.
    step: UUID | None = None


@require_POST
def decide(request: HttpRequest) -> HttpResponse:
    """A list gets its changed rows back through htmx. A reply's page is loaded again."""
    action, seen = request.POST.get("action", ""), selection_in(request.POST)
    if not seen:
        return HttpResponse("Select at least one reply first.", status=400, content_type="text/plain")
    ids, filters = list(seen), ReplyFilterForm(request.GET)
    from_list, page = "HX-Request" in request.headers, reverse("reply", args=ids[:1])
    try:
        done = _apply(actor_of(request), action, seen, uuid_in(request.POST, "step"))
    except Refusal as refusal:
        if from_list:
            return HttpResponse(refusal.message, status=refusal.status, content_type="text/plain")
        messages.error(request, refusal.message)
        return redirect(f"{page}?{filters.query()}".rstrip("?"))
    if not from_list:
        messages.success(request, done.words)
        return redirect(f"{page}?{filters.query(step=done.step)}".rstrip("?"))

    rows = rows_of(ids)
    context: dict[str, Any] = {"rows": rows, "done": done, "query": filters.query()}
    if action == Review.FALSE_ALARM:
        context["releasable"] = [row.reply for row in rows if row.reply.tripped and not row.reply.change]
    return render(request, "replies/_decided.html", context)


def step_in(request: HttpRequest) -> UUID | None:
    """The step that the owner has just taken on this page, while it can be undone."""
    step = uuid_in(request.GET, "step")
    return step if step and Curation.objects.filter(step=step, undone=False).exists() else None


def _apply(actor: str, action: str, seen: dict[int, int], step: UUID | None) -> Done:
    if action in REVIEWS:
        count = review(list(seen), None if action == "reopen" else Review(action))
        return Done(f"{_replies(count)} {REVIEWS[action]}.")
    if action == "undo":
        if step is None:
            raise Refusal(400, "no_step", "There is nothing to undo.")
        return Done("Undone." + _skipped(curation.undo(step, actor=actor)))
    if action not in CURATIONS:
        raise Refusal(400, "bad_action", "There is no such decision.")
    if len(seen) == 1:
        [(pk, version)], taken = seen.items(), Step(action, actor)
        curation.curate_in(taken, pk, version=version)
    else:
        taken = curation.curate_many(seen, action, actor=actor, versions=seen)
    words = f"{_replies(taken.changed)} {CURATIONS[action]}." if taken.changed else "Nothing was changed."
    return Done(words + _skipped(taken), taken.id if taken.changed else None)


def _replies(count: int) -> str:
    return f"{count} {pluralize(count, 'reply,replies')}"


def _skipped(step: Step) -> str:
    return f" Skipped {_replies(step.skipped)}: a newer change or another answer stands." if step.skipped else ""
