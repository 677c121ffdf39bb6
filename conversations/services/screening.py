"""Measuring replies after the send. The rules run outside any transaction, and a short one stores what they found."""

import logging
import time
from collections.abc import Sequence
from typing import NamedTuple

from django.db import transaction
from django.db.models import Exists, OuterRef, QuerySet

from conversations.models import Attempt, Bot, Finding, Message, Screening
from conversations.queries.contexts import earlier_replies
from conversations.queries.installation import thresholds_for
from conversations.services import judging
from conversations.services.bots import refresh_usual_length
from guardian import gate
from guardian.sampling import is_sampled
from guardian.tuning import in_raw_text

logger = logging.getLogger(__name__)

BATCH = 200
BATCH_SECONDS = 0.5
RECENT_ATTEMPTS = 1000
# The usual length is learnt again after about one reply in fifty.
RELEARN_RATE = 0.02
COLUMNS = ("bot", "sent_at", "outcome", "version", "kept", "content", "raw", "healed")


class Result(NamedTuple):
    values: dict[str, float]
    findings: list[gate.Finding]


def due() -> QuerySet[Message]:
    return Message.objects.filter(screening_due=True)


def screen_batch() -> int:
    """Screen some of the replies that wait, live ones first, and return how many this call stored."""
    replies = _with_bots(_next_replies())
    if not replies:
        return 0
    earlier = earlier_replies([reply.pk for reply in replies])
    deadline = time.monotonic() + BATCH_SECONDS
    results = {}
    for reply in replies:
        results[reply] = _measure(reply, earlier.get(reply.pk, ()))
        if time.monotonic() > deadline:
            break
    return _store(results)


def _next_replies() -> list[Message]:
    # Only live replies have an attempt, so the newest attempts lead past any backlog of imported ones.
    recent = Attempt.objects.order_by("-pk").values("message")[:RECENT_ATTEMPTS]
    live = list(due().filter(pk__in=recent).order_by("pk").values_list("pk", flat=True)[:BATCH])
    oldest = list(due().order_by("pk").values_list("pk", flat=True)[:BATCH])
    ids = list(dict.fromkeys(live + oldest))[:BATCH]
    replies = Message.objects.only(*COLUMNS).in_bulk(ids)
    return [replies[id] for id in ids if id in replies]


def _with_bots(replies: Sequence[Message]) -> list[Message]:
    bots = Bot.objects.in_bulk({reply.bot_id for reply in replies})
    relearning = {reply.bot_id for reply in replies if is_sampled(str(reply.pk), RELEARN_RATE)}
    for bot in bots.values():
        if bot.usual_length is None or bot.pk in relearning:
            refresh_usual_length(bot)
    remaining = [reply for reply in replies if reply.bot_id in bots]
    for reply in remaining:
        reply.bot = bots[reply.bot_id]
    return remaining


def _measure(reply: Message, earlier: Sequence[str]) -> Result:
    try:
        result = gate.screen(
            reply.healed_text,
            thresholds=thresholds_for(reply.bot),
            earlier=earlier,
            usual_length=reply.bot.usual_length,
            raw=reply.raw_text,
        )
        return Result(_rounded(result.values), [in_raw_text(found, reply.kept) for found in result.findings])
    except Exception:
        # Left due, this one reply would hold up all that came after it.
        logger.exception("Screening failed on reply %s.", reply.pk)
        return Result({}, [gate.Finding("rule_error", 0, 0, 1, 1, enforced=False)])


@transaction.atomic
def _store(results: dict[Message, Result]) -> int:
    """One commit clears `screening_due` and stores the results, so that no race repeats it and no crash loses it."""
    ids = [reply.pk for reply in results]
    claimed = set(
        due().filter(pk__in=ids).select_for_update(skip_locked=True, no_key=True).values_list("pk", "version")
    )
    # A reply whose text changed meanwhile stays due.
    replies = [reply for reply in results if (reply.pk, reply.version) in claimed]
    rows = Message.objects.filter(pk__in=[reply.pk for reply in replies])
    rows.update(screening_due=False)
    if any(reply.bot.judge_model for reply in replies):
        screened_before = Exists(Screening.objects.filter(message=OuterRef("pk")))
        live = set(rows.filter(~screened_before, attempt__isnull=False).values_list("pk", flat=True))
        judging.sample(reply for reply in replies if reply.pk in live)
    Screening.objects.bulk_create(
        [Screening(message_id=reply.pk, values=results[reply].values) for reply in replies],
        update_conflicts=True,
        unique_fields=["message"],
        update_fields=["values"],
    )
    _report([Finding.of(reply, found) for reply in replies for found in results[reply].findings])
    return len(replies)


def _report(findings: Sequence[Finding]) -> None:
    # The gate records a rule that was enforced at the send, and an import can bring findings with it.
    stored = Finding.objects.filter(message__in={found.message_id for found in findings})
    known = set(stored.values_list("message", "rule"))
    new = Finding.objects.bulk_create(found for found in findings if (found.message_id, found.rule) not in known)
    for flag, style in (("style_flagged", True), ("flagged", False)):
        ids = {found.message_id for found in new if gate.RULES[found.rule].style is style}
        Message.objects.filter(pk__in=ids).update(**{flag: True})


def _rounded(values: dict[str, float]) -> dict[str, float]:
    return {name: int(value) if value == int(value) else round(value, 4) for name, value in values.items()}
