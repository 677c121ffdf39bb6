from typing import Any

from django import template
from django.utils.html import format_html

from conversations.models import Bot, RuleChange
from guardian import gate
from guardian.tuning import Effect

register = template.Library()

MODE_BADGES = {gate.Mode.ENFORCE: "good", gate.Mode.REPORT: "info", gate.Mode.OFF: "outline"}
EFFECT_BADGES = {Effect.PASSES: "good", Effect.REPORTED: "info", Effect.CUT: "warn", Effect.REGENERATED: "bad"}


@register.simple_tag
def mode_badge(mode: gate.Mode) -> str:
    return format_html('<span class="badge {}">{}</span>', MODE_BADGES[mode], mode.capitalize())


@register.simple_tag
def effect_badge(effect: Effect) -> str:
    return format_html('<span class="badge {}">{}</span>', EFFECT_BADGES[effect], effect.name.capitalize())


@register.simple_tag
def all_bots() -> list[Bot]:
    return list(Bot.objects.select_related("removal"))


@register.filter
def setting(value: Any) -> str:
    """A mode, a number or a list of texts."""
    if value is None:
        return "default"
    if isinstance(value, list | tuple):
        return ", ".join(f"“{text}”" for text in value) or "none"
    return value if isinstance(value, str) else f"{value:,.10g}"


@register.filter
def rule_title(name: str) -> str:
    return gate.RULES[name].title if name in gate.RULES else name


@register.filter
def differences(change: RuleChange) -> list[tuple[str, Any, Any]]:
    """Each setting that changed, by its label, with its value before and after."""
    rule = gate.RULES.get(change.rule)
    labels = {"mode": "Mode"} | {each.name: each.label for each in (rule.parameters if rule else ())}
    pairs = {name: (change.before.get(name), change.after.get(name)) for name in change.before | change.after}
    return [(labels.get(name, name), before, after) for name, (before, after) in pairs.items() if before != after]
