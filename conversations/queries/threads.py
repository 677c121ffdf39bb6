"""The list of threads. A search reads a bounded slice at a time, and says where to carry on."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime
from itertools import accumulate
from typing import Any, NamedTuple

from django.db.models import Case, OuterRef, Q, QuerySet, Subquery, When
from django.db.models.functions import Left

from conversations.models import Bot, Message, Role, Thread
from conversations.queries.cursors import Cursor
from conversations.queries.search import Excerpt, Phrase
from conversations.queries.visible import visible_threads

PAGE = 25
SLICE_THREADS = 3000
SLICE_TURNS = 5000
OPENING_CHARS = 80


@dataclass(frozen=True)
class Filters:
    phrase: Phrase
    bot: Bot | None = None
    tripped: bool = False
    names_only: bool = False

    @property
    def order(self) -> str:
        return "last_tripped_at" if self.tripped else "last_message_at"


@dataclass(frozen=True)
class Row:
    thread: Thread
    latest_text: str
    # The newest turn that holds the phrase.
    turn_id: int | None
    excerpt: Excerpt | None


@dataclass(frozen=True)
class Slice:
    rows: list[Row]
    next: Cursor | None


class _Candidate(NamedTuple):
    id: int
    at: datetime
    key: str
    title: str
    turns: int


def thread_slice(filters: Filters, after: Cursor | None = None, *, limit: int = PAGE) -> Slice:
    """Up to `limit` threads, newest first. A search may find fewer and still have more to read."""
    size = SLICE_THREADS if filters.phrase else limit
    columns = ("pk", filters.order, "key", "title", "message_count")
    fetched = list(map(_Candidate._make, _threads(filters, after).values_list(*columns)[: size + 1]))
    read, resume_at = fetched[:size], None
    turn_ids: dict[int, int] = {}
    if read and filters.phrase and not filters.names_only:
        totals = accumulate(thread.turns for thread in read)
        read = read[: sum(total <= SLICE_TURNS for total in totals) or 1]
        turn_ids, resume_at = _search_turns(read, filters.phrase, after)
    found = [
        thread
        for thread in read
        if not filters.phrase or thread.id in turn_ids or filters.phrase.is_in(thread.key, thread.title)
    ]
    rows = _rows([thread.id for thread in found[:limit]], turn_ids, filters.phrase)
    if len(found) > limit:
        return Slice(rows, Cursor(found[limit - 1].at, found[limit - 1].id))
    if resume_at is not None and not found:
        return Slice(rows, Cursor(read[0].at, read[0].id, resume_at))
    return Slice(rows, Cursor(read[-1].at, read[-1].id) if len(fetched) > len(read) else None)


def with_opening(threads: QuerySet[Thread]) -> QuerySet[Any]:
    """A key that Guardian made up tells the owner nothing, so such a thread goes by its first question.

    That is read each time and not stored as a title, so that it follows curation and retention.
    """
    questions = Message.objects.filter(thread=OuterRef("pk"), role=Role.USER).order_by("position")
    first = questions.values(start=Left("content", OPENING_CHARS + 1))[:1]
    return threads.annotate(opening=Case(When(named=False, title="", then=Subquery(first))))


def _threads(filters: Filters, after: Cursor | None) -> QuerySet[Thread]:
    threads = visible_threads().order_by(f"-{filters.order}", "-pk")
    if filters.tripped:
        threads = threads.filter(last_tripped_at__isnull=False)
    if filters.bot:
        threads = threads.filter(bot=filters.bot)
    if after is None:
        return threads
    ties = Q(pk__lt=after.id) if after.position is None else Q(pk__lte=after.id)
    return threads.filter(Q(**{f"{filters.order}__lt": after.at}) | ties, **{f"{filters.order}__lte": after.at})


def _search_turns(
    threads: Sequence[_Candidate], phrase: Phrase, after: Cursor | None
) -> tuple[dict[int, int], int | None]:
    """Each thread's newest matching turn, and where to resume if one thread is longer than a slice."""
    turns = Message.objects.filter(thread__in=[thread.id for thread in threads]).order_by("-thread_id", "-position")
    is_too_long = threads[0].turns > SLICE_TURNS
    if is_too_long and after and after.position is not None and after.id == threads[0].id:
        turns = turns.filter(position__lt=after.position)
    columns = turns.values_list("thread", "pk", "content", "raw", "position")
    rows = list(columns[:SLICE_TURNS] if is_too_long else columns)
    found: dict[int, int] = {}
    for thread_id, turn_id, content, raw, _ in rows:
        if thread_id not in found and phrase.is_in(content, raw):
            found[thread_id] = turn_id
    return found, rows[-1][-1] if is_too_long and len(rows) == SLICE_TURNS else None


def _rows(thread_ids: list[int], turn_ids: dict[int, int], phrase: Phrase) -> list[Row]:
    spoken = Message.objects.filter(thread=OuterRef("pk"), role__in=[Role.USER, Role.ASSISTANT]).exclude(content="")
    latest = spoken.order_by("-position").values(start=Left("content", 200))[:1]
    named = with_opening(Thread.objects.prefetch_related("bot"))
    threads = named.annotate(latest_text=Subquery(latest)).in_bulk(thread_ids)
    matches = Message.objects.filter(pk__in=[turn_ids[id] for id in thread_ids if id in turn_ids])
    excerpts = {
        id: phrase.excerpt(content, raw) for id, content, raw in matches.values_list("thread", "content", "raw")
    }
    return [
        Row(threads[id], threads[id].latest_text or "", turn_ids.get(id), excerpts.get(id))
        for id in thread_ids
        if id in threads
    ]
