"""Fills a database quickly: one week goes through the write path, and the database copies it into the past."""

from datetime import timedelta
from itertools import cycle, islice

from django.core.management.color import no_style
from django.db import connection, models, transaction
from django.db.models import Max

from conversations.models import Alert, Attempt, Bot, Exchange, Finding, Message, Run, Source, Tally, Thread
from conversations.services.replies import Draft, store_turns
from conversations.services.samples import load_samples
from conversations.services.tallies import ADD
from guardian.samples import talk

COPIED = (Thread, Message, Finding, Run, Exchange, Attempt, Alert)
# A million messages then span a year, and the last week holds about 10,000 of them.
HOURS_APART = 16
LONG_THREAD, LONG_THREAD_TURNS = "long", 10_000


def fill(messages):
    load_samples()
    Bot.objects.update(is_sample=False)
    Message.objects.update(screening_due=False)
    _add_runs_and_alerts()
    sizes = {model: model.objects.aggregate(last=Max("pk"))["last"] for model in COPIED}
    tallies = list(Tally.objects.values_list("hour", "bot", "model", "provider", "counter", "count"))
    copies = max(0, round((messages - LONG_THREAD_TURNS) / sizes[Message]) - 1)
    # Oldest first, as time would have written them.
    for copy in range(1, copies + 1):
        hours = (copies + 1 - copy) * HOURS_APART
        with transaction.atomic(), connection.cursor() as cursor:
            for model in COPIED:
                cursor.execute(_copying(model, sizes, copy, hours))
            _copy_tallies(cursor, tallies, hours)
    with connection.cursor() as cursor:
        for statement in connection.ops.sequence_reset_sql(no_style(), COPIED):
            cursor.execute(statement)
    _add_long_thread()
    if connection.vendor == "postgresql":
        # What autovacuum would have done by now.
        connection.cursor().execute("VACUUM ANALYZE")


def _add_runs_and_alerts():
    for thread in Thread.objects.filter(bot__kind=Bot.Kind.AGENT):
        times = {"started_at": thread.created_at, "replied_at": thread.last_message_at, "live_until": thread.created_at}
        run = Run.objects.create(bot_id=thread.bot_id, key=thread.key, listed=True, steps=thread.reply_count, **times)
        thread.attempts.update(run=run)
    for thread in Thread.objects.filter(trip_count__gte=3):
        kind, at = Alert.Kind.THREAD_TRIPPING, thread.last_tripped_at
        Alert.objects.create(kind=kind, bot_id=thread.bot_id, thread=thread, created_at=at, state=Alert.State.UNMAILED)


def _copying(model, sizes, copy, hours):
    fields, table = model._meta.concrete_fields, model._meta.db_table
    columns = ", ".join(f'"{field.column}"' for field in fields)
    values = ", ".join(_copied(field, sizes, copy, hours) for field in fields)
    return f"INSERT INTO {table} ({columns}) SELECT {values} FROM {table} WHERE id <= {sizes[model]}"


def _copied(field, sizes, copy, hours):
    column = f'"{field.column}"'
    target = field.model if field.primary_key else field.related_model
    if target in sizes:
        return f"{column} + {copy * sizes[target]}"
    if field.name == "key":
        return f"{column} || '-{copy}'"
    if field.name == "digest":
        return f"{column} / 2 + {copy}"
    if isinstance(field, models.DateTimeField):
        is_sqlite = connection.vendor == "sqlite"
        return f"datetime({column}, '-{hours} hours')" if is_sqlite else f"{column} - interval '{hours} hours'"
    return column


def _copy_tallies(cursor, tallies, hours):
    adapt = connection.ops.adapt_datetimefield_value
    cursor.executemany(ADD, [(adapt(hour - timedelta(hours=hours)), *rest) for hour, *rest in tallies])


def _add_long_thread():
    thread = Thread(bot=Bot.objects.get(kind=Bot.Kind.COMPANION), key=LONG_THREAD, source=Source.REST)
    start = Message.objects.earliest("sent_at").sent_at
    pairs = islice(cycle(talk.COMPANION), LONG_THREAD_TURNS // 2)
    turns = [turn for pair in pairs for turn in zip(("user", "assistant"), pair, strict=True)]
    store_turns([Draft(thread, role, text, sent_at=start, sent=False) for role, text in turns])
