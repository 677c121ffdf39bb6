"""Recording alerts and muting them. `alert_mail` sends them."""

from datetime import datetime, timedelta

from django.db import transaction
from django.utils import timezone

from conversations.models import Alert, Bot, Message, Mute, Run, Thread
from conversations.services.nudges import nudge
from guardian.text import storable


def record_alert(
    kind: str,
    *,
    bot: Bot | None = None,
    thread: Thread | None = None,
    message: Message | None = None,
    run: Run | None = None,
    summary: str = "",
    once: str = "",
    began_at: datetime | None = None,
) -> None:
    """Store an alert with one insert. `once` is a key, across all bots and kinds, that makes a repeat a no-op.

    The summary is a sentence or two on what happened. The bot and the thread follow from the other arguments.
    """
    thread = thread or (message.thread if message else None)
    bot = bot or (thread.bot if thread else run.bot if run else None)
    now = timezone.now()
    alert = Alert(
        kind=kind,
        bot=bot,
        thread=thread,
        message=message,
        run=run,
        summary=storable(summary[: Alert.SUMMARY_CHARS]),
        once=once,
        began_at=began_at or now,
        created_at=now,
        state=Alert.State.UNMAILED if bot and bot.is_sample else Alert.State.WAITING,
    )
    Alert.objects.bulk_create([alert], ignore_conflicts=True)
    nudge("send_alerts")


@transaction.atomic
def mute(*, bot: Bot | None = None, thread: Thread | None = None, duration: timedelta | None = None) -> Mute:
    """Stop email about a thread, a bot or everything. This replaces an earlier mute of the same."""
    bot = thread.bot if thread else bot
    Mute.objects.filter(bot=bot, thread=thread).delete()
    return Mute.objects.create(bot=bot, thread=thread, until=timezone.now() + duration if duration else None)
