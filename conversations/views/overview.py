from typing import Any
from urllib.parse import urlencode

from django import forms
from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.urls import path, reverse
from django.views.decorators.http import require_safe

from conversations.models import Bot
from conversations.queries import overview
from conversations.queries.periods import DEFAULT_PERIOD, PERIODS, Period, period_named
from conversations.queries.replies import any_reply
from conversations.views.reply_filters import DAYS


class OverviewForm(forms.Form):
    period = forms.ChoiceField(choices=[(name, label) for name, (label, *_) in PERIODS.items()], required=False)
    until = forms.DateField(required=False, validators=DAYS)
    bot = forms.ModelChoiceField(Bot.objects.all(), to_field_name="name", required=False)


@require_safe
def overview_page(request: HttpRequest) -> HttpResponse:
    form = OverviewForm(request.GET)
    form.full_clean()
    bot, until = form.cleaned_data.get("bot"), form.cleaned_data.get("until")
    bots = list(Bot.objects.all())
    context: dict[str, Any] = {"form": form, "bots": bots, "has_samples": any(each.is_sample for each in bots)}
    if not any_reply():
        return render(request, "overview/welcome.html", context)

    period = period_named(form.cleaned_data.get("period") or DEFAULT_PERIOD, until)
    figures = overview.figures(period, bot)
    shown = [bot] if bot else bots
    context |= {
        "bot": bot,
        "until": until,
        "period": period,
        "figures": figures,
        "routes": figures.routes[: overview.ROUTES_LISTED],
        "outliers": [route for route in figures.routes if route.stands_out],
        "backlog": overview.backlog(bot),
        "threads": overview.tripping_threads(period, bot),
        "paused": [each for each in shown if each.paused],
        "observing": [each for each in shown if each.observing],
        "newest": None if figures.total.replies else overview.newest_reply_at(bot),
        "rows": _rows_during(period, bot),
    }
    return render(request, "overview/page.html", context)


def _rows_during(period: Period, bot: Bot | None) -> str:
    """The address of the replies behind the figures, to which each figure adds its own filter."""
    within = {"start": period.start.isoformat(), "end": period.end.isoformat()} | ({"bot": bot.name} if bot else {})
    return f"{reverse('replies')}?{urlencode(within)}"


urlpatterns = [path("", overview_page, name="overview")]
