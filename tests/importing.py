"""Short ways to load a log and to see what was stored."""

import io
import json

from conversations.queries.export import export_bot
from conversations.services.importing import load_log
from guardian import logs
from tests.logs.samples import as_bytes


def load(bot, log, *, key="", **options):
    return load_log(io.BytesIO(as_bytes(log)), bot, logs.Options(**{"assistant": "Bot"} | options), thread_key=key)


def export(bot, *, raw=False):
    return "".join(export_bot(bot, raw=raw))


def history(bot):
    """The texts of the clean export, thread by thread."""
    return [[turn["content"] for turn in json.loads(line)["messages"]] for line in export(bot).splitlines()]
