from django.conf import settings
from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.urls import path
from django.views.decorators.http import require_POST

from conversations.models import Mute, Outbox
from conversations.queries.alerts import active_mutes, page_of_alerts
from conversations.services import alert_mail, alerts, mail
from conversations.views.alert_forms import AlertSettingsForm, MuteForm


def alert_list(request: HttpRequest) -> HttpResponse:
    page = page_of_alerts(before=_cursor(request, "before"), after=_cursor(request, "after"))
    return render(request, "alerts/list.html", {"page": page, "mutes": active_mutes(), "mute_form": MuteForm()})


def alert_settings(request: HttpRequest) -> HttpResponse:
    form = AlertSettingsForm(request.POST or None)
    if form.is_valid():
        form.save()
        # The last error was about the old settings.
        Outbox.change(error="", failures=0, retry_at=None)
        messages.success(request, "Saved.")
        if "test" not in request.POST:
            return redirect("alerts")
        return _test(request)
    return _settings_page(request, form)


@require_POST
def send_test(request: HttpRequest) -> HttpResponse:
    return _test(request)


@require_POST
def mute(request: HttpRequest) -> HttpResponse:
    form = MuteForm(request.POST)
    if form.is_valid():
        alerts.mute(bot=form.cleaned_data["bot"], thread=form.cleaned_data["thread"], duration=form.duration)
        messages.success(request, "Muted. Alerts still show here.")
    else:
        messages.error(request, "Nothing was muted: that bot or thread is gone, or no time was chosen.")
    return redirect("alerts")


@require_POST
def unmute(request: HttpRequest, pk: int) -> HttpResponse:
    Mute.objects.filter(pk=pk).delete()
    messages.success(request, "Unmuted.")
    return redirect("alerts")


def _test(request: HttpRequest) -> HttpResponse:
    """A failure is shown beside the settings that can mend it."""
    try:
        alert_mail.send_test(settings.GUARDIAN_URL or request.build_absolute_uri("/").rstrip("/"))
    except mail.MailError as error:
        return _settings_page(request, AlertSettingsForm(), test_error=str(error))
    messages.success(request, f"A test email went to {', '.join(mail.recipients())}.")
    return redirect("alerts")


def _settings_page(request: HttpRequest, form: AlertSettingsForm, test_error: str = "") -> HttpResponse:
    context = {"form": form, "test_error": test_error, "environment_server": mail.environment_server()}
    return render(request, "alerts/settings.html", context)


def _cursor(request: HttpRequest, name: str) -> int | None:
    value = request.GET.get(name, "")
    return int(value) if value.isdecimal() and len(value) < 19 else None


urlpatterns = [
    path("alerts/", alert_list, name="alerts"),
    path("alerts/settings/", alert_settings, name="alert-settings"),
    path("alerts/test/", send_test, name="alert-test"),
    path("alerts/mute/", mute, name="alert-mute"),
    path("alerts/unmute/<int:pk>/", unmute, name="alert-unmute"),
]
