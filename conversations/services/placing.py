"""Where new messages stand in their threads, and the totals that threads keep of them."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime

from django.db import connection
from django.db.models import F

from conversations.models import Message, Role, Thread
from conversations.services.inserting import insert


def place(messages: Sequence[Message]) -> None:
    """Put each message without a position at the end of its thread. Save new threads, and update the others."""
    by_thread: dict[int, list[Message]] = defaultdict(list)
    for message in messages:
        by_thread[id(message.thread)].append(message)
    new_threads: list[Thread] = []
    for turns in by_thread.values():
        thread = turns[0].thread
        appended = [message for message in turns if not message.position]
        growth = _Growth.of(turns, len(appended))
        if thread.pk is None:
            growth.start(thread)
            new_threads.append(thread)
        else:
            growth.add_to(thread)
        for from_end, message in enumerate(reversed(appended)):
            message.position = thread.last_position - from_end * Message.POSITION_GAP
    insert(new_threads)


def room_before(thread: Thread, position: int, count: int) -> range:
    """Positions for `count` turns just before the one at `position`, which may move on. The thread must be locked."""
    earlier = thread.messages.filter(position__lt=position).order_by("-position")
    floor = earlier.values_list("position", flat=True).first() or 0
    if position - floor <= count:
        shift = count * Message.POSITION_GAP
        thread.messages.filter(position__gte=position).update(position=F("position") + shift)
        Thread.objects.filter(pk=thread.pk).update(last_position=F("last_position") + shift)
        position += shift
    step = (position - floor) // (count + 1)
    return range(floor + step, floor + step * count + 1, step)


@dataclass(frozen=True)
class _Growth:
    positions: int
    messages: int
    replies: int
    trips: int
    first_at: datetime
    last_at: datetime
    tripped_at: datetime | None

    # One statement locks the row, adds to it and reads it back, so a stale thread object does no harm.
    ADD = f"""
        UPDATE {Thread._meta.db_table} SET
            last_position = last_position + %(positions)s,
            message_count = message_count + %(messages)s,
            reply_count = reply_count + %(replies)s,
            trip_count = trip_count + %(trips)s,
            last_message_at = CASE WHEN message_count > 0 AND last_message_at > %(last_at)s
                THEN last_message_at ELSE %(last_at)s END,
            last_tripped_at = CASE WHEN %(trips)s = 0 OR last_tripped_at > %(tripped_at)s
                THEN last_tripped_at ELSE %(tripped_at)s END
        WHERE id = %(id)s
        RETURNING last_position, message_count, reply_count, trip_count
    """

    @classmethod
    def of(cls, turns: Sequence[Message], appended: int) -> _Growth:
        times = [turn.sent_at for turn in turns]
        trip_times = [turn.sent_at for turn in turns if turn.tripped]
        return cls(
            positions=appended * Message.POSITION_GAP,
            messages=len(turns),
            replies=sum(turn.role == Role.ASSISTANT for turn in turns),
            trips=len(trip_times),
            first_at=min(times),
            last_at=max(times),
            tripped_at=max(trip_times, default=None),
        )

    def start(self, thread: Thread) -> None:
        thread.last_position, thread.message_count = self.positions, self.messages
        thread.reply_count, thread.trip_count = self.replies, self.trips
        thread.created_at, thread.last_message_at, thread.last_tripped_at = self.first_at, self.last_at, self.tripped_at

    def add_to(self, thread: Thread) -> None:
        adapt = connection.ops.adapt_datetimefield_value
        times = {"last_at": adapt(self.last_at), "tripped_at": adapt(self.tripped_at or self.last_at)}
        with connection.cursor() as cursor:
            cursor.execute(self.ADD, vars(self) | times | {"id": thread.pk})
            totals = cursor.fetchone()
        if totals is None:
            raise Thread.DoesNotExist("The thread was erased.")
        thread.last_position, thread.message_count, thread.reply_count, thread.trip_count = totals
