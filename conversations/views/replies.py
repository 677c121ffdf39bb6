"""The list of replies, and one reply's page."""

from typing import Any

from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import path, reverse
from django.views.decorators.http import require_safe

from conversations.models import Bot, Message, Outcome, Role
from conversations.queries import replies
from conversations.queries.cursors import Cursor
from conversations.queries.reply_search import Scope, find
from conversations.views.reply_decisions import decide, step_in
from conversations.views.reply_export import export
from conversations.views.reply_filters import REVIEW_STATES, UNNAMED, ReplyFilterForm
from guardian import gate

PAGE_ROWS = 25


@require_safe
def reply_list(request: HttpRequest) -> HttpResponse:
    form = ReplyFilterForm(request.GET)
    page = _page(form, found=0) if form.is_valid() else {}
    scope = form.cleaned_data.get("show") or Scope.FLAGGED
    context = page | _choices(form, scope) | {"form": form, "scope": scope, "query": form.query()}
    context["has_replies"] = bool(page.get("rows")) or replies.any_reply()
    return render(request, "replies/list.html", context, status=200 if page else 400)


@require_safe
def more_rows(request: HttpRequest, found: int) -> HttpResponse:
    """The next slice of a page that already shows `found` rows."""
    form = ReplyFilterForm(request.GET)
    if not form.is_valid():
        return HttpResponse(form.problem, status=400, content_type="text/plain")
    context = {"form": form, "query": form.query(), "has_replies": True}
    return render(request, "replies/_slice.html", context | _page(form, min(found, PAGE_ROWS - 1)))


@require_safe
def reply_page(request: HttpRequest, pk: int) -> HttpResponse:
    reply = get_object_or_404(Message.objects.select_related("bot", "thread"), pk=pk, thread__erasure=None)
    if reply.role != Role.ASSISTANT:
        return redirect(f"{reply.thread.get_absolute_url()}?turn={pk}")
    attempts = replies.attempts_at(reply)
    context = {
        "reply": reply,
        "layout": replies.layout_of(reply),
        "attempts": attempts,
        "question": replies.question_of(reply, attempts),
        "query": ReplyFilterForm(request.GET).query(),
        "step": step_in(request),
    }
    return render(request, "replies/reply.html", context)


@require_safe
def neighbour(request: HttpRequest, pk: int, newer: bool) -> HttpResponse:
    """Go to the reply beside this one in the list that the owner came from."""
    form = ReplyFilterForm(request.GET)
    here = Cursor(get_object_or_404(Message.objects.only("sent_at"), pk=pk).sent_at, pk)
    place = ""
    if form.is_valid():
        found = find(form.filters, limit=1, after=here, newer=newer)
        if found.ids:
            return redirect(f"{reverse('reply', args=found.ids)}?{form.query()}".rstrip("?"))
        if found.cursor is None:
            messages.info(request, f"That was the {'newest' if newer else 'oldest'} reply in this list.")
        elif not newer:
            place = str(found.cursor)
    return redirect(f"{reverse('replies')}?{form.query(after=place)}".rstrip("?"))


def _page(form: ReplyFilterForm, found: int) -> dict[str, Any]:
    matches = find(form.filters, limit=PAGE_ROWS - found, after=form.cleaned_data["after"])
    found += len(matches.ids)
    return {
        "rows": replies.rows_of(matches.ids),
        "found": found,
        "is_full": found == PAGE_ROWS,
        "cursor": matches.cursor,
        "onward": matches.cursor and form.query(after=str(matches.cursor)),
        "scope": form.filters.scope,
    }


def _choices(form: ReplyFilterForm, scope: str) -> dict[str, Any]:
    rules = [rule for rule in gate.RULES.values() if scope != (Scope.FLAGGED if rule.style else Scope.STYLE)]
    options: dict[tuple[str, str], dict[str, str]] = {
        ("bot", "All bots"): {name: name for name in Bot.objects.values_list("name", flat=True)},
        ("rule", "All rules"): {rule.name: rule.title for rule in rules},
        ("outcome", "All outcomes"): dict(Outcome.choices),
        ("model", "All models"): {name: name for name in replies.flagged_models()} | {UNNAMED: "No model named"},
        ("review", "Any review state"): dict(REVIEW_STATES),
    }
    selects = []
    for (name, any_label), labels in options.items():
        # A link may name a value that is not on offer, and the select must still show it.
        if chosen := form.data.get(name, ""):
            labels.setdefault(chosen, chosen)
        selects.append({"name": name, "chosen": chosen, "labels": {"": any_label} | labels})
    tabs = [(tab, form.query(show="" if tab == Scope.FLAGGED else tab)) for tab in Scope]
    return {
        "selects": selects,
        "tabs": [{"name": tab.value, "label": tab.label, "query": query} for tab, query in tabs],
    }


urlpatterns = [
    path("replies/", reply_list, name="replies"),
    path("replies/more/<int:found>/", more_rows, name="more_replies"),
    path("replies/export.csv", export, name="export_replies"),
    path("replies/decide/", decide, name="decide"),
    path("replies/<int:pk>/", reply_page, name="reply"),
    path("replies/<int:pk>/newer/", neighbour, {"newer": True}, name="newer_reply"),
    path("replies/<int:pk>/older/", neighbour, {"newer": False}, name="older_reply"),
]
