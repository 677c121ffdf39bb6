"""Runs, and the owner's brakes: stopping a run, pausing a bot and capping the account."""

from django import forms
from django.contrib import messages
from django.core.paginator import Paginator
from django.http import HttpRequest, HttpResponse, HttpResponseRedirect
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import path
from django.utils import timezone
from django.utils.http import url_has_allowed_host_and_scheme
from django.views.decorators.http import require_POST, require_safe

from conversations.models import Bot, Installation, Run, RunState
from conversations.queries import runs as queries
from conversations.queries.steps import add_replies, add_tools, steps_of, task_of
from conversations.services.budgets import controls
from guardian.runs.money import format_dollars

STEPS_PER_PAGE = 100
MAX_ID = 2**63 - 1


class Filters(forms.Form):
    bot = forms.ModelChoiceField(Bot.objects.all(), to_field_name="name", required=False)
    state = forms.ChoiceField(choices=RunState, required=False)
    before = forms.IntegerField(min_value=1, max_value=MAX_ID, required=False)
    after = forms.IntegerField(min_value=0, max_value=MAX_ID, required=False)


class CapForm(forms.Form):
    cap = Installation._meta.get_field("daily_spend_cap").formfield(min_value=0)


@require_safe
def run_list(request: HttpRequest) -> HttpResponse:
    filters = Filters(request.GET)
    # A filter that makes no sense, such as a deleted bot in a bookmark, is left out.
    filters.is_valid()
    bot, state, before, after = (filters.cleaned_data.get(name) for name in filters.fields)
    counts = queries.count_by_state(bot)
    context = {
        "page": queries.list_runs(bot=bot, state=state or "", before=before, after=after),
        "states": [(known, count) for known, count in counts.items() if count or known == state],
        "total": sum(counts.values()),
        "most_counted": queries.MOST_COUNTED,
        "state": state,
        "bot": bot,
        "bot_names": list(Bot.objects.values_list("name", flat=True)),
    }
    return render(request, "runs/list.html", context)


@require_safe
def run_detail(request: HttpRequest, pk: int) -> HttpResponse:
    run = get_object_or_404(Run.objects.select_related("bot"), pk=pk)
    steps = steps_of(run)
    pages = Paginator(steps, STEPS_PER_PAGE, orphans=STEPS_PER_PAGE // 2)
    # What a run did last is what explains its stop.
    page = pages.get_page(request.GET.get("page", pages.num_pages))
    add_replies(shown := list(page))
    add_tools(shown)
    context = {
        "run": run,
        "why": queries.why_stopped(run),
        "gauges": queries.gauges(run),
        "task": task_of(steps),
        "steps": steps,
        "page": page,
        "missing": run.steps - len(steps),
        "unpriced_models": sorted({step.last.model for step in steps if step.tokens and step.cost is None}),
        "now": timezone.now(),
    }
    return render(request, "runs/detail.html", context)


@require_POST
def stop(request: HttpRequest, pk: int) -> HttpResponse:
    run = get_object_or_404(Run, pk=pk)
    controls.stop_run(run.pk)
    messages.success(request, "The run is stopped. Its next call will be refused.")
    return _back(request, run.get_absolute_url())


@require_POST
def pause(request: HttpRequest, pk: int, paused: bool) -> HttpResponse:
    bot = get_object_or_404(Bot, pk=pk)
    controls.set_paused(bot, paused)
    messages.success(request, f"{bot} is paused. Its calls will be refused." if paused else f"{bot} is running again.")
    return _back(request, "/connect/")


@require_POST
def set_account_cap(request: HttpRequest) -> HttpResponse:
    form = CapForm(request.POST)
    if form.is_valid():
        cap = form.cleaned_data["cap"]
        controls.confirm_account_cap(cap)
        done = "The account has no cap." if cap is None else f"Calls now stop at {format_dollars(cap)} a day."
        messages.success(request, done)
    else:
        messages.error(request, f"The cap was not changed. {form.errors['cap'][0]}")
    return redirect("/")


def _back(request: HttpRequest, default: str) -> HttpResponse:
    wanted = request.POST.get("next", "")
    return HttpResponseRedirect(wanted if url_has_allowed_host_and_scheme(wanted, None) else default)


urlpatterns = [
    path("runs/", run_list, name="runs"),
    path("runs/<int:pk>/", run_detail, name="run"),
    path("runs/<int:pk>/stop/", stop, name="stop_run"),
    path("bots/<int:pk>/pause/", pause, {"paused": True}, name="pause_bot"),
    path("bots/<int:pk>/resume/", pause, {"paused": False}, name="resume_bot"),
    path("spend-cap/", set_account_cap, name="set_account_cap"),
]
