"""The list of threads, and what is done to a thread as a whole."""

from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.urls import path
from django.views.decorators.http import require_POST

from conversations.models import Bot
from conversations.queries.cursors import Cursor
from conversations.queries.export import export_thread
from conversations.queries.search import Phrase
from conversations.queries.threads import PAGE, Filters, thread_slice
from conversations.services.erasure import erase_soon
from conversations.services.handover import audit_record
from conversations.views.parameters import number_in
from conversations.views.thread import go_to_trip, thread_page, visible_thread


def thread_list(request: HttpRequest) -> HttpResponse:
    query, bots = request.GET, list(Bot.objects.only("name"))
    filters = Filters(
        Phrase(query.get("q", "")),
        bot=next((bot for bot in bots if bot.name == query.get("bot")), None),
        tripped=query.get("health") == "tripped",
        names_only=query.get("in") == "names",
    )
    # A search carries on by itself until it has filled a page.
    shown = min(number_in(query, "shown") or 0, PAGE - 1)
    after = Cursor.parse(query.get("older", ""))
    found = thread_slice(filters, after, limit=PAGE - shown)
    shown += len(found.rows)
    context = {
        "bots": bots,
        "filters": filters,
        "found": found,
        "older": str(found.next) if found.next else "",
        "shown": shown,
        "is_full": shown == PAGE,
    }
    return render(request, "threads/_rows.html" if "HX-Request" in request.headers else "threads/list.html", context)


def export(request: HttpRequest, thread_id: int) -> HttpResponse:
    thread, raw = visible_thread(thread_id), "raw" in request.GET
    response = HttpResponse(
        audit_record(thread) if raw else export_thread(thread, raw=False), content_type="application/jsonl"
    )
    response["Content-Disposition"] = f'attachment; filename="thread-{thread.pk}{"-raw" if raw else ""}.jsonl"'
    response["Cache-Control"] = "no-store"
    return response


@require_POST
def erase(request: HttpRequest, thread_id: int) -> HttpResponse:
    thread = visible_thread(thread_id)
    if not request.POST.get("confirmed"):
        messages.warning(request, "Nothing was erased. Tick the box to confirm.")
        return redirect(thread)
    is_gone = erase_soon(thread)
    messages.success(request, "The thread is erased." if is_gone else "The thread is being erased in the background.")
    return redirect("threads")


urlpatterns = [
    path("threads/", thread_list, name="threads"),
    path("threads/<int:thread_id>/", thread_page, name="thread"),
    path("threads/<int:thread_id>/trip/", go_to_trip, name="thread-trip"),
    path("threads/<int:thread_id>/export/", export, name="thread-export"),
    path("threads/<int:thread_id>/erase/", erase, name="thread-erase"),
]
