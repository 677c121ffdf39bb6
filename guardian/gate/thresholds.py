"""The owner's modes and thresholds, validated and laid over the defaults."""

from collections.abc import Mapping
from functools import lru_cache
from typing import Any, Self

from guardian.gate.rules import RULES, Mode, Parameter, Rule, Value

type Overrides = Mapping[str, Mapping[str, Any]]

_TUNABLE = [name for name, rule in RULES.items() if rule.tunable]


class Thresholds:
    """Immutable settings for every rule, from a dict such as `{"loop": {"mode": "report", "min_repeats": 12}}`."""

    __slots__ = ("_hash", "_modes", "_values")

    def __init__(self, overrides: Overrides | None = None) -> None:
        self._modes = {name: rule.default_mode for name, rule in RULES.items()}
        self._values = {(name, each.name): each.default for name, rule in RULES.items() for each in rule.parameters}
        for name, settings in _checked(overrides).items():
            for key, value in settings.items():
                if key == "mode":
                    self._modes[name] = _mode(RULES[name], value)
                else:
                    self._values[name, key] = _value(RULES[name], key, value)
        self._hash = hash((*self._modes.values(), *self._values.values()))

    @classmethod
    def layered(cls, *layers: Overrides | None) -> Self:
        """Later layers win, setting by setting, except that lists of markers add up."""
        merged: dict[str, dict[str, Any]] = {}
        for layer in layers:
            for name, settings in _checked(layer).items():
                before = merged.setdefault(name, {})
                for key, value in settings.items():
                    adds_up = isinstance(value, list | tuple) and isinstance(before.get(key), list | tuple)
                    before[key] = [*before[key], *value] if adds_up else value
        return cls(merged)

    def for_json(self) -> Thresholds:
        """For a reply that must be JSON: only wrappers, emptiness and runaway loops count, in the owner's modes."""
        return _for_json(self)

    def mode(self, rule: str) -> Mode:
        return self._modes[rule]

    def value(self, rule: str, parameter: str) -> Any:
        """A number, or a tuple of texts for `leak_marker`'s `markers`."""
        return self._values[rule, parameter]

    def number(self, rule: str, parameter: str) -> float:
        return self._values[rule, parameter]  # type: ignore[return-value]

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Thresholds) and (self._modes, self._values) == (other._modes, other._values)

    def __hash__(self) -> int:
        return self._hash


def _checked(overrides: Overrides | None) -> Overrides:
    if overrides is None:
        return {}
    if not isinstance(overrides, Mapping):
        raise ValueError('Thresholds must map rule names to settings, such as {"loop": {"mode": "report"}}.')
    for name, settings in overrides.items():
        if name not in _TUNABLE:
            raise ValueError(f"There is no rule called {name!r} to tune. The rules are: {', '.join(_TUNABLE)}.")
        if not isinstance(settings, Mapping):
            raise ValueError(f'The settings of {name} must map names to values, such as {{"mode": "report"}}.')
    return overrides


def _mode(rule: Rule, value: object) -> Mode:
    if value not in tuple(Mode):
        raise ValueError(f"The mode of {rule.name} must be enforce, report or off, not {value!r}.")
    return Mode(str(value))


def _value(rule: Rule, key: str, value: object) -> Value:
    parameter = next((each for each in rule.parameters if each.name == key), None)
    if parameter is None:
        known = ", ".join(["mode", *(each.name for each in rule.parameters)])
        raise ValueError(f"The rule {rule.name} has no setting called {key!r}. It has: {known}.")
    if isinstance(parameter.default, tuple):
        return _texts(rule, parameter, value)
    low, high = parameter.minimum, parameter.maximum
    if isinstance(value, bool) or not isinstance(value, int | float) or not low <= value <= high:
        raise ValueError(f"{key} of {rule.name} must be a number from {low:,} to {high:,}, not {value!r}.")
    if parameter.whole and value % 1:
        raise ValueError(f"{key} of {rule.name} must be a whole number, not {value!r}.")
    return value


def _texts(rule: Rule, parameter: Parameter, value: object) -> tuple[str, ...]:
    name, low, high = f"{parameter.name} of {rule.name}", parameter.minimum, parameter.maximum
    if not isinstance(value, list | tuple):
        raise ValueError(f"{name} must be a list of texts.")
    for text in value:
        if not isinstance(text, str) or not low <= len(text.strip()) <= high:
            raise ValueError(f"Each of the {name} must be a text of {low} to {high} characters, not {text!r}.")
    return tuple(dict.fromkeys(text.strip() for text in value))


DEFAULTS = Thresholds()

PRESETS: dict[str, dict[str, dict[str, Any]]] = {
    "companion": {},
    # Scenes are narrated, have several speakers, and put actions between asterisks.
    "roleplay": {"narration": {"mode": "report"}, "asterisks": {"mode": "off"}},
    # Agents plan aloud, report on "the user" and give the same status twice.
    "agent": {"monologue": {"mode": "report"}, "narration": {"mode": "report"}, "self_repeat": {"mode": "off"}},
}

# For reasoning and JSON, which repeat a good deal when they are honest.
_ROOMY_LOOPS: Overrides = {
    **{name: {"mode": "off"} for name in _TUNABLE},
    "loop": {"mode": "enforce", "min_repeats": 16, "min_chars": 500},
    "low_diversity": {"mode": "enforce", "max_repeated": 0.9, "min_chars": 800},
}
LOOPS_ONLY = Thresholds(_ROOMY_LOOPS)


@lru_cache(maxsize=64)
def _for_json(owners: Thresholds) -> Thresholds:
    rules = ("loop", "low_diversity", "reasoning", "empty", "remainder")
    return Thresholds.layered(_ROOMY_LOOPS, {rule: {"mode": owners.mode(rule)} for rule in rules})
