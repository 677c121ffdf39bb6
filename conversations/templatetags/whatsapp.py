from itertools import groupby
from operator import attrgetter
from typing import Any

from django import template
from django.conf import settings
from django.urls import reverse

from conversations.models import Bot, Chunk, Inbound, Message, Role
from conversations.whatsapp.pages import TwilioForm

register = template.Library()

# By default Twilio tries again only once, and only if it could not connect.
RETRY_FRAGMENT = "#rc=3&rp=ct,rt,5xx"
TONES = {
    Chunk.Status.WITHHELD: "warn",
    Chunk.Status.UNKNOWN: "warn",
    Chunk.Status.FAILED: "bad",
    Chunk.Status.DELIVERED: "good",
    Chunk.Status.READ: "good",
}


@register.simple_tag(takes_context=True)
def whatsapp_setup(context: dict[str, Any], bot: Bot) -> dict[str, Any]:
    origin = settings.GUARDIAN_URL or context["request"].build_absolute_uri("/").rstrip("/")
    return {
        "form": context.get("twilio_form") or TwilioForm(instance=bot),
        "address": origin + reverse("whatsapp-webhook", args=[bot.name]) + RETRY_FRAGMENT,
        "is_public": bool(settings.GUARDIAN_URL),
    }


@register.filter
def inbound_shown(message: Message) -> Inbound | None:
    """Delivery shows under the reply or, while there is none, under the message that awaits it."""
    if message.role == Role.ASSISTANT:
        return getattr(message, "answered_inbound", None)
    inbound: Inbound | None = getattr(message, "inbound", None)
    return inbound if inbound and not inbound.reply_id and inbound.outcome != Inbound.Outcome.JOINED else None


@register.filter
def stretches(chunks: list[Chunk]) -> list[dict[str, Any]]:
    """Neighbouring chunks with the same fate share a line."""
    lines = []
    for (status, error), alike in groupby(chunks, attrgetter("status", "error")):
        first, *rest = (chunk.number for chunk in alike)
        name = f"Chunks {first}–{rest[-1]}" if rest else f"Chunk {first}"
        fate = Chunk.Status(status)
        if fate == Chunk.Status.UNKNOWN:
            error += " It may have arrived, so it is not sent again."
        lines.append({"name": name, "status": fate.label, "tone": TONES.get(fate, ""), "error": error})
    return lines
