"""The filtered list of replies, as CSV."""

from collections.abc import AsyncIterator
from datetime import tzinfo

from asgiref.sync import sync_to_async
from django.http import HttpRequest, HttpResponse, HttpResponseBase, StreamingHttpResponse
from django.utils import timezone
from django.views.decorators.http import require_safe

from conversations.queries.cursors import Cursor
from conversations.queries.replies import Row, whole_rows_of
from conversations.queries.reply_search import Filters, find
from conversations.views.reply_filters import ReplyFilterForm
from guardian import spreadsheet

BATCH_ROWS = 200
HEADINGS = (
    *("id", "url", "sent_at", "bot", "thread", "model", "provider", "outcome", "mode", "rules", "review"),
    *("quarantined", "raw_characters", "cut_characters", "text", "raw"),
)


@require_safe
def export(request: HttpRequest) -> HttpResponseBase:
    form = ReplyFilterForm(request.GET)
    if not form.is_valid():
        return HttpResponse(form.problem, status=400, content_type="text/plain")
    return StreamingHttpResponse(
        _stream(form.filters, request.build_absolute_uri("/").rstrip("/"), timezone.get_current_timezone()),
        content_type="text/csv; charset=utf-8",
        headers={
            "Content-Disposition": f'attachment; filename="replies-{timezone.localdate()}.csv"',
            "Cache-Control": "no-store",
        },
    )


async def _stream(filters: Filters, site: str, zone: tzinfo) -> AsyncIterator[str]:
    """Asynchronous, because under ASGI Django reads an ordinary iterator to its end before it sends anything."""

    def batch(after: Cursor | None) -> tuple[str, Cursor | None]:
        found = find(filters, limit=BATCH_ROWS, after=after)
        return spreadsheet.lines(_cells(row, site, zone) for row in whole_rows_of(found.ids)), found.cursor

    yield spreadsheet.BYTE_ORDER_MARK + spreadsheet.lines([HEADINGS])
    cursor = None
    while True:
        lines, cursor = await sync_to_async(batch)(cursor)
        yield lines
        if cursor is None:
            return


def _cells(row: Row, site: str, zone: tzinfo) -> list[str | int]:
    reply = row.reply
    return [
        reply.pk,
        site + reply.get_absolute_url(),
        reply.sent_at.astimezone(zone).isoformat(" ", "seconds"),
        reply.bot.name,
        reply.thread.key,
        reply.model,
        reply.provider,
        reply.outcome,
        "observe" if reply.observed else "guard",
        " ".join(row.rules),
        reply.review,
        "yes" if reply.quarantined else "no",
        row.raw_chars,
        row.cut_chars,
        reply.content,
        reply.raw or "",
    ]
