"""The daily email about all that was not worth an email at once."""

from datetime import datetime, timedelta
from typing import Any

from django.db.models import Count
from django.utils import timezone

from conversations.models import Alert, Bot, Outbox
from conversations.queries.alerts import Excerpt, active_mutes, day_of, unreviewed
from conversations.queries.installation import installation
from conversations.services import leases
from conversations.services.alert_mail import deliver

# After an outage, the digest reaches back no further than this.
LONGEST_PERIOD = timedelta(days=7)


def digest_due(outbox: Outbox) -> bool:
    own = installation()
    now = timezone.localtime(timezone=own.zone)
    today = now.replace(hour=own.digest_hour, minute=0, second=0, microsecond=0, fold=0)
    latest = today if today <= now else today - timedelta(days=1)
    return own.send_digest and outbox.digested_until < latest and not outbox.backing_off


def send_digest() -> None:
    with leases.hold(Outbox.objects.all()) as held:
        outbox = Outbox.load()
        if not held or not digest_due(outbox):
            return
        until = timezone.now()
        context = _contents(max(outbox.digested_until, until - LONGEST_PERIOD), until)
        if not context or deliver("Daily digest", "digest", context, key=f"digest:{outbox.digested_until}"):
            Outbox.change(digested_until=until)


def _contents(since: datetime, until: datetime) -> dict[str, Any] | None:
    """None if there is nothing to say."""
    mutes = list(active_mutes())
    if any(mute.bot_id is None for mute in mutes):
        return None
    muted_bots = [mute.bot_id for mute in mutes if mute.bot_id and not mute.thread_id]
    bots = list(Bot.objects.filter(is_sample=False).exclude(pk__in=muted_bots))
    days = [day for bot in bots if (day := day_of(bot, since, until)).notable]
    unheard = Alert.objects.filter(
        created_at__gte=since, created_at__lt=until, state__in=[Alert.State.FOLDED, Alert.State.MUTED]
    ).exclude(bot__in=muted_bots)
    alerts = [(Alert.Kind(kind).label, count) for kind, count in unheard.values_list("kind").annotate(Count("pk"))]
    if not days and not alerts:
        return None
    replies = [(reply, Excerpt.of(reply)) for reply in unreviewed(bots, since, until)]
    return {"since": since, "days": days, "alerts": alerts, "replies": replies}
