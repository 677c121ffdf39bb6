"""Deleting for good. What is derived from a message or a thread has a cascading key to it, and goes with it."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from functools import partial

from django.db import connection, transaction
from django.db.models import CASCADE, F, prefetch_related_objects

from conversations.models import Bot, Erasure, Exchange, Fingerprint, Message, Role, Source, Thread, Upload
from conversations.services.batches import delete_rows, ids_of, message_batches
from conversations.services.changes import lock_messages
from conversations.services.fingerprints import erase_expired, remember_erased, remember_expired
from conversations.services.nudges import nudge
from conversations.services.tallies import tally
from conversations.services.totals import refresh_last_trip

JOURNAL_WAIT_MS = 500
# More than this would keep the owner's request waiting for seconds.
TURNS_AT_ONCE = 1000

# Fingerprints a thread's turns just before they go.
type Remember = Callable[[Thread, Sequence[Message]], None]


def erase_soon(thread: Thread) -> bool:
    """Erase a thread now, or have a worker erase a long one. Return whether it is gone already."""
    if thread.message_count > TURNS_AT_ONCE:
        _begin_erasure(thread)
        nudge("finish_erasures")
        return False
    erase_thread(thread)
    return True


def finish_erasures() -> None:
    for thread in Thread.objects.filter(pk__in=Erasure.objects.values("thread")):
        erase_thread(thread)


def erase_thread(thread: Thread) -> None:
    """Delete a thread and all that came of it. Keyed fingerprints stay, so that its text cannot come back."""
    _begin_erasure(thread)
    _forget_upload_names(thread)
    erase_expired(thread)
    _delete_thread(thread, remember=partial(remember_erased, lead_in_before=_first_question_at(thread)))
    _empty_the_journal()


def discard_thread(thread: Thread) -> None:
    """Delete a thread without fingerprinting its turns, so that they can be stored again."""
    _delete_thread(thread, remember=None)


def expire_messages(message_ids: Iterable[int]) -> None:
    """Delete single turns of any threads for their age."""
    for batch in message_batches(list(message_ids)):
        _delete(batch, remember=remember_expired)


def delete_bot(bot: Bot) -> None:
    """Delete a bot with all its data, fingerprints included."""
    for batch in message_batches(ids_of(bot.messages.all())):
        _delete(batch, remember=None)
    delete_rows(Exchange.objects.filter(thread__bot=bot))
    _delete_dependants(bot)
    Bot.objects.filter(pk=bot.pk).delete()


@transaction.atomic
def _begin_erasure(thread: Thread) -> None:
    """From here on the thread is out of sight, and sure to go."""
    if ids_of(Thread.objects.filter(pk=thread.pk).select_for_update()):
        Erasure.objects.get_or_create(thread_id=thread.pk)


def _first_question_at(thread: Thread) -> int | None:
    """The position of a proxy thread's first question. What stands before it came with the client's first request."""
    if thread.source != Source.PROXY:
        return None
    return thread.exchanges.order_by("pk").values_list("user_turn__position", flat=True).first()


def _delete_thread(thread: Thread, *, remember: Remember | None) -> None:
    messages = Message.objects.filter(thread=thread.pk)
    for batch in message_batches(ids_of(messages)):
        _delete(batch, remember=remember)
    _delete_dependants(thread)
    with transaction.atomic():
        row = Thread.objects.filter(pk=thread.pk)
        if ids_of(row.select_for_update()):
            # A live bot may have added turns meanwhile.
            _delete(ids_of(messages), remember=remember)
            row.delete()


@transaction.atomic
def _delete(message_ids: Sequence[int], *, remember: Remember | None) -> None:
    messages = list(lock_messages(message_ids).values())
    replies = [message for message in messages if message.role == Role.ASSISTANT]
    prefetch_related_objects(replies, "findings")
    by_thread: dict[Thread, list[Message]] = defaultdict(list)
    for message in messages:
        by_thread[message.thread].append(message)
    if remember:
        for thread, turns in by_thread.items():
            remember(thread, turns)
    else:
        Fingerprint.objects.filter(message__in=message_ids).delete()
    Message.objects.filter(pk__in=message_ids).delete()
    for thread, turns in by_thread.items():
        _subtract(thread, turns)
    tally(((reply, [found.rule for found in reply.findings.all() if found.enforced]) for reply in replies), sign=-1)


def _subtract(thread: Thread, turns: Sequence[Message]) -> None:
    Thread.objects.filter(pk=thread.pk).update(
        message_count=F("message_count") - len(turns),
        reply_count=F("reply_count") - sum(turn.role == Role.ASSISTANT for turn in turns),
        trip_count=F("trip_count") - sum(turn.tripped for turn in turns),
    )
    if any(turn.tripped and turn.sent_at == thread.last_tripped_at for turn in turns):
        refresh_last_trip(thread)


def _delete_dependants(owner: Bot | Thread) -> None:
    """Do in batches what the cascade would do in one long transaction. Messages are not deleted this way."""
    for relation in owner._meta.related_objects:
        if relation.one_to_many and relation.on_delete is CASCADE and relation.related_model is not Message:
            delete_rows(relation.related_model._default_manager.filter(**{relation.field.name: owner.pk}))


def _forget_upload_names(thread: Thread) -> None:
    """A file's name often names the person. Nothing says which upload a thread came from, so all of them lose it."""
    if thread.transcripts.exists():
        finished = Upload.objects.filter(bot=thread.bot_id, state__in=[Upload.State.DONE, Upload.State.FAILED])
        finished.update(name="An earlier upload", assistant="", question=None, error="")


def _empty_the_journal() -> None:
    """SQLite zeroes deleted rows, but its write-ahead log keeps old pages until they happen to be overwritten."""
    if connection.vendor != "sqlite" or connection.in_atomic_block:
        return
    with connection.cursor() as cursor:
        [patience] = cursor.execute("PRAGMA busy_timeout").fetchone()
        # Writers wait while this waits for readers, so it gives up soon.
        cursor.execute(f"PRAGMA busy_timeout = {JOURNAL_WAIT_MS}")
        try:
            cursor.execute("PRAGMA wal_checkpoint(TRUNCATE)")
        finally:
            cursor.execute(f"PRAGMA busy_timeout = {patience}")
