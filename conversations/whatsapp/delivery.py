"""Sending an answer's chunks one by one, and keeping track of each.

Twilio has no idempotency key. So a chunk is marked before it is sent, and one whose result is lost is never resent.
"""

from datetime import timedelta

from django.db import transaction
from django.db.models import F, QuerySet
from django.urls import reverse
from django.utils import timezone

from conversations.models import Alert, Chunk, Inbound, Message, Outcome
from conversations.models.whatsapp import whatsapp_address
from conversations.services.alerts import record_alert
from conversations.services.decisions import Decision
from conversations.services.nudges import nudge
from conversations.services.threads import lock_thread
from conversations.whatsapp import client, markup

Status = Chunk.Status

# Pauses double from one second, so a rate limit is waited out for about eight minutes.
MOST_TRIES = 10


def plan(inbound: Inbound, reply: Message) -> None:
    """Split the reply as it now stands. After curation, it carries on only if what has gone is still its beginning."""
    bot = inbound.thread.bot
    split = markup.bubbles(Decision(reply).text, bot.chunk_chars, bot.max_chunks)
    Inbound.objects.filter(pk=inbound.pk).update(chunks_needed=split.needed)
    waiting, gone = _pending(inbound), list(inbound.chunks.exclude(status=Status.PENDING))
    if [chunk.text for chunk in inbound.chunks.all()] != split.pieces:
        if [(chunk.number, chunk.text) for chunk in gone] != list(enumerate(split.pieces[: len(gone)], start=1)):
            return _withhold(inbound, "The reply was changed while it was being sent.")
        waiting.delete()
        pieces = list(enumerate(split.pieces, start=1))[len(gone) :]
        Chunk.objects.bulk_create(Chunk(inbound=inbound, number=number, text=piece) for number, piece in pieces)
    Inbound.objects.filter(pk=inbound.pk).update(reply_version=reply.version)
    return None


def step(inbound: Inbound) -> None:
    """Send the next chunk, or finish. The caller holds the message's lease."""
    chunk = _claim_next(inbound)
    if chunk is None:
        return
    bot = inbound.thread.bot
    report = client.send(
        bot,
        sender=whatsapp_address(bot.twilio_from) if bot.twilio_from else inbound.to,
        to=inbound.thread.key,
        body=chunk.text,
        callback=inbound.origin + reverse("whatsapp-status", args=[bot.name, chunk.pk, chunk.tries]),
    )
    record(Chunk.objects.filter(pk=chunk.pk, tries=chunk.tries), report)


@transaction.atomic
def record(chunks: QuerySet[Chunk], report: client.Report) -> None:
    """Take in news of one try at a chunk. News that is late, or comes twice, changes nothing."""
    chunk = chunks.select_related("inbound__thread__bot").first()
    if chunk is None:
        return
    inbound = chunk.inbound
    lock_thread(inbound.thread)
    if report.status == Status.PENDING and chunk.tries >= MOST_TRIES:
        report = client.Report(Status.FAILED, error=f"{report.error} Guardian gave up after {chunk.tries} tries.")
    # Being turned away for now ranks with failing: it cannot undo a delivery.
    rank = Status.FAILED if report.status == Status.PENDING else report.status
    behind = chunks.filter(status__gte=Status.SENDING, status__lt=rank)
    if not behind.update(status=report.status, sid=report.sid, error=report.error):
        return
    if report.status == Status.PENDING:
        Inbound.objects.filter(pk=inbound.pk).update(due_at=timezone.now() + timedelta(seconds=2 ** (chunk.tries - 1)))
    elif report.status == Status.FAILED:
        _withhold(inbound, "An earlier chunk failed.")
        _alert(inbound, report.error)


@transaction.atomic
def _claim_next(inbound: Inbound) -> Chunk | None:
    lock_thread(inbound.thread)
    # With the lease in hand, a chunk that is still being sent was a dead worker's.
    inbound.chunks.filter(status=Status.SENDING).update(
        status=Status.UNKNOWN, error="The worker stopped while sending it."
    )
    if inbound.reply and inbound.reply.quarantined:
        _withhold(inbound, "The reply was quarantined.")
    elif inbound.thread.bot.paused:
        _withhold(inbound, "The bot was paused.")
    elif not inbound.thread.bot.on_whatsapp:
        _withhold(inbound, "The bot has no Twilio credentials.")
    elif inbound.reply and inbound.reply.version != inbound.reply_version:
        plan(inbound, inbound.reply)
    chunk = _pending(inbound).first()
    if chunk is None:
        _finish(inbound)
        return None
    _pending(inbound).filter(pk=chunk.pk).update(status=Status.SENDING, tries=F("tries") + 1, error="")
    chunk.tries += 1
    return chunk


def _finish(inbound: Inbound) -> None:
    row, reply = Inbound.objects.filter(pk=inbound.pk), inbound.reply
    row.update(due_at=None)
    went = inbound.chunks.exclude(status__in=Chunk.UNSENT)
    if reply and reply.outcome != Outcome.FALLBACK and not inbound.screening_asked and went.exists():
        row.update(screening_asked=True)
        Message.objects.filter(pk=reply.pk).update(screening_due=True)
        nudge("screen_replies")
    if unknown := went.filter(status=Status.UNKNOWN).first():
        _alert(inbound, f"{unknown.error} The reply may not have arrived whole.")


def _alert(inbound: Inbound, summary: str) -> None:
    if inbound.reply:
        record_alert(Alert.Kind.WHATSAPP_FAILED, message=inbound.reply, summary=summary, once=f"delivery:{inbound.pk}")


def _pending(inbound: Inbound) -> QuerySet[Chunk]:
    return inbound.chunks.filter(status=Status.PENDING)


def _withhold(inbound: Inbound, reason: str) -> None:
    _pending(inbound).update(status=Status.WITHHELD, error=reason)
