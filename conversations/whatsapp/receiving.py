"""Storing what a user sent. This is all that happens while Twilio waits."""

from collections.abc import Mapping
from datetime import datetime, timedelta

from django.db import transaction
from django.db.models import QuerySet
from django.utils import timezone

from conversations.models import Alert, Bot, Inbound, Message, Source, Thread
from conversations.services.alerts import record_alert
from conversations.services.nudges import nudge
from conversations.services.threads import open_thread
from conversations.services.turns import add_turn

# Long enough for another bot to work off the chunks that it has yet to answer.
COOL_OFF = timedelta(minutes=5)
# WhatsApp delivers an album as one message for each file. A file waits this long for the next.
ALBUM_GAP = timedelta(seconds=2)
MEDIA = {"image": "an image", "audio": "a voice message", "video": "a video"}


def text_of(body: str, media: int, media_type: str = "") -> str:
    """Guardian does not fetch media, but tells the model that there was some."""
    if not media:
        return body if body.strip() else "[Sent a message without text]"
    what = MEDIA.get(media_type.partition("/")[0], "a file") if media == 1 else f"{media} files"
    return f"[Sent {what}] {body}".rstrip()


@transaction.atomic
def receive(bot: Bot, form: Mapping[str, str], origin: str) -> None:
    """Store a message once, however often it comes, and queue its answer."""
    thread = open_thread(bot, form["From"], Source.WHATSAPP)
    turn = add_turn(bot, thread.key, _text_in(form), source=Source.WHATSAPP, external_id=form["MessageSid"])
    turn.thread = thread
    now = timezone.now()
    # Webhooks do come, so the turns that were found in the log need not wait for theirs any longer.
    _waiting(thread, beyond=now + ALBUM_GAP).update(due_at=now)
    # The turn may be older than this request, if a backfill stored it. It has an answer coming only if it has this row.
    if not Inbound.objects.filter(turn=turn).exists():
        is_file = bool(_files_in(form))
        due_at = now + ALBUM_GAP if is_file else now
        inbound = Inbound(thread=thread, turn=turn, to=form["To"], origin=origin, received_at=now, due_at=due_at)
        queue(inbound, is_file=is_file)
    nudge("answer_whatsapp", thread.pk)


def queue(inbound: Inbound, *, is_file: bool) -> None:
    """Save a new message's row, with no answer due if it is past the rate limit. The thread must be locked."""
    if is_file:
        _waiting(inbound.thread, beyond=inbound.received_at).update(outcome=Inbound.Outcome.JOINED, due_at=None)
    inbound.limited_until = _limited_until(inbound.turn, inbound.received_at)
    if inbound.limited_until:
        inbound.outcome, inbound.due_at = Inbound.Outcome.LIMITED, None
    inbound.save()


def _waiting(thread: Thread, *, beyond: datetime) -> QuerySet[Inbound]:
    return thread.inbounds.filter(outcome="", tries=0, due_at__gt=beyond)


def _files_in(form: Mapping[str, str]) -> int:
    count = form.get("NumMedia", "")
    return int(count) if count.isdecimal() else 0


def _text_in(form: Mapping[str, str]) -> str:
    body = form.get("Body", "")
    if form.get("Latitude"):
        place = [form.get(name, "") for name in ("Label", "Address", "Latitude", "Longitude")]
        body = f"[Shared a location: {', '.join(filter(None, place))}] {body}".rstrip()
    return text_of(body, _files_in(form), form.get("MediaContentType0", ""))


def _limited_until(turn: Message, now: datetime) -> datetime | None:
    """Two bots that answer each other only stop when one of them stays silent for a while."""
    bot, inbounds = turn.thread.bot, turn.thread.inbounds
    last = inbounds.order_by("received_at").last()
    if last and last.limited_until and last.limited_until > now:
        return last.limited_until
    limits = (
        (bot.whatsapp_per_minute, "a minute", timedelta(minutes=1)),
        (bot.whatsapp_per_hour, "an hour", timedelta(hours=1)),
    )
    to_answer = inbounds.exclude(outcome__in=(Inbound.Outcome.LIMITED, Inbound.Outcome.JOINED))
    for limit, period, span in limits:
        if to_answer.filter(received_at__gt=now - span).count() >= limit:
            summary = (
                f"More than {limit:,} messages came in {period}, which may be another bot answering this one. "
                "They are stored, but none is answered for the next five minutes."
            )
            record_alert(Alert.Kind.CHATTER, message=turn, summary=summary)
            return now + COOL_OFF
    return None
