from collections import Counter
from collections.abc import Iterable, Iterator
from datetime import UTC, datetime

from django.db import connection

from conversations.models import Message, Tally

type Key = tuple[datetime, int, str, str, str]

# The ORM can overwrite on a conflict, but cannot add. Both databases take this as it is.
ADD = f"""
    INSERT INTO {Tally._meta.db_table} (hour, bot_id, model, provider, counter, count) VALUES (%s, %s, %s, %s, %s, %s)
    ON CONFLICT (hour, bot_id, model, provider, counter)
    DO UPDATE SET count = {Tally._meta.db_table}.count + excluded.count
"""


def tally(replies: Iterable[tuple[Message, Iterable[str]]], sign: int = 1) -> None:
    """Count replies, each with the names of its enforced rules. A sign of -1 takes them out again."""
    counts = Counter(key for reply, rules in replies for key in _keys(reply, rules))
    adapt = connection.ops.adapt_datetimefield_value
    # One order of rows for all writers, or two of them could deadlock.
    rows = [(adapt(key[0]), *key[1:], sign * count) for key, count in sorted(counts.items())]
    if rows:
        with connection.cursor() as cursor:
            cursor.executemany(ADD, rows)


def _keys(reply: Message, rules: Iterable[str]) -> Iterator[Key]:
    hour = reply.sent_at.astimezone(UTC).replace(minute=0, second=0, microsecond=0)
    counters = ["replies", *(f"rule:{rule}" for rule in set(rules))]
    if reply.tripped:
        counters.append("tripped")
    if reply.tripped and not reply.broke_off:
        counters.append(f"outcome:{reply.outcome}")
    return ((hour, reply.bot_id, reply.model, reply.provider, counter) for counter in counters)
