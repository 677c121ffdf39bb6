"""Fills a database quickly: one week goes through the write path, and the database copies it into the past."""

from datetime import timedelta
from itertools import cycle, islice

from django.core.management.color import no_style
from django.db import connection, models, transaction
from django.db.models import Max

from conversations.models import Alert, Attempt, Bot, Exchange, Finding, Message, Run, Screening, Source, Tally, Thread
from conversations.services.replies import Draft, store_turns
from conversations.services.samples import load_samples
from conversations.services.screening import screen_batch
from conversations.services.tallies import ADD
from guardian.samples import talk

COPIED = (Thread, Message, Finding, Screening, Run, Exchange, Attempt, Alert)
# A million messages then span a year, and the last week holds about 10,000 of them.
HOURS_APART = 17
# One thread has a tenth of the messages, up to this many.
LONG_THREAD, LONG_THREAD_TURNS = "long", 10_000


class Filler:
    def __init__(self):
        load_samples()
        Bot.objects.update(is_sample=False)
        while screen_batch():
            pass
        _add_runs_and_alerts()
        self.sizes = {model: model.objects.aggregate(last=Max("pk"))["last"] for model in COPIED}
        self.tallies = list(Tally.objects.values_list("hour", "bot", "model", "provider", "counter", "count"))
        self.weeks = 1

    def grow_to(self, messages):
        long_turns = min(messages // 10, LONG_THREAD_TURNS)
        weeks = max(round((messages - long_turns) / self.sizes[Message]), self.weeks)
        # Oldest first, as time would have written them.
        for week in reversed(range(self.weeks, weeks)):
            self._copy_week(week * HOURS_APART)
        self.weeks = weeks
        with connection.cursor() as cursor:
            for statement in connection.ops.sequence_reset_sql(no_style(), COPIED):
                cursor.execute(statement)
        _lengthen_long_thread(long_turns)
        if connection.vendor == "postgresql":
            # What autovacuum would have done by now.
            connection.cursor().execute("VACUUM ANALYZE")

    @transaction.atomic
    def _copy_week(self, hours):
        shifts = {model: model.objects.aggregate(last=Max("pk"))["last"] for model in COPIED}
        adapt = connection.ops.adapt_datetimefield_value
        with connection.cursor() as cursor:
            for model in COPIED:
                cursor.execute(_copying(model, self.sizes[model], shifts, hours))
            cursor.executemany(ADD, [(adapt(hour - timedelta(hours=hours)), *rest) for hour, *rest in self.tallies])


def _add_runs_and_alerts():
    for thread in Thread.objects.filter(bot__kind=Bot.Kind.AGENT, runs=None):
        times = {"started_at": thread.created_at, "replied_at": thread.last_message_at, "live_until": thread.created_at}
        run = Run.objects.create(bot_id=thread.bot_id, key=thread.key, listed=True, steps=thread.reply_count, **times)
        thread.attempts.update(run=run)
    for thread in Thread.objects.filter(trip_count__gte=3):
        kind, at = Alert.Kind.THREAD_TRIPPING, thread.last_tripped_at
        Alert.objects.create(kind=kind, bot_id=thread.bot_id, thread=thread, created_at=at, state=Alert.State.UNMAILED)


def _copying(model, size, shifts, hours):
    fields, table = model._meta.concrete_fields, model._meta.db_table
    columns = ", ".join(f'"{field.column}"' for field in fields)
    values = ", ".join(_copied(field, shifts, hours) for field in fields)
    return f"INSERT INTO {table} ({columns}) SELECT {values} FROM {table} WHERE {model._meta.pk.column} <= {size}"


def _copied(field, shifts, hours):
    column = f'"{field.column}"'
    target = field.related_model or (field.model if field.primary_key else None)
    if target in shifts:
        return f"{column} + {shifts[target]}"
    if field.name == "key":
        return f"{column} || '-{hours}'"
    if field.name == "digest":
        return f"{column} / 2 + {hours}"
    if isinstance(field, models.DateTimeField):
        is_sqlite = connection.vendor == "sqlite"
        return f"datetime({column}, '-{hours} hours')" if is_sqlite else f"{column} - interval '{hours} hours'"
    return column


def _lengthen_long_thread(turns):
    bot = Bot.objects.get(kind=Bot.Kind.COMPANION)
    thread, _ = Thread.objects.get_or_create(bot=bot, key=LONG_THREAD, source=Source.REST)
    start = Message.objects.earliest("sent_at").sent_at
    pairs = islice(cycle(talk.COMPANION), (turns - thread.message_count) // 2)
    added = [turn for pair in pairs for turn in zip(("user", "assistant"), pair, strict=True)]
    store_turns([Draft(thread, role, text, sent_at=start, sent=False) for role, text in added])
