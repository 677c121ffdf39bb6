"""Adding the user turns that the webhook missed, from Twilio's log. The bot's own chunks are never read back."""

import logging
from datetime import timedelta
from itertools import islice

from django.db import transaction
from django.utils import timezone

from conversations.models import Inbound, Role, Source, Thread
from conversations.queries.fingerprints import erased_external_ids
from conversations.services.backfill import Missed, backfill
from conversations.whatsapp import client
from conversations.whatsapp.receiving import queue, text_of

MOST_PAGES = 20
# Most turns that the log has first are only a moment ahead of their webhook. Twilio's time-out is 15 seconds.
WEBHOOK_WAIT = timedelta(seconds=20)

logger = logging.getLogger(__name__)


def catch_up(inbound: Inbound) -> None:
    """Go back through the log until a page ends in a known message. A log that is down does not stop the answer."""
    thread = inbound.thread
    log = client.received(thread.bot, sender=thread.key, to=inbound.to)
    entries: list[client.Logged] = []
    missed: set[str] = set()
    try:
        for _ in range(MOST_PAGES):
            page = list(islice(log, client.PAGE_SIZE))
            entries += page
            missed |= _unknown(thread, {entry.sid for entry in page})
            if not page or page[-1].sid not in missed:
                break
    except client.LogUnavailable as error:
        logger.warning("Twilio's log could not be read for thread %d (%s).", thread.pk, error)
    if missed:
        _add(inbound, entries[::-1])


@transaction.atomic
def _add(inbound: Inbound, entries: list[client.Logged]) -> None:
    thread = inbound.thread
    # The known turns go along, to show where the missed ones belong.
    turns = [Missed(Role.USER, text_of(entry.body, entry.media), entry.sid, entry.at) for entry in entries]
    backfill(thread.bot, thread.key, turns, source=Source.WHATSAPP)
    # The answer to a later message covers a missed one. The user's last words would get none.
    files = {entry.sid: bool(entry.media) for entry in entries}
    newest_heard = thread.messages.filter(inbound__isnull=False).latest("position")
    if newest_heard.external_id in files:
        for turn in thread.messages.filter(position__gt=newest_heard.position, role=Role.USER).order_by("position"):
            if turn.external_id in files:
                due_at = timezone.now() + WEBHOOK_WAIT
                found = Inbound(thread=thread, turn=turn, to=inbound.to, origin=inbound.origin, due_at=due_at)
                queue(found, is_file=files[turn.external_id])


def _unknown(thread: Thread, sids: set[str]) -> set[str]:
    stored = thread.messages.exclude(external_id="").filter(external_id__in=sids).values_list("external_id", flat=True)
    return sids - set(stored) - erased_external_ids(thread, sids)
