"""What every page shares: its security headers, the owner's time zone, and honest answers to htmx."""

import functools
import zoneinfo
from collections.abc import Callable
from inspect import iscoroutinefunction
from typing import Any

from asgiref.sync import sync_to_async
from django.conf import settings
from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import resolve_url
from django.utils import timezone
from django.utils.cache import patch_vary_headers
from django.utils.decorators import sync_and_async_middleware
from django_htmx.http import trigger_client_event

from conversations.queries.installation import installation

POLICY = (
    "default-src 'self'; img-src 'self' data:; object-src 'none'; "
    "base-uri 'none'; form-action 'self'; frame-ancestors 'none'"
)
ZONE_COOKIE = "guardian_zone"

zone_names = functools.cache(zoneinfo.available_timezones)


@sync_and_async_middleware
def dashboard(get_response: Callable[[HttpRequest], Any]) -> Callable[[HttpRequest], Any]:
    def handle(request: HttpRequest) -> HttpResponse:
        with timezone.override(_owners_zone(request) if _has_session(request) else None):
            response = get_response(request)
        return _secured(_for_htmx(request, response) if _is_htmx(request) else response)

    # A bot's call has neither a session nor htmx, and so never waits for a thread here.
    async def handle_async(request: HttpRequest) -> HttpResponse:
        with timezone.override(await sync_to_async(_owners_zone)(request) if _has_session(request) else None):
            response = await get_response(request)
        return _secured(await sync_to_async(_for_htmx)(request, response) if _is_htmx(request) else response)

    return handle_async if iscoroutinefunction(get_response) else handle


def _has_session(request: HttpRequest) -> bool:
    return settings.SESSION_COOKIE_NAME in request.COOKIES


def _is_htmx(request: HttpRequest) -> bool:
    return "HTTP_HX_REQUEST" in request.META


def _owners_zone(request: HttpRequest) -> str | None:
    """The zone in the settings, or until one is set, the browser's."""
    name = installation().time_zone or request.COOKIES.get(ZONE_COOKIE)
    return name if name in zone_names() else None


def _for_htmx(request: HttpRequest, response: HttpResponse) -> HttpResponse:
    if response.get("Location", "").startswith(resolve_url(settings.LOGIN_URL)):
        # htmx would follow the redirect and swap the login form into the page.
        return HttpResponse("You are logged out.", status=401, content_type="text/plain")
    is_leaving = any(header in response for header in ("Location", "HX-Redirect", "HX-Refresh"))
    if not is_leaving:
        toasts = [{"text": str(message), "tone": message.level_tag} for message in messages.get_messages(request)]
        if toasts:
            trigger_client_event(response, "toasts", {"items": toasts, "target": "body"})
    return response


def _secured(response: HttpResponse) -> HttpResponse:
    if response.get("Content-Type", "").startswith("text/html"):
        response.setdefault("Content-Security-Policy", POLICY)
        # Pages hold private chats, and the back button must not show a decision that has since changed.
        response.setdefault("Cache-Control", "no-store")
        patch_vary_headers(response, ["HX-Request"])
    return response
