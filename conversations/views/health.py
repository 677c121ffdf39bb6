"""What the server says about itself, to anyone."""

import sys

from django.contrib.auth.decorators import login_not_required
from django.core.exceptions import DisallowedHost
from django.db import InterfaceError, OperationalError, connection
from django.http import HttpRequest, HttpResponse
from django.urls import path
from django.views import defaults
from django.views.decorators.cache import never_cache


@login_not_required
@never_cache
def healthz(request: HttpRequest) -> HttpResponse:
    try:
        with connection.cursor() as cursor:
            cursor.execute("SELECT 1")
    except InterfaceError, OperationalError:
        return _database_is_away()
    return _plain("ok", 200)


def server_error(request: HttpRequest) -> HttpResponse:
    if isinstance(sys.exception(), InterfaceError | OperationalError):
        return _database_is_away()
    return defaults.server_error(request)


def bad_request(request: HttpRequest, exception: Exception) -> HttpResponse:
    if isinstance(exception, DisallowedHost):
        return _plain(
            "Guardian does not answer to this address. Set GUARDIAN_URL to it, and start Guardian again.", 400
        )
    return defaults.bad_request(request, exception)


def _database_is_away() -> HttpResponse:
    response = _plain("Guardian cannot use its database just now. Try again in a moment.", 503)
    response["Retry-After"] = "5"
    return response


def _plain(text: str, status: int) -> HttpResponse:
    return HttpResponse(f"{text}\n", status=status, content_type="text/plain; charset=utf-8")


urlpatterns = [path("healthz", healthz, name="healthz")]
