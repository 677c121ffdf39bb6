from collections.abc import Mapping
from datetime import timedelta

from django import template
from django.utils import timezone

from conversations.models import Alert, Outbox
from conversations.queries.alerts import newest_alerts
from conversations.services import mail

register = template.Library()

RECENT = timedelta(days=7)
RECENT_COUNT = 4


@register.simple_tag
def mail_trouble() -> Mapping[str, object] | None:
    """Why mail is not going out, or None if it is."""
    if mail.server() is None:
        return {"no_server": True}
    return Outbox.objects.exclude(error="").values("error", "failures").first()


@register.simple_tag
def recent_alerts() -> list[Alert]:
    since = timezone.now() - RECENT
    return [alert for alert in newest_alerts()[:RECENT_COUNT] if alert.created_at > since]


@register.filter
def tone(alert: Alert) -> str:
    return "bad" if alert.kind in (Alert.Kind.FALLBACK, Alert.Kind.SPEND_CAP, Alert.Kind.WHATSAPP_FAILED) else "warn"
