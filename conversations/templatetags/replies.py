import json

from django import template

from guardian.passages import rule_title

register = template.Library()
register.filter(rule_title)


@register.filter
def pretty_json(value: object) -> str:
    return json.dumps(value, indent=2, ensure_ascii=False)
