"""The pages that tune the rules, for one bot or for all."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from django.contrib import messages
from django.contrib.admin.models import LogEntry
from django.contrib.admin.options import get_content_type_for_model
from django.forms import BoundField
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.urls import URLPattern, path

from conversations.models import Backtest, Bot
from conversations.queries import backtests, tuning
from conversations.queries.tuning import Scope
from conversations.services.backtests import start_backtest
from conversations.services.tuning import promote, set_rule
from guardian import gate
from guardian.histogram import Histogram, histogram

from .base import SettingsAdmin
from .rule_form import WEEK, RuleForm

HISTORY_ROWS = 200
TUNABLE = {name: rule for name, rule in gate.RULES.items() if rule.tunable}


@dataclass(frozen=True)
class Threshold:
    """A box of the form, and what stands beside it."""

    field: BoundField
    chart: Histogram | None = None
    # Today's value and its place on the chart, while the form holds another.
    saved: tuple[float, float] | None = None
    suggestion: float | None = None
    reaching_suggestion: int = 0


class TuningAdmin(SettingsAdmin):
    """For a model with `rules`."""

    def get_urls(self) -> list[URLPattern]:
        name, guarded = f"conversations_{self.opts.model_name}", self.admin_site.admin_view
        return [
            path("<int:object_id>/rules/", guarded(self.rules_view), name=f"{name}_rules"),
            path("<int:object_id>/rules/<rule_name>/", guarded(self.rule_view), name=f"{name}_rule"),
            *super().get_urls(),
        ]

    def rules_view(self, request: HttpRequest, object_id: int) -> HttpResponse:
        scope = self.editable(request, object_id)
        if request.method == "POST":
            _promote(request, scope, _rule(request.POST.get("promote", "")))
            return redirect(request.path)
        thresholds = tuning.effective(scope)
        rows = [
            {
                "rule": rule,
                "mode": thresholds.mode(name),
                "values": [(each.label, thresholds.value(name, each.name)) for each in rule.parameters],
                "tuned": name in scope.rules,
            }
            for name, rule in TUNABLE.items()
        ]
        return self.page(request, "rules.html", scope, title="Rules", rows=rows)

    def history_view(self, request: HttpRequest, object_id: str, extra_context: Any = None) -> HttpResponse:
        scope = self.editable(request, object_id)
        entries = LogEntry.objects.filter(content_type=get_content_type_for_model(scope), object_id=scope.pk)
        return self.page(
            request,
            "history.html",
            scope,
            title="History",
            entries=entries.select_related("user")[:HISTORY_ROWS],
            history=tuning.history(scope)[:HISTORY_ROWS],
        )

    def rule_view(self, request: HttpRequest, object_id: int, rule_name: str) -> HttpResponse:
        scope, rule = self.editable(request, object_id), _rule(rule_name)
        backtest = _backtest(request, scope, rule)
        if "results" in request.GET:
            return self.page(request, "_backtest.html", scope, rule=rule, **_results(backtest))
        saved = scope.rules.get(rule.name, {})
        shown = backtest.settings if backtest else saved
        usual_days = WEEK if backtests.has_recent_replies(scope, WEEK) else None
        days = (backtest.days if backtest else usual_days) or 0
        form = RuleForm(rule, scope, _posted(request, rule), initial={**shown, "days": days})
        if request.method == "POST" and (response := _act(request, scope, form)):
            return response
        return self.page(
            request,
            "rule.html",
            scope,
            title=rule.title,
            rule=rule,
            form=form,
            mode=tuning.effective(scope).mode(rule.name),
            tuned=bool(saved),
            unsaved=shown != saved,
            thresholds=list(_thresholds(scope, form, tuning.effective(scope, rule.name, shown))),
            history=tuning.history(scope, rule.name)[:HISTORY_ROWS],
            **_exceptions(scope, rule),
            **_results(backtest),
        )


def _rule(name: str) -> gate.Rule:
    if name not in TUNABLE:
        raise Http404
    return TUNABLE[name]


def _backtest(request: HttpRequest, scope: Scope, rule: gate.Rule) -> Backtest | None:
    newest = Backtest.objects.filter(bot=tuning.bot_of(scope), rule=rule.name).last()
    return newest if newest and request.GET.get("backtest") == str(newest.pk) else None


def _posted(request: HttpRequest, rule: gate.Rule) -> dict[str, Any] | None:
    if request.method != "POST":
        return None
    suggested = {each.name: request.POST["suggestion"] for each in rule.parameters[:1] if "suggestion" in request.POST}
    return request.POST.dict() | suggested


def _act(request: HttpRequest, scope: Scope, form: RuleForm) -> HttpResponse | None:
    """Do what the pressed button says. None if the form has errors."""
    rule, actor = form.rule, request.user.get_username()
    if "promote" in request.POST:
        _promote(request, scope, rule)
    elif "reset" in request.POST:
        set_rule(scope, rule.name, {}, actor=actor)
        messages.success(request, f"“{rule.title}” is back to its defaults.")
    elif not form.is_valid():
        return None
    elif "save" in request.POST:
        changed = set_rule(scope, rule.name, form.settings, actor=actor)
        messages.success(request, "Saved. New replies follow it within seconds." if changed else "Nothing has changed.")
    else:
        backtest = start_backtest(scope, rule.name, form.settings, days=form.period)
        return redirect(f"{request.path}?backtest={backtest.pk}#backtest")
    # The fragment keeps the browser from jumping back to where the backtest stood.
    return redirect(f"{request.path}#")


def _promote(request: HttpRequest, scope: Scope, rule: gate.Rule) -> None:
    promote(scope, rule.name, actor=request.user.get_username())
    messages.success(request, f"“{rule.title}” is now enforced: it runs before each reply is sent, and cuts.")


def _thresholds(scope: Scope, form: RuleForm, shown: gate.Thresholds) -> Iterator[Threshold]:
    rule, today = form.rule, tuning.effective(scope)
    is_measured = any(not isinstance(parameter.default, tuple) for parameter in rule.parameters)
    measured = tuning.measurements(scope, rule) if is_measured else None
    for parameter in rule.parameters:
        if not measured or not (values := measured.of(parameter)):
            yield Threshold(form[parameter.name])
            continue
        value, saved = shown.number(rule.name, parameter.name), today.number(rule.name, parameter.name)
        chart = histogram(values, value, whole=parameter.whole, include=saved)
        suggestion = measured.suggestion() if parameter == rule.parameters[0] else None
        yield Threshold(
            form[parameter.name],
            chart,
            None if saved == value else (saved, chart.x(saved)),
            suggestion,
            sum(each >= suggestion for each in values) if suggestion else 0,
        )


def _exceptions(scope: Scope, rule: gate.Rule) -> dict[str, Any]:
    """For the defaults: the bots that go their own way, and the kinds that a mode set here would overrule."""
    if isinstance(scope, Bot):
        return {}
    modes = {kind.label: gate.PRESETS[kind].get(rule.name, {}).get("mode") for kind in Bot.Kind}
    return {
        "overriding": [bot for bot in Bot.objects.only("name", "rules") if bot.rules.get(rule.name)],
        "kind_modes": {label: mode for label, mode in modes.items() if mode},
    }


def _results(backtest: Backtest | None) -> dict[str, Any]:
    if backtest is None or not backtest.finished:
        return {"backtest": backtest}
    return {"backtest": backtest, "groups": backtests.groups(backtest), "agreement": backtests.agreement(backtest)}
