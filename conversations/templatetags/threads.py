"""Tags and filters for transcripts, audit trails and rescans."""

import json
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

from django import template
from django.utils.html import format_html

from conversations.models import Finding, Message, Outcome, Role, Thread
from conversations.queries.threads import OPENING_CHARS
from conversations.services.curation import is_fallback_line
from conversations.templatetags.ui import number
from guardian.passages import rule_title

register = template.Library()

CONTEXT_CHARS = 60
CHANGE_CHARS = 160
WORD_CHARS = 20
FEW_TRIPS = 2
# How much of a turn shows until it is opened. System prompts and tool results are seldom read in full.
SPOKEN_CHARS = 1500
MACHINE_CHARS = 300


@register.filter
def speaker(role: str) -> str:
    return "Bot" if role == Role.ASSISTANT else role.capitalize()


@register.filter
def clip(text: str, limit: int) -> str:
    return text if len(text) <= limit else text[:limit].rstrip() + "…"


@register.filter
def thread_name(thread: Thread) -> str:
    """Takes a thread from `with_opening`."""
    return clip(getattr(thread, "opening", None) or "", OPENING_CHARS).strip() or str(thread)


@register.simple_tag
def trips_badge(thread: Thread) -> str:
    tone = "bad" if thread.trip_count > FEW_TRIPS else "warn"
    trips, replies = number(thread.trip_count), number(thread.reply_count)
    return format_html('<span class="badge {}">{} of {} tripped</span>', tone, trips, replies)


@register.filter
def can_trim(message: Message) -> bool:
    return bool(message.content) and not is_fallback_line(message)


@register.filter
def can_quarantine(message: Message) -> bool:
    """Not where it would change nothing, and so pass for a cure."""
    return not (message.quarantined or message.discarded or is_fallback_line(message))


@register.filter
def as_json(text: str) -> str:
    return json.dumps(text, ensure_ascii=False)


@register.filter
def rule_titles(findings: Iterable[Finding]) -> str:
    return ", ".join(dict.fromkeys(rule_title(found.rule) for found in findings))


@register.filter
def rule_effects(findings: Iterable[dict[str, Any]]) -> str:
    """For a rescan, in which a rule may only go from cutting to reporting."""
    effects = (rule_title(found["rule"]) + ("" if found["enforced"] else " (reported)") for found in findings)
    return ", ".join(dict.fromkeys(effects))


@register.filter
def tool_calls(calls: Iterable[Any] | None) -> list[tuple[str, str]]:
    """Each call's name and arguments. Logs and clients put them in several shapes."""
    shown = []
    for call in calls or ():
        details = (call.get("function") or call.get("custom") or call) if isinstance(call, dict) else call
        if isinstance(details, dict):
            shown.append((str(details.get("name", "")), str(details.get("arguments", details.get("input", "")))))
        else:
            shown.append(("", str(details)))
    return shown


@register.simple_tag
def difference(before: str, after: str) -> str:
    """The stretch in which two texts differ, after a little of what they share."""
    if before == after:
        return ""
    start = _shared_length(before, after)
    end = _shared_length(before[start:][::-1], after[start:][::-1])
    lead = before[:start] if start <= CONTEXT_CHARS else "…" + before[start - CONTEXT_CHARS : start]
    removed, added = (clip(text[start : len(text) - end], CHANGE_CHARS) for text in (before, after))
    return format_html(
        '<div class="text difference" dir="auto">{}{}{}{}</div>',
        lead,
        format_html("<del>{}</del>", removed) if removed else "",
        format_html("<ins>{}</ins>", added) if added else "",
        clip(before[len(before) - end :], CONTEXT_CHARS),
    )


def _shared_length(first: str, second: str) -> int:
    pairs = enumerate(zip(first, second, strict=False))
    parting = next((index for index, (one, other) in pairs if one != other), None)
    if parting is None:
        return min(len(first), len(second))
    # Back to the start of the word, in scripts that have spaces.
    return first.rfind(" ", max(parting - WORD_CHARS, 0), parting) + 1 or parting


@dataclass(frozen=True)
class TurnView:
    """How one turn shows in the transcript."""

    id: str
    url: str
    classes: str
    # "trim", "edit" or "read", on the one turn that is open.
    doing: str
    calls: list[tuple[str, str]]
    limit: int
    is_clipped: bool
    is_outside: bool
    shows_outcome: bool
    cut_chars: int


@register.simple_tag(takes_context=True)
def turn_view(context: dict[str, Any], message: Message) -> TurnView:
    is_current = message == context["current"]
    possible = ("edit", "read", "trim") if can_trim(message) else ("edit", "read")
    doing = context["doing"] if is_current and context["doing"] in possible else ""
    is_left_out = message.quarantined or bool(message.discarded)
    in_window = message.pk in context["window_ids"]
    calls = tool_calls(message.tool_calls)
    longest = max(map(len, [message.content, *(arguments for _, arguments in calls)]))
    limit = longest if doing else SPOKEN_CHARS if message.role in (Role.USER, Role.ASSISTANT) else MACHINE_CHARS
    is_outside = not (in_window or is_left_out or context["client_keeps_history"])
    classes = {"current": is_current, "in-window": in_window, "left-out": is_left_out, "outside": is_outside}
    return TurnView(
        id=str(message.pk),
        url=f"{context['here']}&turn={message.pk}" + (f"&panel={context['panel']}" if context["panel"] else ""),
        classes=" ".join(name for name, applies in classes.items() if applies),
        doing=doing,
        calls=calls,
        limit=limit,
        is_clipped=longest > limit,
        is_outside=is_outside,
        shows_outcome=bool(message.outcome) and (message.outcome != Outcome.CLEAN or message.flagged),
        cut_chars=_cut_chars(message),
    )


def _cut_chars(message: Message) -> int:
    if not message.tripped or message.change or message.outcome == Outcome.FALLBACK:
        return 0
    return len(message.raw_text) - len(message.content)
