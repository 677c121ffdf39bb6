"""A backtest's results, as its page shows them."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import timedelta
from typing import Any

from django.db.models import Case, TextField, When
from django.db.models.functions import Coalesce, Substr
from django.utils import timezone

from conversations.models import Backtest, Message, Role
from conversations.queries.tuning import Scope, bot_of, bots_under
from guardian import gate
from guardian.tuning import Change, Effect, change_between

LEAD_CHARS = 60
EXCERPT_CHARS = 260
TITLES = {
    Change.FLAGGED: "Newly flagged",
    Change.RELEASED: "Released",
    Change.STRICTER: "Handled more strictly",
    Change.MILDER: "Handled more mildly",
}


@dataclass(frozen=True)
class Example:
    reply: Message
    before: Effect
    after: Effect
    explanation: str
    flagged_by_another: bool
    # The raw text around the start of the finding.
    lead: str
    marked: str
    rest: str


@dataclass(frozen=True)
class Group:
    title: str
    count: int
    examples: Sequence[Example]


@dataclass(frozen=True)
class Agreement:
    """Of the reviewed replies that the rule flags under either setting, how many it treats as the owner did."""

    reviewed: int
    before: int
    after: int


def has_recent_replies(scope: Scope, days: int) -> bool:
    since = timezone.now() - timedelta(days=days)
    # In the index's order: asked only whether one exists, PostgreSQL reads the table from its oldest row on.
    times = Message.objects.filter(role=Role.ASSISTANT, sent_at__gte=since).order_by("-sent_at").values("sent_at")
    return any(times.filter(bot=bot).first() for bot in bots_under(bot_of(scope)))


def agreement(backtest: Backtest) -> Agreement:
    counts = Counter(backtest.counts)
    before, after = (
        counts[f"right_call_{when}"] + counts["false_alarm"] - counts[f"false_alarm_{when}"]
        for when in ("before", "after")
    )
    return Agreement(counts["right_call"] + counts["false_alarm"], before, after)


def groups(backtest: Backtest) -> list[Group]:
    examples = _examples(backtest.examples)
    return [
        Group(title, count, [each for each in examples if change_between(each.before, each.after) is change])
        for change, title in TITLES.items()
        if (count := backtest.counts.get(change))
    ]


def _examples(entries: Sequence[dict[str, Any]]) -> list[Example]:
    findings = {entry["reply"]: gate.Finding(*entry["finding"], enforced=False) for entry in entries}  # type: ignore[misc]
    offsets = {id: max(found.start - LEAD_CHARS, 0) for id, found in findings.items()}
    first_char = Case(*(When(pk=id, then=offset + 1) for id, offset in offsets.items() if offset), default=1)
    excerpt = Substr(Coalesce("raw", "content", output_field=TextField()), first_char, EXCERPT_CHARS + 1)
    rows = Message.objects.select_related("bot").only("sent_at", "review", "bot__name").annotate(excerpt=excerpt)
    replies, examples = rows.in_bulk(findings), []
    for entry in entries:
        if reply := replies.get(entry["reply"]):
            found, offset, text = findings[reply.pk], offsets[reply.pk], reply.excerpt[:EXCERPT_CHARS]
            start, end = found.start - offset, found.end - offset
            examples.append(
                Example(
                    reply,
                    Effect(entry["before"]),
                    Effect(entry["after"]),
                    gate.explain(found),
                    entry["flagged_by_another"],
                    lead=("…" if offset else "") + text[:start],
                    marked=text[start:end],
                    rest=text[end:] + ("…" if text != reply.excerpt else ""),
                )
            )
    return examples
