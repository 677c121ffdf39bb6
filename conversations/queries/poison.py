"""The poison trail: the later replies that had a turn in their window."""

from collections.abc import Iterator
from dataclasses import dataclass

import orjson
from django.db.models import Exists, OuterRef, QuerySet, TextField
from django.db.models.functions import Cast, Coalesce, Left

from conversations.models import Attempt, Message, Role, Source
from conversations.queries.replies import LONG_COLUMNS, PREVIEW_CHARS
from guardian import window

# A proxy client may resend a turn for ever, so the search covers this many replies, and then this many that tripped.
REACH = 200


@dataclass(frozen=True)
class Trail:
    replies: list[Message]
    # Those that record no window, as imported replies do not. The bot's window rule stands in for one.
    derived_ids: set[int]
    is_cut_short: bool

    @property
    def trips(self) -> int:
        return sum(reply.tripped for reply in self.replies)


def trail_of(turn: Message) -> Trail:
    later = Attempt.objects.filter(thread=turn.thread_id, message__position__gt=turn.position)
    # A proxy client's system prompt goes with each of its requests, and no window records it.
    is_always_sent = turn.role == Role.SYSTEM and turn.thread.source == Source.PROXY
    if not is_always_sent:
        later = later.filter(window_floor__lte=turn.pk)
    # The ids first: a database would otherwise read every attempt's window in order to sort them.
    ids = later.order_by("message__position").values_list("pk", flat=True)
    nearest = list(ids[: REACH + 1])
    is_cut_short = len(nearest) > REACH
    far_trips = list(ids.filter(message__tripped=True).exclude(pk__in=nearest[:REACH])[:REACH]) if is_cut_short else []
    derived = [] if turn.discarded else list(_derived(turn))
    attempts = Attempt.objects.filter(pk__in=nearest[:REACH] + far_trips)
    seen_by = list(attempts.values_list("message", flat=True)) if is_always_sent else _recorded(turn, attempts)
    found = Message.objects.filter(pk__in=seen_by + derived[:REACH])
    previews = found.defer(*LONG_COLUMNS).annotate(start=Left(Coalesce("raw", "content"), PREVIEW_CHARS))
    return Trail(list(previews.order_by("position")), set(derived), is_cut_short or len(derived) > REACH)


def _recorded(turn: Message, attempts: QuerySet[Attempt]) -> list[int]:
    """The replies of those attempts whose windows held the turn. A proxy client's window can be its whole history."""
    windows = attempts.values_list("message", Cast("window", TextField()))
    return [reply_id for reply_id, ids in windows.iterator(50) if turn.pk in orjson.loads(ids)]


def _derived(turn: Message) -> Iterator[int]:
    """Replay the window rule on the raw texts, since no gate stood between them and the model."""
    bot = turn.thread.bot
    rows = (
        turn.thread.messages.filter(discarded="")
        .annotate(is_recorded=Exists(Attempt.objects.filter(message=OuterRef("pk"))))
        .defer("healed", "reasoning")
    )
    earlier = rows.filter(position__lte=turn.position).order_by("-position")[: bot.window_turns]
    history = [_as_turn(message) for message in list(earlier)[::-1]]
    for message in rows.filter(position__gt=turn.position).order_by("position")[: 2 * (REACH + 1)].iterator(50):
        if message.role == Role.ASSISTANT:
            history = window.fit(history, max_turns=bot.window_turns, max_chars=bot.window_chars)
            if not any(turn.pk in kept.ids for kept in history):
                return
            if not message.is_recorded:
                yield message.pk
        history.append(_as_turn(message))


def _as_turn(message: Message) -> window.Turn:
    chat = {"role": message.role, "content": message.raw_text, "tool_calls": message.tool_calls}
    return window.Turn(chat, [message.pk])
