from typing import Any

from django.contrib.auth.decorators import login_not_required
from django.http import HttpRequest, HttpResponse
from django.urls import URLPattern, path, re_path
from ninja import NinjaAPI
from ninja.errors import HttpError, ValidationError
from ninja.parser import Parser
from ninja.security.base import AuthBase

from conversations.models import Bot
from guardian.refusals import Refusal

from . import proxy, rest, runs
from .access import caller
from .bodies import invalid, json_object
from .errors import error_response


class BotKey(AuthBase):
    openapi_type = "http"
    openapi_scheme = "bearer"

    def __init__(self) -> None:
        super().__init__()
        self.is_async = True

    async def __call__(self, request: HttpRequest) -> Bot:
        return await caller(request)


class BoundedParser(Parser):
    def parse_body(self, request: HttpRequest) -> dict[str, Any]:
        return json_object(request.body)


api = NinjaAPI(
    title="Guardian",
    version="1",
    description="Gate a bot's replies, and keep its history healthy.",
    urls_namespace="api",
    auth=BotKey(),
    parser=BoundedParser(),
)
api.add_router("", rest.router)
api.add_router("", runs.router)


@api.exception_handler(Exception)
def failed(request: HttpRequest, error: Exception) -> HttpResponse:
    return error_response(error)


@api.exception_handler(HttpError)
def unreadable(request: HttpRequest, error: HttpError) -> HttpResponse:
    # Ninja wraps what the parser raises, and hides its message.
    return error_response(error.__cause__ if isinstance(error.__cause__, Refusal) else invalid(str(error)))


@api.exception_handler(ValidationError)
def misshapen(request: HttpRequest, error: ValidationError) -> HttpResponse:
    faults = (f"{_field(fault['loc'])}: {fault['msg']}" for fault in error.errors[:5])
    return error_response(Refusal(422, "invalid_request", "; ".join(faults)))


def _field(location: tuple[int | str, ...]) -> str:
    # Pydantic adds which member of a union it tried, in words of its own that are no field's name.
    steps = (str(step) for step in location[2:] or location[-1:])
    return ".".join(step for step in steps if step.isidentifier() or step.isdecimal())


_patterns, _app, _namespace = api.urls
for _pattern in _patterns:
    # The description of the API is for the owner, who logs in. Everything else takes a bot's key.
    if isinstance(_pattern, URLPattern) and _pattern.name not in ("openapi-json", "openapi-view", "api-root"):
        login_not_required(_pattern.callback)

urlpatterns = [
    path("v1/chat/completions", proxy.chat_completions),
    path("v1/embeddings", proxy.embeddings),
    re_path(r"^v1/models(?:/(?P<name>.+))?$", proxy.models),
    path("v1/<path:path>", proxy.other),
    path("api/v1/", (_patterns, _app, _namespace)),
]
