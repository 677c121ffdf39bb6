from django import template

from conversations.models import Heartbeat

register = template.Library()


@register.simple_tag
def worker_heartbeat() -> Heartbeat | None:
    return Heartbeat.objects.first()
