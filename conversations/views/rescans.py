"""Starting a rescan, reading its preview, and applying or undoing it."""

from django.contrib import messages
from django.db.models import Prefetch
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import path

from conversations.models import Bot, Rescan, RescanChange, Thread
from conversations.queries.threads import with_opening
from conversations.queries.visible import visible_threads
from conversations.services import rescans
from conversations.views.parameters import actor_of, number_in
from guardian.refusals import Refusal

PAGE = 25
# A thread's rescan is usually over within this, and so never waits for a worker.
HEAD_START_SECONDS = 0.2


def rescan_list(request: HttpRequest) -> HttpResponse:
    if request.method == "POST":
        return _start(request)
    recent = Rescan.objects.select_related("bot", "thread").order_by("-pk")
    if older_than := number_in(request.GET, "older"):
        recent = recent.filter(pk__lt=older_than)
    rows = list(recent[: PAGE + 1])
    context = {
        "rescans": rows[:PAGE],
        "older": f"?older={rows[PAGE - 1].pk}" if len(rows) > PAGE else "",
        "bots": Bot.objects.only("name"),
    }
    return render(request, "rescans/list.html", context)


def rescan_page(request: HttpRequest, rescan_id: int) -> HttpResponse:
    rescan = get_object_or_404(Rescan.objects.select_related("bot", "thread"), pk=rescan_id)
    if request.method == "POST":
        return _act(request, rescan)
    kind = request.GET.get("kind", "")
    changes = rescan.changes.filter(pk__gt=number_in(request.GET, "after") or 0).order_by("pk")
    if kind in RescanChange.Kind.values:
        changes = changes.filter(kind=kind)
    threads = Prefetch("message__thread", with_opening(Thread.objects.all()))
    rows = [] if rescan.is_busy else list(changes.select_related("message").prefetch_related(threads)[: PAGE + 1])
    context = {
        "rescan": rescan,
        "kind": kind,
        "kinds": [(value, label, rescan.counts.get(value, 0)) for value, label in RescanChange.Kind.choices],
        "changes": rows[:PAGE],
        "next_after": rows[PAGE - 1].pk if len(rows) > PAGE else None,
    }
    return render(request, "rescans/rescan.html", context)


def _start(request: HttpRequest) -> HttpResponse:
    if "thread" in request.POST:
        thread = get_object_or_404(visible_threads(), pk=number_in(request.POST, "thread"))
        rescan = rescans.start(thread.bot, thread, actor=actor_of(request))
    else:
        rescan = rescans.start(get_object_or_404(Bot, pk=number_in(request.POST, "bot")), actor=actor_of(request))
    rescans.work(rescan.pk, seconds=HEAD_START_SECONDS)
    return redirect(rescan)


def _act(request: HttpRequest, rescan: Rescan) -> HttpResponse:
    try:
        match request.POST.get("action"):
            case "apply":
                rescans.apply(rescan, actor=actor_of(request))
            case "undo":
                rescans.undo(rescan, actor=actor_of(request))
            case "discard":
                rescans.discard(rescan)
                return redirect(rescan.thread or "rescans")
    except Refusal as refusal:
        messages.warning(request, refusal.message)
    rescans.work(rescan.pk, seconds=HEAD_START_SECONDS)
    return redirect(rescan)


urlpatterns = [
    path("threads/rescans/", rescan_list, name="rescans"),
    path("threads/rescans/<int:rescan_id>/", rescan_page, name="rescan"),
]
