"""Django's ASGI handler, with bounds on what the dashboard's requests can take."""

import asyncio
import io
from functools import partial

from asgiref.sync import sync_to_async
from django.conf import settings
from django.contrib.auth import SESSION_KEY
from django.contrib.sessions.backends.db import SessionStore
from django.core.handlers.asgi import ASGIHandler, ASGIRequest
from django.db import connections
from django.http import HttpRequest, HttpResponse
from django.http.response import HttpResponseBase

from guardian.receiving import Receive, Scope, Send, limited

# Each has a thread and a database connection. The rest wait their turn.
PAGES_AT_ONCE = 12
# Django writes a whole body to disk before any view can refuse it, so only the owner may send a large one.
STRANGERS_BODY_BYTES = 1024 * 1024


class BodyTooLarge(Exception):
    pass


class PageHandler(ASGIHandler):
    def __init__(self) -> None:
        super().__init__()
        self.turns = asyncio.Semaphore(PAGES_AT_ONCE)

    async def handle(self, scope: Scope, receive: Receive, send: Send) -> None:
        # An https address means that a proxy ends TLS. One that does not say so must not cause endless redirects.
        if settings.SECURE_SSL_REDIRECT and (b"x-forwarded-proto", b"http") not in scope["headers"]:
            scope = scope | {"scheme": "https"}
        receive = limited(receive, STRANGERS_BODY_BYTES, partial(self._require_owner, scope))
        try:
            await super().handle(scope, receive, send)
        except BodyTooLarge:
            refusal = HttpResponse("Log in to send more than 1 MB.\n", status=413, content_type="text/plain")
            await self.send_response(refusal, send)

    async def get_response_async(self, request: HttpRequest) -> HttpResponseBase:
        async with self.turns:
            try:
                return await super().get_response_async(request)
            finally:
                # Django would hold the connection until a slow reader had the whole page.
                await sync_to_async(connections.close_all)()

    async def _require_owner(self, scope: Scope) -> None:
        async with self.turns:
            if not await sync_to_async(_is_logged_in)(scope):
                raise BodyTooLarge


def _is_logged_in(scope: Scope) -> bool:
    try:
        return SESSION_KEY in SessionStore(ASGIRequest(scope, io.BytesIO()).COOKIES.get(settings.SESSION_COOKIE_NAME))
    finally:
        connections.close_all()
