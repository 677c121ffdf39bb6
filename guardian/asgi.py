# ruff: noqa: E402
import asyncio
import os

import django
from django.core.signals import request_started
from django.db import close_old_connections, reset_queries

os.environ.setdefault("DJANGO_SETTINGS_MODULE", "guardian.settings")
django.setup(set_prefix=False)

# These import models, which need the set-up above.
from conversations.api.asgi import ApiHandler, serves
from conversations.queries.prices import load_price_list
from conversations.services.executor import close_connections
from guardian import upstream
from guardian.pages import PageHandler
from guardian.receiving import Receive, Scope, Send

api, pages = ApiHandler(), PageHandler()
# Both handlers look after their own connections, and these two would cost each request a trip to another thread.
request_started.disconnect(close_old_connections)
request_started.disconnect(reset_queries)
# Otherwise the first reply would wait for it, while holding the write lock.
load_price_list()


async def application(scope: Scope, receive: Receive, send: Send) -> None:
    if scope["type"] == "lifespan":
        await _lifespan(receive, send)
    else:
        await (api if serves(scope["path"]) else pages)(scope, receive, send)


async def _lifespan(receive: Receive, send: Send) -> None:
    await receive()
    await send({"type": "lifespan.startup.complete"})
    await receive()
    await upstream.close()
    # It waits behind the last replies' writes, and lets SQLite fold its log into the database file.
    await asyncio.to_thread(close_connections)
    await send({"type": "lifespan.shutdown.complete"})
