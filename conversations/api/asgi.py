"""The API's own ASGI application. Bots need none of the dashboard's middleware, which would add to every reply."""

from functools import cached_property

from django.core.handlers.asgi import ASGIHandler, ASGIRequest
from django.core.handlers.exception import convert_exception_to_response
from django.http import HttpRequest
from django.http.response import HttpResponseBase

from guardian.receiving import Receive, Scope, Send, limited
from guardian.refusals import Refusal

from .access import authenticate
from .errors import ERRORS, error_response

# The last is where a client lands whose base_url lacks its /v1.
PREFIXES = ("/v1/", "/api/v1/", "/chat/completions")
# The owner reads these in a browser, so they are pages.
DOCS_PATHS = ("/api/v1/docs", "/api/v1/openapi.json")
# Above the 50 MB that OpenAI takes with images.
MAX_BODY_BYTES = 64 * 2**20


class ApiRequest(ASGIRequest):
    @cached_property
    def body(self) -> bytes:
        """The handler has bounded it. Django's own limit is meant for forms."""
        return self.read()


class ApiHandler(ASGIHandler):
    request_class = ApiRequest

    def load_middleware(self, is_async: bool = False) -> None:
        self._view_middleware = self._template_response_middleware = self._exception_middleware = ()
        self._middleware_chain = convert_exception_to_response(self._get_response_async)  # type: ignore[attr-defined]

    async def get_response_async(self, request: HttpRequest) -> HttpResponseBase:
        response = await super().get_response_async(request)
        if response.status_code in (404, 405) and response["Content-Type"] != "application/json":
            message = f"The API has no {request.method} call at this path. See /api/v1/docs. A base_url ends in /v1."
            refusal = error_response(Refusal(response.status_code, "no_such_call", message))
            refusal["Allow"] = response.get("Allow", "")
            return refusal
        return response

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        """Unlike Django's, this starts no thread for each request: database work has its own executor."""
        headers = dict(scope["headers"])
        try:
            # Before the body is read, so that a stranger cannot make Guardian take in a large one.
            scope["bot"] = await authenticate(headers.get(b"authorization", b"").decode("latin-1"))
            if int(headers.get(b"content-length", 0)) > MAX_BODY_BYTES:
                await _refuse_body()
            await self.handle(scope, limited(receive, MAX_BODY_BYTES, _refuse_body), send)
        except ERRORS as error:
            await self.send_response(error_response(error), send)


async def _refuse_body() -> None:
    raise Refusal(413, "body_too_large", f"The request body is larger than {MAX_BODY_BYTES // 2**20} MB.")


def serves(path: str) -> bool:
    return path.startswith(PREFIXES) and path not in DOCS_PATHS
