from typing import Any

from django import forms

from conversations.queries import tuning
from guardian import gate
from guardian.tuning import REMAINDER

WEEK = 7
PERIODS = [(WEEK, "the last 7 days"), (30, "the last 30 days"), (0, "all replies")]
MODES = {
    gate.Mode.ENFORCE: "Enforce: step in before the send",
    gate.Mode.REPORT: "Report: flag, but change nothing",
    gate.Mode.OFF: "Off",
}
REMAINDER_MODES = {gate.Mode.ENFORCE: "Enforce: regenerate the reply", gate.Mode.OFF: "Off: send whatever is left"}


class LinesField(forms.Field):
    """A list of literal texts, one on each line."""

    widget = forms.Textarea({"rows": 5, "dir": "auto", "spellcheck": "false", "autocapitalize": "none"})

    def prepare_value(self, value: Any) -> Any:
        return "\n".join(value) if isinstance(value, list) else value

    def to_python(self, value: Any) -> list[str] | None:
        lines = forms.CharField(required=False).clean(value).split("\n")
        return list(dict.fromkeys(line.strip() for line in lines if line.strip())) or None


class RuleForm(forms.Form):
    """One rule's mode and thresholds. An empty box inherits."""

    days = forms.TypedChoiceField(label="Backtest on", choices=PERIODS, coerce=int, required=False)

    def __init__(self, rule: gate.Rule, scope: tuning.Scope, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.rule, self.scope, inherited = rule, scope, tuning.inherited(scope)
        modes = REMAINDER_MODES if rule.name == REMAINDER else MODES
        self.fields["mode"] = forms.ChoiceField(
            label="Mode", choices=[("", f"Default ({inherited.mode(rule.name)})"), *modes.items()], required=False
        )
        for parameter in rule.parameters:
            self.fields[parameter.name] = _field(parameter, inherited.value(rule.name, parameter.name))

    @property
    def settings(self) -> tuning.Settings:
        return {name: value for name, value in self.cleaned_data.items() if name != "days" and value not in (None, "")}

    @property
    def period(self) -> int | None:
        """The days to backtest on, or None for all."""
        days = self.cleaned_data["days"]
        return WEEK if days == "" else days or None

    def clean(self) -> None:
        for name, value in self.settings.items():
            try:
                tuning.validate(self.scope, self.rule.name, {name: value})
            except ValueError as error:
                self.add_error(name, str(error))


def _field(parameter: gate.Parameter, default: Any) -> forms.Field:
    field: forms.Field
    if isinstance(default, tuple):
        field = LinesField(help_text=f"{parameter.help} One on each line.")
        if default:
            field.help_text += f" They add to those for all bots: {', '.join(f'“{text}”' for text in default)}."
    else:
        low, high = parameter.minimum, parameter.maximum
        field = (
            forms.IntegerField(min_value=int(low), max_value=int(high))
            if parameter.whole
            else forms.FloatField(min_value=low, max_value=high)
        )
        field.help_text = f"{parameter.help} Empty uses the default, {default:,.10g}."
        field.widget.attrs["placeholder"] = f"{default:.10g}"
    field.label, field.required = parameter.label, False
    return field
