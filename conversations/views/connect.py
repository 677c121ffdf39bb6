"""Creating a bot, and showing its owner how to point it at Guardian."""

from urllib.parse import urlsplit

from django import forms
from django.conf import settings
from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import path, reverse
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_http_methods, require_POST, require_safe

from conversations.models import Bot
from conversations.queries.connect import bots_with_status, has_replied, latest_attempt
from conversations.services.bots import create_bot, key_digest, rotate_key
from conversations.services.probing import probe
from conversations.views.snippets import CLIENTS, snippets

# Carries a new key across one redirect. The session would put it in the database.
KEY_COOKIE = "guardian_new_key"
LOOPBACK = ("localhost", "127.0.0.1", "::1")
KIND_HINTS = {
    Bot.Kind.COMPANION: "Chats with people in plain prose.",
    Bot.Kind.ROLEPLAY: "Plays characters and tells stories.",
    Bot.Kind.AGENT: "Calls tools, and writes code or data.",
}
MODE_HINTS = {
    Bot.Mode.GUARD: "Heals sick replies and enforces limits.",
    Bot.Mode.OBSERVE: "Changes nothing, and shows what it would have done.",
}


class UpstreamForm(forms.ModelForm):  # type: ignore[type-arg]
    class Meta:
        model = Bot
        fields = ["upstream_url", "upstream_key", "model"]
        labels = {"upstream_url": "Address", "upstream_key": "Provider’s key"}
        help_texts = {
            "upstream_url": "Any OpenAI-compatible server. Leave it empty if your bot calls its model itself.",
            "upstream_key": "Stored encrypted and never shown again. A local server may need none.",
            "model": "Optional. Used where a request names no model.",
        }
        widgets: dict[str, forms.Widget] = {
            "upstream_url": forms.TextInput(
                {"list": "upstreams", "placeholder": "https://api.openai.com/v1", "inputmode": "url"}
            ),
            "model": forms.TextInput({"list": "models", "autocomplete": "off"}),
        }


class NewBotForm(UpstreamForm):
    name = forms.CharField(max_length=64, widget=forms.TextInput({"placeholder": "support-bot", "autocomplete": "off"}))

    class Meta(UpstreamForm.Meta):
        fields = ["name", "kind", "mode", "fallback_text", *UpstreamForm.Meta.fields]
        labels = UpstreamForm.Meta.labels | {"fallback_text": "Fallback line"}
        widgets = UpstreamForm.Meta.widgets | {"fallback_text": forms.Textarea({"rows": 2})}

    def clean_name(self) -> str:
        """A name goes into addresses and commands, so "Support bot" becomes "Support-bot"."""
        return "-".join(self.cleaned_data["name"].split())


@require_http_methods(["GET", "HEAD", "POST"])
def connect(request: HttpRequest) -> HttpResponse:
    form = NewBotForm(request.POST if request.method == "POST" else None)
    if form.is_valid():
        key = create_bot(form.instance)
        return _show_key(request, form.instance, key)
    context = {
        "form": form,
        "kinds": KIND_HINTS.items(),
        "modes": MODE_HINTS.items(),
        "bots": bots_with_status(),
        "key_dropped": bool(form.data.get("upstream_key")),
    }
    return render(request, "connect/index.html", context)


@require_safe
@never_cache
def instructions(request: HttpRequest, pk: int) -> HttpResponse:
    bot = get_object_or_404(Bot, pk=pk)
    carried = request.COOKIES.get(KEY_COOKIE, "")
    key = carried if key_digest(carried) == bot.key_digest else ""
    origin = settings.GUARDIAN_URL or request.build_absolute_uri("/").rstrip("/")
    address = urlsplit(origin)
    in_container = f"{address.scheme}://host.docker.internal{f':{address.port}' if address.port else ''}/v1"
    context = {
        "bot": bot,
        "key": key,
        "connected": has_replied(bot),
        "attempt": latest_attempt(bot),
        "base_url": f"{origin}/v1",
        "container_url": in_container if address.hostname in LOOPBACK else "",
        "clients": CLIENTS.items(),
        "snippets": snippets(origin, key or "YOUR_BOT_KEY", bot.model or "YOUR_MODEL"),
    }
    response = render(request, "connect/bot.html", context)
    if carried:
        response.delete_cookie(KEY_COOKIE, path=request.path, samesite="Strict")
    return response


@require_safe
def status(request: HttpRequest, pk: int) -> HttpResponse:
    bot = get_object_or_404(Bot, pk=pk)
    connected, attempt = has_replied(bot), latest_attempt(bot)
    # No news leaves the page alone, so that a screen reader is not told the same thing every two seconds.
    failed = str(attempt.pk) if attempt and attempt.error else ""
    if not connected and failed == request.GET.get("failed", ""):
        return HttpResponse(status=204)
    return render(request, "connect/_status.html", {"bot": bot, "connected": connected, "attempt": attempt})


@require_POST
def rotate(request: HttpRequest, pk: int) -> HttpResponse:
    bot = get_object_or_404(Bot, pk=pk)
    messages.success(request, "The old key no longer works.")
    return _show_key(request, bot, rotate_key(bot))


@require_POST
def try_typed_upstream(request: HttpRequest) -> HttpResponse:
    form = UpstreamForm(request.POST)
    if not form.is_valid():
        return render(request, "connect/_probe.html", {"problem": next(iter(form.errors.values()))[0]})
    return _probe(request, form.instance)


@require_POST
def try_saved_upstream(request: HttpRequest, pk: int) -> HttpResponse:
    return _probe(request, get_object_or_404(Bot, pk=pk))


def _probe(request: HttpRequest, bot: Bot) -> HttpResponse:
    if not bot.upstream_url:
        return render(request, "connect/_probe.html", {"problem": "Enter the address of the model’s server first."})
    found = probe(bot.upstream_url, bot.upstream_key, bot.model)
    is_local = urlsplit(bot.upstream_url).hostname in LOOPBACK
    return render(request, "connect/_probe.html", {"bot": bot, "probe": found, "is_local": is_local})


def _show_key(request: HttpRequest, bot: Bot, key: str) -> HttpResponse:
    page = reverse("connect_bot", args=[bot.pk])
    response = redirect(page)
    response.set_cookie(
        KEY_COOKIE, key, max_age=60, path=page, secure=request.is_secure(), httponly=True, samesite="Strict"
    )
    return response


urlpatterns = [
    path("connect/", connect, name="connect"),
    path("connect/test/", try_typed_upstream, name="test_upstream"),
    path("connect/<int:pk>/", instructions, name="connect_bot"),
    path("connect/<int:pk>/status/", status, name="connect_status"),
    path("connect/<int:pk>/test/", try_saved_upstream, name="test_bot_upstream"),
    path("connect/<int:pk>/key/", rotate, name="rotate_key"),
]
