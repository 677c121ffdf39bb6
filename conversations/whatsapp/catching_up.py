"""Adding the user turns that the webhook missed, from Twilio's log. The bot's own chunks are never read back."""

import logging
from itertools import islice

from conversations.models import Inbound, Role, Source, Thread
from conversations.queries.fingerprints import erased_external_ids
from conversations.services.backfill import Missed, backfill
from conversations.whatsapp import client
from conversations.whatsapp.receiving import text_of

MOST_PAGES = 20

logger = logging.getLogger(__name__)


def catch_up(inbound: Inbound) -> None:
    """Go back through the log until a page ends in a known message. A log that is down does not stop the answer."""
    thread = inbound.thread
    log = client.received(thread.bot, sender=thread.key, to=inbound.to)
    turns: list[Missed] = []
    any_missed = False
    try:
        for _ in range(MOST_PAGES):
            page = list(islice(log, client.PAGE_SIZE))
            turns += (Missed(Role.USER, text_of(entry.body, entry.media), entry.sid, entry.at) for entry in page)
            unknown = _unknown(thread, {entry.sid for entry in page})
            any_missed |= bool(unknown)
            if not page or page[-1].sid not in unknown:
                break
    except client.LogUnavailable as error:
        logger.warning("Twilio's log could not be read for thread %d (%s).", thread.pk, error)
    if any_missed:
        # The known turns go along, to show where the missed ones belong.
        backfill(thread.bot, thread.key, turns[::-1], source=Source.WHATSAPP)


def _unknown(thread: Thread, sids: set[str]) -> set[str]:
    stored = thread.messages.exclude(external_id="").filter(external_id__in=sids).values_list("external_id", flat=True)
    return sids - set(stored) - erased_external_ids(thread, sids)
