"""A thread's page. Its address holds all of its state, and each decision answers with the page as it then stands."""

from typing import Any

from django.contrib import messages
from django.http import HttpRequest, HttpResponse, QueryDict
from django.shortcuts import get_object_or_404, redirect, render
from django.template.defaultfilters import pluralize

from conversations.models import Message, Source, Thread
from conversations.queries import transcript
from conversations.queries.audit import audit_of, audit_step
from conversations.queries.poison import trail_of
from conversations.queries.threads import with_opening
from conversations.queries.visible import visible_threads
from conversations.queries.window import window_of
from conversations.services.changes import Step
from conversations.views.parameters import number_in, uuid_in
from conversations.views.thread_decisions import take_step
from guardian.refusals import Refusal

PANELS = ("window", "trail", "audit")


def thread_page(request: HttpRequest, thread_id: int) -> HttpResponse:
    thread = visible_thread(thread_id)
    return _decide(request, thread) if request.method == "POST" else _render(request, thread)


def go_to_trip(request: HttpRequest, thread_id: int) -> HttpResponse:
    thread = visible_thread(thread_id)
    trip = transcript.trip_before(thread, _turn(thread, request.GET, "before"))
    return redirect(thread.get_absolute_url() + (f"?turn={trip.pk}" if trip else ""))


def visible_thread(thread_id: int) -> Thread:
    thread: Thread = get_object_or_404(with_opening(visible_threads().select_related("bot")), pk=thread_id)
    return thread


def _report_skipped(request: HttpRequest, step: Step) -> None:
    if step.skipped:
        turns = f"{step.skipped:,} turn{pluralize(step.skipped)}"
        messages.warning(
            request,
            f"Left {turns} as {pluralize(step.skipped, 'it is,they are')}: a newer change or another answer stands.",
        )


def _render(request: HttpRequest, thread: Thread, *, draft: str | None = None) -> HttpResponse:
    turn = _turn(thread, request.GET, "turn")
    page, window = _page(thread, request.GET, turn), window_of(thread)
    panel = request.GET.get("panel") if request.GET.get("panel") in PANELS else ""
    context: dict[str, Any] = {
        "thread": thread,
        "page": page,
        "current": turn,
        "doing": request.GET.get("do", ""),
        "draft": draft,
        "panel": panel,
        # Links keep the page's first turn, so that the transcript holds still while the owner works on it.
        "here": f"?from={page.turns[0].pk}" if page.turns else "?",
        "at_end": not turn and not page.next_turn and "from" not in request.GET,
        "window": window,
        "window_ids": set(window.ids),
        "client_keeps_history": thread.source == Source.PROXY,
    }
    if panel == "trail" and turn:
        context["trail"] = trail_of(turn)
    if panel == "audit":
        context["audit"] = audit_of(thread, older_than=number_in(request.GET, "older"))
    if step_id := uuid_in(request.GET, "done"):
        context["done"] = audit_step(thread, step_id)
    return render(
        request, "threads/_workspace.html" if "HX-Request" in request.headers else "threads/thread.html", context
    )


def _page(thread: Thread, query: QueryDict, turn: Message | None) -> transcript.Page:
    if "from" in query:
        return transcript.page_from(thread, _turn(thread, query, "from"))
    if turn:
        return transcript.page_around(thread, turn)
    return transcript.page_before(thread, _turn(thread, query, "before"))


def _turn(thread: Thread, values: QueryDict, name: str) -> Message | None:
    turn_id = number_in(values, name)
    return thread.messages.filter(pk=turn_id).first() if turn_id else None


def _decide(request: HttpRequest, thread: Thread) -> HttpResponse:
    query = request.GET.copy()
    query.pop("done", None)
    try:
        step = take_step(request, thread, _turn(thread, request.GET, "turn"))
    except Refusal as refusal:
        messages.warning(request, refusal.message)
        if "text" in request.POST:
            # Whatever went wrong, what the owner typed is not lost.
            return _render(request, thread, draft=request.POST.get("text"))
    else:
        _report_skipped(request, step)
        query.pop("do", None)
        if step.changed:
            query["done"] = str(step.id)
        elif not step.skipped:
            messages.info(request, "There was nothing to change.")
    return redirect(f"{request.path}?{query.urlencode()}")
