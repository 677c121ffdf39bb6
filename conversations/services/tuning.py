"""Changing a rule's settings. Each change is validated and stands in the rule's history."""

from collections.abc import Callable, Mapping

from django.db import transaction

from conversations.models import Backtest, RuleChange
from conversations.queries.tuning import Scope, Settings, bot_of, validate
from guardian import gate


def set_rule(scope: Scope, rule: str, settings: Settings, *, actor: str) -> bool:
    """Replace what the scope sets for a rule; no settings resets it. False if nothing changed. Raises ValueError."""
    return _change(scope, rule, lambda _: settings, actor)


def promote(scope: Scope, rule: str, *, actor: str) -> bool:
    """Enforce a rule, at the thresholds that it has."""
    return _change(scope, rule, lambda settings: {**settings, "mode": gate.Mode.ENFORCE.value}, actor)


@transaction.atomic
def _change(scope: Scope, rule: str, edit: Callable[[Settings], Settings], actor: str) -> bool:
    # All rules share one column, so read it again under a lock: another page may have changed another rule.
    rules = type(scope)._default_manager.select_for_update(no_key=True).values_list("rules", flat=True).get(pk=scope.pk)
    after = dict(edit(rules.get(rule, {})))
    validate(scope, rule, after)
    if after == rules.get(rule, {}):
        return False
    scope.rules = {name: settings for name, settings in (rules | {rule: after}).items() if settings}
    scope.save(update_fields=["rules"])
    record_changes(scope, rules, actor=actor)
    return True


def record_changes(scope: Scope, earlier_rules: Mapping[str, Settings], *, actor: str) -> None:
    """Put into the history how the scope's saved rules differ from its earlier ones."""
    for rule in {**earlier_rules, **scope.rules}:
        before, after = earlier_rules.get(rule, {}), scope.rules.get(rule, {})
        if before != after:
            RuleChange.objects.create(bot=bot_of(scope), rule=rule, before=before, after=after, actor=actor)
            # These compared with settings that no longer hold.
            Backtest.objects.filter(rule=rule).delete()
