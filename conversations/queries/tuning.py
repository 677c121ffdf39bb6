"""A rule's settings for one bot or for all, and what it has measured there."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from datetime import timedelta
from typing import Any, NamedTuple

from django.db.models import OuterRef, QuerySet, Subquery

from conversations.models import Bot, Finding, Installation, Review, Role, RuleChange, Screening
from conversations.queries.installation import installation
from guardian import gate
from guardian.tuning import suggest_threshold

# Both have `rules`: a bot its overrides, and the installation the defaults of all bots.
type Scope = Bot | Installation
type Settings = Mapping[str, Any]

MEASURED_REPLIES = 3000
SUGGESTION_REPLIES = 50
# From the first to the seventh day.
SUGGESTION_SPAN = timedelta(days=6)


def bot_of(scope: Scope) -> Bot | None:
    return scope if isinstance(scope, Bot) else None


def bots_under(bot: Bot | None) -> list[Bot]:
    """The bots that a setting is weighed on. Sample data counts for the defaults only while there is nothing else."""
    return [bot] if bot else list(Bot.objects.filter(is_sample=False) or Bot.objects.all())


def inherited(scope: Scope) -> gate.Thresholds:
    """What holds where the scope sets nothing."""
    return gate.Thresholds.layered(*_layers_under(scope))


def effective(scope: Scope, rule: str = "", settings: Settings | None = None) -> gate.Thresholds:
    """What holds today or, given a rule's new settings, what would."""
    return gate.Thresholds.layered(*_layers_under(scope), _with(scope.rules, rule, settings))


def proposed_default(bot: Bot, rule: str, settings: Settings) -> gate.Thresholds:
    """What would hold for a bot if these were a rule's defaults."""
    return gate.Thresholds.layered(gate.PRESETS[bot.kind], _with(installation().rules, rule, settings), bot.rules)


def validate(scope: Scope, rule: str, settings: Settings) -> None:
    """Raise ValueError unless the settings hold for every bot that they reach, on top of what it has."""
    effective(scope, rule, settings)
    if not isinstance(scope, Bot):
        for bot in Bot.objects.only("kind", "rules"):
            proposed_default(bot, rule, settings)


def history(scope: Scope, rule: str = "") -> QuerySet[RuleChange]:
    changes = RuleChange.objects.filter(bot=bot_of(scope)).order_by("-pk")
    return changes.filter(rule=rule) if rule else changes


class Measured(NamedTuple):
    values: dict[str, float]
    fired: bool
    tripped: bool
    review: str


@dataclass(frozen=True)
class Measurements:
    """The values of the newest replies."""

    rule: gate.Rule
    replies: Sequence[Measured]
    span: timedelta

    def of(self, parameter: gate.Parameter) -> list[float]:
        key = self.rule.name if parameter == self.rule.parameters[0] else f"{self.rule.name}.{parameter.name}"
        return [reply.values[key] for reply in self.replies if key in reply.values]

    def suggestion(self) -> float | None:
        """For the rule's main threshold, once there is a week of data."""
        healthy, false_alarms, faults = [], [], []
        for reply in self.replies:
            if (value := reply.values.get(self.rule.name)) is None:
                continue
            if not reply.tripped and not reply.review:
                # The gate spares a table or a chorus however high it measures, so those call for no higher threshold.
                healthy.append(value if reply.fired or self.rule.style else 0)
            elif reply.fired and reply.review == Review.FALSE_ALARM:
                false_alarms.append(value)
            elif reply.fired:
                faults.append(value)
        if self.span < SUGGESTION_SPAN or len(healthy) < SUGGESTION_REPLIES:
            return None
        return suggest_threshold(self.rule, healthy=healthy, false_alarms=false_alarms, faults=faults)


def measurements(scope: Scope, rule: gate.Rule) -> Measurements:
    # A failed attempt is never sent, and so never screened, but its finding holds the value.
    finding = Finding.objects.filter(message=OuterRef("pk"), rule=rule.name).order_by("pk").values("value")[:1]
    # As a join, PostgreSQL would read every screening to pick out these few.
    screening = Screening.objects.filter(message=OuterRef("pk")).values("values")
    bots, found, span = bots_under(bot_of(scope)), [], timedelta()
    for bot in bots:
        replies = bot.messages.filter(role=Role.ASSISTANT).order_by("-sent_at", "-pk")
        rows = replies.values_list(Subquery(screening), Subquery(finding), "tripped", "review")
        for values, fired_at, tripped, review in rows[: max(MEASURED_REPLIES // len(bots), 100)]:
            fired = {} if fired_at is None else {rule.name: fired_at}
            found.append(Measured((values or {}) | fired, bool(fired), tripped, review))
        times = replies.values_list("sent_at", flat=True)
        if (newest := times.first()) and (oldest := times.last()):
            span = max(span, newest - oldest)
    return Measurements(rule, found, span)


def _layers_under(scope: Scope) -> list[Settings]:
    return [gate.PRESETS[scope.kind], installation().rules] if isinstance(scope, Bot) else []


def _with(rules: Settings, rule: str, settings: Settings | None) -> Settings:
    return rules if settings is None else {**rules, rule: settings}
