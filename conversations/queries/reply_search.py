"""Finding replies, newest first, in slices of bounded work.

An index on one of the filters yields the candidates in order, and the other filters are tested here. So no choice of
filters can make the database scan or sort a large table, and both databases give the same answer.
"""

from collections.abc import Iterator
from dataclasses import dataclass, field
from datetime import datetime
from typing import Any

from django.db import models
from django.db.models import Q, QuerySet

from conversations.models import Finding, Message, Outcome, Role
from conversations.queries.cursors import Cursor
from conversations.queries.search import Phrase
from conversations.queries.visible import hidden_thread_ids

SLICE_ROWS = 2000
# A page waits for its first slice, so that one is shorter.
FIRST_SLICE_ROWS = 500
SLICE_CHARS = 3_000_000
# Among flagged replies, each of these columns has an index. The more selective come first.
INDEXED = ("outcome", "model", "review", "bot_id")


class Scope(models.TextChoices):
    FLAGGED = "flagged"
    TRIPPED = "tripped"
    STYLE = "style", "Style reports"
    ALL = "all", "All replies"


SCOPE_COLUMNS: dict[str, dict[str, bool]] = {
    Scope.FLAGGED: {"flagged": True},
    Scope.TRIPPED: {"tripped": True},
    Scope.STYLE: {"style_flagged": True},
    Scope.ALL: {},
}


@dataclass(frozen=True)
class Filters:
    scope: str = Scope.FLAGGED
    # Columns of a message, and the values that they must have.
    columns: dict[str, Any] = field(default_factory=dict)
    rule: str = ""
    start: datetime | None = None
    end: datetime | None = None
    query: str = ""


@dataclass(frozen=True)
class Slice:
    ids: list[int]
    # Where to carry on. Null once there is nothing further.
    cursor: Cursor | None


def find(filters: Filters, *, limit: int, after: Cursor | None = None, newer: bool = False) -> Slice:
    """Up to `limit` replies that are older than the cursor, or newer. Fewer with a cursor means: ask again."""
    phrase = Phrase(filters.query)
    ids: list[int] = []
    last, rows, chars = after, 0, 0
    most_rows = SLICE_ROWS if after else FIRST_SLICE_ROWS
    for cursor, passes, texts in _candidates(filters, after, newer, most_rows):
        is_wanted = passes and (not filters.query or phrase.is_in(*texts))
        # One reply can have several findings of a rule, and they come together.
        if is_wanted and ids[-1:] != [cursor.id]:
            if len(ids) == limit:
                return Slice(ids, last)
            ids.append(cursor.id)
        last, rows, chars = cursor, rows + 1, chars + sum(map(len, texts))
        if rows == most_rows or chars > SLICE_CHARS:
            return Slice(ids, last)
    return Slice(ids, None)


def _candidates(
    filters: Filters, after: Cursor | None, newer: bool, most_rows: int
) -> Iterator[tuple[Cursor, bool, list[str]]]:
    rows, prefix = (Finding.objects.filter(rule=filters.rule), "message__") if filters.rule else (_indexed(filters), "")
    columns = {"role": Role.ASSISTANT, **filters.columns, **SCOPE_COLUMNS[filters.scope]}
    wanted = {prefix + name: value for name, value in columns.items()}
    if filters.rule and filters.scope == Scope.TRIPPED:
        # Not a reply that this rule only reported, and another one cut.
        wanted["enforced"] = True
    key = "message_id" if filters.rule else "id"

    if filters.start:
        rows = rows.filter(sent_at__gte=filters.start)
    if filters.end:
        rows = rows.filter(sent_at__lt=filters.end)
    if after:
        beyond = "gt" if newer else "lt"
        rows = rows.filter(
            Q(**{f"sent_at__{beyond}": after.at}) | Q(**{f"{key}__{beyond}": after.id}),
            **{f"sent_at__{beyond}e": after.at},
        )
    rows = rows.order_by("sent_at", key) if newer else rows.order_by("-sent_at", f"-{key}")

    hidden = hidden_thread_ids()
    # An attempt that broke off has the gate's outcome, but nothing came of it.
    sent_only = columns.get("outcome") in (Outcome.CLEAN, Outcome.HEALED)
    texts = (f"{prefix}content", f"{prefix}raw") if filters.query else ()
    values = list(wanted.values())
    read = rows.values_list("sent_at", key, f"{prefix}thread_id", f"{prefix}discarded", *wanted, *texts)[:most_rows]
    for sent_at, pk, thread_id, discarded, *row in read.iterator(chunk_size=100):
        is_left_out = thread_id in hidden or (sent_only and discarded == Message.Discarded.FAILED)
        passes = row[: len(values)] == values and not is_left_out
        yield Cursor(sent_at, pk), passes, [text for text in row[len(values) :] if text]


def _indexed(filters: Filters) -> QuerySet[Any]:
    if filters.scope == Scope.STYLE:
        return Message.objects.filter(style_flagged=True)
    if filters.scope == Scope.ALL:
        bot_id = filters.columns.get("bot_id")
        return Message.objects.filter(bot_id=bot_id) if bot_id else Message.objects.filter(role=Role.ASSISTANT)
    indexed = [(name, filters.columns[name]) for name in INDEXED if name in filters.columns]
    return Message.objects.filter(*indexed[:1], flagged=True)
