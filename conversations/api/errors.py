"""Every error of the API has OpenAI's form, which clients already know how to show."""

import logging
from typing import Any

from django.db import InterfaceError, OperationalError
from django.http import JsonResponse

from conversations.models import Thread
from guardian.refusals import Refusal
from guardian.upstream import UpstreamError

ERRORS = (Refusal, UpstreamError, OperationalError, InterfaceError, Thread.DoesNotExist)
TYPES = {401: "authentication_error", 402: "limit_error", 403: "permission_error", 429: "rate_limit_error"}

logger = logging.getLogger(__name__)


def described(error: BaseException) -> tuple[int, dict[str, Any]]:
    if isinstance(error, UpstreamError):
        return error.status, error.details
    if isinstance(error, Thread.DoesNotExist):
        error = Refusal(410, "thread_erased", "The thread was erased meanwhile.")
    elif not isinstance(error, Refusal):
        logger.error("An API call failed", exc_info=error)
        if isinstance(error, OperationalError | InterfaceError):
            error = Refusal(503, "database_unavailable", "Guardian cannot reach its database. Try again shortly.")
        else:
            error = Refusal(500, "internal_error", "Guardian failed. Its log has the details.")
    kind = TYPES.get(error.status, "invalid_request_error" if error.status < 500 else "server_error")
    return error.status, {"message": error.message, "type": kind, "param": None, "code": error.code}


def error_response(error: BaseException, *, after_generation: bool = False) -> JsonResponse:
    status, details = described(error)
    response = JsonResponse({"error": details}, status=status)
    if wait := getattr(error, "retry_after", None):
        response["Retry-After"] = f"{wait:.0f}"
    if status == 401:
        response["WWW-Authenticate"] = "Bearer"
    # SDKs retry by themselves, which after a generation would multiply the attempts and the bill.
    generated = after_generation or (isinstance(error, UpstreamError) and not error.refused)
    if generated or (isinstance(error, Refusal) and not wait):
        response["x-should-retry"] = "false"
    return response
