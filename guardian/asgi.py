import os

import django

os.environ.setdefault("DJANGO_SETTINGS_MODULE", "guardian.settings")
django.setup(set_prefix=False)

# These import models, which need the set-up above.
from conversations.api.asgi import ApiHandler, serves  # noqa: E402
from conversations.queries.prices import load_price_list  # noqa: E402
from guardian.pages import PageHandler, Receive, Scope, Send  # noqa: E402

api, pages = ApiHandler(), PageHandler()
# Otherwise the first reply would wait for it, while holding the write lock.
load_price_list()


async def application(scope: Scope, receive: Receive, send: Send) -> None:
    await (api if scope["type"] == "http" and serves(scope["path"]) else pages)(scope, receive, send)
