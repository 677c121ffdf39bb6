"""The poison trail: the later replies that had a turn in their window."""

from collections.abc import Iterator
from dataclasses import dataclass

from django.db.models import Exists, OuterRef

from conversations.models import Attempt, Message, Role
from guardian import window

# A proxy client may resend a turn for ever, so the search ends after this many replies.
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
    attempts = Attempt.objects.filter(
        thread=turn.thread_id, window_floor__lte=turn.pk, message__position__gt=turn.position
    )
    # The ids first: a database would otherwise read every attempt's window in order to sort them.
    nearest = list(attempts.order_by("message__position").values_list("pk", flat=True)[: REACH + 1])
    windows = Attempt.objects.filter(pk__in=nearest[:REACH]).values_list("message", "window")
    recorded = {reply_id for reply_id, ids in windows if turn.pk in ids}
    derived = set() if turn.discarded else set(_derived(turn))
    found = Message.objects.filter(pk__in=recorded | derived).defer("raw", "healed", "reasoning").order_by("position")
    replies = list(found)
    return Trail(replies[:REACH], derived, is_cut_short=len(nearest) > REACH or len(replies) > REACH)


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
