"""What the pages show of replies."""

from collections.abc import Sequence
from dataclasses import dataclass

from django.db import connection
from django.db.models import Prefetch, QuerySet
from django.db.models.functions import Coalesce, Left, Length

from conversations.models import Attempt, Finding, Message, Outcome, Role
from guardian.passages import Layout, lay_out

PREVIEW_CHARS = 240
LONG_COLUMNS = ("content", "raw", "healed", "reasoning", "tool_calls")
MOST_MODELS = 200

# Hops from one model to the next in the index, where DISTINCT would read all of it.
# SQLite uses that partial index only if the condition is spelled as Django spells it.
FLAGGED_MODELS = f"""
    WITH RECURSIVE models (name, place) AS (
        SELECT min(model), 1 FROM {Message._meta.db_table} WHERE flagged = %s AND model > ''
        UNION ALL
        SELECT (SELECT min(model) FROM {Message._meta.db_table} WHERE flagged = %s AND model > name), place + 1
        FROM models WHERE name IS NOT NULL AND place < {MOST_MODELS}
    )
    SELECT name FROM models WHERE name IS NOT NULL
"""


@dataclass(frozen=True)
class Row:
    """A reply in a list."""

    reply: Message
    preview: str
    raw_chars: int

    @property
    def rules(self) -> dict[str, bool]:
        """Each rule that fired, and whether it was enforced. Those that were come first."""
        rules: dict[str, bool] = {}
        for finding in sorted(self.reply.findings.all(), key=lambda found: (not found.enforced, found.start)):
            rules.setdefault(finding.rule, finding.enforced)
        return rules

    @property
    def cut_chars(self) -> int:
        return self.raw_chars - sum(end - start for start, end in kept_spans(self.reply, self.raw_chars))

    @property
    def nothing_kept(self) -> bool:
        return self.reply.tripped and self.cut_chars == self.raw_chars


def kept_spans(reply: Message, raw_chars: int) -> list[list[int]]:
    """The parts of the raw text that Guardian let through, or in observe mode would have."""
    is_rejected = reply.outcome == Outcome.REGENERATED and reply.discarded == Message.Discarded.FAILED
    if is_rejected or reply.outcome == Outcome.FALLBACK:
        return []
    return [[0, raw_chars]] if reply.kept is None else reply.kept


def rows_of(ids: Sequence[int]) -> list[Row]:
    raw = Coalesce("raw", "content")
    replies = (
        _listed(ids)
        .defer(*LONG_COLUMNS)
        .annotate(start=Left("content", PREVIEW_CHARS), raw_start=Left(raw, PREVIEW_CHARS), raw_chars=Length(raw))
    )
    rows = []
    for reply in replies:
        shows_raw = not reply.change and not kept_spans(reply, reply.raw_chars)
        rows.append(Row(reply, reply.raw_start if shows_raw else reply.start, reply.raw_chars))
    return _newest_first(rows)


def whole_rows_of(ids: Sequence[int]) -> list[Row]:
    """Rows with their full text, for an export."""
    return _newest_first([Row(reply, reply.content, len(reply.raw_text)) for reply in _listed(ids)])


def _listed(ids: Sequence[int]) -> QuerySet[Message]:
    findings = Finding.objects.only("message", "rule", "start", "enforced")
    # Bots are few and wide, so they are read once and not joined to each row.
    replies = Message.objects.filter(pk__in=ids).select_related("thread")
    return replies.prefetch_related("bot", Prefetch("findings", findings))


def _newest_first(rows: list[Row]) -> list[Row]:
    return sorted(rows, key=lambda row: (row.reply.sent_at, row.reply.pk), reverse=True)


def any_reply() -> bool:
    return Message.objects.filter(role=Role.ASSISTANT).exists()


def flagged_models() -> list[str]:
    with connection.cursor() as cursor:
        cursor.execute(FLAGGED_MODELS, [True, True])
        return [name for (name,) in cursor.fetchall()]


def layout_of(reply: Message) -> Layout:
    findings = [finding.as_gate_finding() for finding in reply.findings.all()]
    return lay_out(reply.raw_text, kept_spans(reply, len(reply.raw_text)), findings)


def attempts_at(reply: Message) -> list[Attempt]:
    """The attempts of the reply's exchange, in order. An imported reply has none."""
    attempts = Attempt.objects.filter(exchange__attempts__message=reply).select_related("message", "exchange", "run")
    return list(attempts.defer("window", *(f"message__{name}" for name in LONG_COLUMNS)).order_by("number"))


def question_of(reply: Message, attempts: Sequence[Attempt]) -> Message | None:
    """The user's turn that a reply answers."""
    if attempts and attempts[0].exchange.user_turn_id:
        return attempts[0].exchange.user_turn
    earlier = Message.objects.filter(thread=reply.thread_id, position__lt=reply.position, role=Role.USER)
    return earlier.order_by("-position").first()
