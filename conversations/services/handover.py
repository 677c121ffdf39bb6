"""A thread's audit record, fit to hand to someone else.

With the bot's fingerprint key, anyone could test guesses against what is left of its erased threads. So the record
gets a key of its own, and its digests are made again with that.
"""

import json
from collections import defaultdict
from collections.abc import Iterator

from conversations.models import Bot, Thread
from conversations.queries import raw_format
from conversations.queries.export import export_thread
from conversations.queries.raw_format import Row
from conversations.services.fingerprints import of_texts
from guardian.fingerprints import turn_digest
from guardian.logs.terminal import json_line


def audit_record(thread: Thread) -> str:
    record = json.loads(b"".join(export_thread(thread, raw=True)))
    stand_in = Bot()
    record["bot"]["fingerprint_key"] = stand_in.fingerprint_key
    for turn in record["messages"]:
        received = turn["content"] if turn["raw"] is None else turn["raw"]
        turn["digest"] = str(turn_digest(stand_in.digest_key, turn["role"], received, turn["tool_calls"]))
    record["fingerprints"] = list(_fingerprints(record, Thread(bot=stand_in, key=thread.key)))
    # These were made from values that Guardian does not keep.
    record["details"]["user_digest"], record["transcripts"] = None, []
    return json_line(record) + "\n"


def _fingerprints(record: Row, thread: Thread) -> Iterator[Row]:
    """Of every text that a cut or curated turn has had."""
    earlier = defaultdict(list)
    for entry in record["curations"]:
        earlier[entry["message"]].append(entry["before"].get("content"))
    for index in sorted({row["message"] for row in record["fingerprints"]}):
        turn = record["messages"][index]
        for mark in of_texts(thread, None, filter(None, [turn["raw"], turn["content"], *earlier[index]])):
            yield {"message": index} | raw_format.FINGERPRINTS.write(vars(mark))
