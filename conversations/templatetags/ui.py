"""The design system's tags and filters."""

from datetime import datetime, timedelta
from functools import cache
from typing import Any

from django import template
from django.utils import timezone
from django.utils.html import format_html

from conversations.models import Message, Outcome
from conversations.templatetags.icons import PATHS

register = template.Library()

OUTCOME_TONES: dict[str, str] = {
    Outcome.CLEAN: "good",
    Outcome.HEALED: "warn",
    Outcome.REGENERATED: "info",
    Outcome.FALLBACK: "bad",
}
WOULD_HAVE = {Outcome.HEALED: "healed", Outcome.REGENERATED: "regenerated", Outcome.FALLBACK: "fallen back"}


@register.simple_tag
@cache
def icon(name: str) -> str:
    return format_html('<svg class="icon" viewBox="0 0 24 24" aria-hidden="true"><path d="{}"/></svg>', PATHS[name])


@register.simple_tag(takes_context=True)
def nav_link(context: dict[str, Any], path: str, icon_name: str, label: str) -> str:
    here = context["request"].path
    is_current = here == path if path == "/" else here.startswith(path)
    current = format_html(' aria-current="{}"', "page") if is_current else ""
    return format_html('<a href="{}"{}>{}{}</a>', path, current, icon(icon_name), label)


@register.simple_tag
def outcome_badge(reply: Message) -> str:
    """What Guardian did with a reply, or in observe mode what it would have done."""
    outcome = Outcome(reply.outcome)
    label, tone = outcome.label, OUTCOME_TONES[outcome]
    if reply.broke_off:
        label, tone = "Broke off", ""
    elif outcome == Outcome.CLEAN and (reply.flagged or reply.style_flagged):
        label, tone = "Reported", ""
    elif reply.observed and outcome in WOULD_HAVE:
        label, tone = f"Would have {WOULD_HAVE[outcome]}", f"{tone} outline"
    return format_html('<span class="badge {}">{}</span>', tone, label)


@register.filter
def ago(moment: datetime | None) -> str:
    """A short time for lists: "5 min ago" at first, and later the date."""
    if moment is None:
        return ""
    age = timezone.now() - moment
    if timedelta(minutes=-1) < age < timedelta(minutes=1):
        return _time(moment, "just now")
    if timedelta() < age < timedelta(hours=1):
        return _time(moment, f"{age.seconds // 60} min ago")
    if timedelta() < age < timedelta(days=1):
        return _time(moment, f"{age.seconds // 3600} h ago")
    return when(moment)


@register.filter
def when(moment: datetime | None) -> str:
    if moment is None:
        return ""
    local = timezone.localtime(moment)
    year = "" if local.year == datetime.now(local.tzinfo).year else f" {local.year}"
    return _time(local, f"{local.day} {local:%b}{year}, {local:%H:%M}")


@register.filter
def number(value: float | None) -> str:
    if value is None:
        return "–"
    return f"{value:,.0f}" if value == int(value) or abs(value) >= 100 else f"{value:.3g}"


@register.filter
def percent(share: float | None) -> str:
    if share is None:
        return "–"
    if 0 < share < 0.001:
        return "<0.1%"
    return f"{share:.1%}".replace(".0%", "%")


@register.filter
def duration(span: timedelta | float | None) -> str:
    if span is None:
        return "–"
    seconds = span.total_seconds() if isinstance(span, timedelta) else span
    if seconds < 1:
        return f"{seconds * 1000:.0f} ms"
    if seconds < 60:
        return f"{seconds:.1f} s"
    minutes, seconds = divmod(round(seconds), 60)
    parts = {"min": minutes, "s": seconds} if minutes < 60 else {"h": minutes // 60, "min": minutes % 60}
    return " ".join(f"{amount} {unit}" for unit, amount in parts.items() if amount)


def _time(moment: datetime, label: str) -> str:
    local = timezone.localtime(moment)
    exact = f"{local:%a} {local.day} {local:%b %Y, %H:%M:%S %Z}"
    return format_html('<time datetime="{}" title="{}">{}</time>', local.isoformat(timespec="seconds"), exact, label)


@register.filter
def as_seen(message: Message) -> str:
    """Names a message in a form, with its version, so that a stale page cannot overrule a newer change."""
    return f"{message.pk}v{message.version}"
