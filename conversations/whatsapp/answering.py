"""Answering a thread's messages, oldest first."""

from datetime import timedelta

from django.db import transaction
from django.db.models import QuerySet
from django.utils import timezone

from conversations.models import Alert, Chunk, Inbound, Source
from conversations.services import leases
from conversations.services.alerts import record_alert
from conversations.services.nudges import nudge
from conversations.services.responding import respond
from conversations.services.threads import lock_thread
from conversations.whatsapp import delivery
from conversations.whatsapp.catching_up import catch_up
from guardian import upstream
from guardian.refusals import Refusal
from guardian.text import storable

# The pause after each failed call to the model. When they run out, the answer has failed.
PAUSES = (timedelta(seconds=2), timedelta(seconds=15))
LONGEST_PAUSE_SECONDS = 60
# A user hears that the bot is unavailable no more often than this, unless it answered in between.
NOTICE_INTERVAL = timedelta(hours=1)


def unfinished() -> QuerySet[Inbound]:
    return Inbound.objects.filter(due_at__isnull=False)


def threads_due() -> set[int]:
    due = unfinished().filter(leases.unclaimed(), due_at__lte=timezone.now())
    return set(due.values_list("thread", flat=True))


def answer_thread(thread_id: int) -> None:
    """Only a thread's oldest unfinished message is ever worked on, so answers keep their order."""
    while oldest := unfinished().filter(thread=thread_id).order_by("id").first():
        row = Inbound.objects.filter(pk=oldest.pk)
        if not _due(row):
            return
        with leases.hold(row) as held:
            if not held:
                return
            # Read afresh for each step: the owner or a report from Twilio may have changed things.
            while inbound := _due(row).select_related("thread__bot", "turn", "reply").first():
                if inbound.outcome:
                    delivery.step(inbound)
                else:
                    _generate(inbound)


@transaction.atomic
def retry(inbound: Inbound) -> bool:
    """The owner asks for a failed answer, or for the chunks that did not go, to be tried again."""
    lock_thread(inbound.thread)
    inbound.refresh_from_db()
    if not inbound.can_retry:
        return False
    if inbound.outcome == Inbound.Outcome.FAILED:
        inbound.chunks.all().delete()
        _change(inbound, outcome="", tries=0, error="")
    else:
        inbound.chunks.filter(status__in=Chunk.UNSENT).update(status=Chunk.Status.PENDING, sid="", error="")
    _change(inbound, due_at=timezone.now())
    nudge("answer_whatsapp", inbound.thread_id)
    return True


def _due(row: QuerySet[Inbound]) -> QuerySet[Inbound]:
    return row.filter(due_at__lte=timezone.now())


def _generate(inbound: Inbound) -> None:
    thread, tries = inbound.thread, inbound.tries
    if thread.bot.paused:
        return _give_up(inbound, "The bot was paused.", quietly=True)
    if inbound.turn.quarantined:
        return _give_up(inbound, "The message was quarantined before it was answered.", quietly=True)
    if inbound.expired:
        return _give_up(inbound, "No worker got to it within the 24 hours that WhatsApp allows for an answer.")
    if tries > len(PAUSES):
        return _give_up(inbound, "The worker broke off each time that it tried to answer.")
    # Counted first, so that a message that crashes the worker cannot hold up its thread for ever.
    if not unfinished().filter(pk=inbound.pk).update(tries=tries + 1):
        # The next file of its album has just taken its place.
        return None
    if not tries:
        catch_up(inbound)
    try:
        decision = upstream.run(respond(thread, source=Source.WHATSAPP, user_turn=inbound.turn))
    except Refusal as refusal:
        return _give_up(inbound, refusal.message)
    except upstream.UpstreamError as error:
        reason = storable(f"The model failed: {error.message}")
        if tries == len(PAUSES) or not (error.status in (408, 409, 429) or error.status >= 500):
            return _give_up(inbound, reason)
        pause = max(PAUSES[tries], timedelta(seconds=min(error.retry_after or 0, LONGEST_PAUSE_SECONDS)))
        return _change(inbound, error=reason, due_at=timezone.now() + pause)
    if not decision.text.strip():
        return _give_up(inbound, "The model's reply had no text.")
    with transaction.atomic():
        lock_thread(thread)
        _change(inbound, outcome=Inbound.Outcome.ANSWERED, reply=decision.message, error="")
        delivery.plan(inbound, decision.message)
    return None


@transaction.atomic
def _give_up(inbound: Inbound, reason: str, *, quietly: bool = False) -> None:
    lock_thread(inbound.thread)
    _change(inbound, outcome=Inbound.Outcome.FAILED, error=reason)
    if quietly:
        return
    record_alert(Alert.Kind.WHATSAPP_FAILED, message=inbound.turn, summary=reason)
    notice = inbound.thread.bot.whatsapp_unavailable_text
    if notice and not inbound.expired and not _was_told(inbound):
        inbound.chunks.create(number=1, text=notice)


def _was_told(inbound: Inbound) -> bool:
    recent = inbound.thread.inbounds.filter(received_at__gt=timezone.now() - NOTICE_INTERVAL, chunks__number=1)
    last = recent.order_by("id").last()
    return last is not None and last.outcome == Inbound.Outcome.FAILED


def _change(inbound: Inbound, **values: object) -> None:
    Inbound.objects.filter(pk=inbound.pk).update(**values)
