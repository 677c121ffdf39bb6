"""The window of a stored thread."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

from django.db.models import Q, QuerySet

from conversations.models import Message, Outcome, Role, Thread
from guardian import window

COLUMNS = ("id", "role", "content", "raw", "observed", "change", "tool_calls", "tool_call_id", "position")


@dataclass(frozen=True)
class Window:
    turns: Sequence[window.Turn]

    @property
    def messages(self) -> list[window.ChatMessage]:
        return [turn.message for turn in self.turns]

    @property
    def ids(self) -> list[int]:
        return [id for turn in self.turns for id in turn.ids]

    @property
    def turns_used(self) -> int:
        return sum(turn.role not in window.SYSTEM_ROLES for turn in self.turns)

    @property
    def chars_used(self) -> int:
        return sum(turn.size for turn in self.turns if turn.role not in window.SYSTEM_ROLES)


def window_of(thread: Thread, *, halved: bool = False, answering: Message | None = None) -> Window:
    """What the model sees next. With `answering`, it ends before the next user turn."""
    bot = thread.bot
    usable = _usable(thread)
    if answering and (end := next_user_position(thread, answering)):
        usable = usable.filter(position__lt=end)
    newest = list(usable.exclude(role=Role.SYSTEM).order_by("-position").values(*COLUMNS)[: bot.window_turns])
    if len(newest) == bot.window_turns:
        newest = _from_a_user_turn(newest, usable)
    turns = window.from_first_user_turn(list(_turns(thread, newest[::-1])))
    limit = window.halve if halved else window.fit
    # Fit first, while each message is still a turn of its own: joined ones could not be cut apart.
    fitting = limit(turns, max_turns=bot.window_turns, max_chars=bot.window_chars)
    fitting = window.without_excess_replies(fitting, max_chars=bot.window_chars)
    return Window(_system_turns(thread) + window.mend(fitting, everywhere=True))


def next_user_position(thread: Thread, turn: Message) -> int | None:
    later = thread.messages.filter(role=Role.USER, position__gt=turn.position)
    return later.order_by("position").values_list("position", flat=True).first()


def _usable(thread: Thread) -> QuerySet[Message]:
    # A fallback line is Guardian's text, until the owner puts their own or the model's in its place.
    is_fallback_line = Q(outcome=Outcome.FALLBACK, change="", observed=False)
    return thread.messages.filter(~is_fallback_line, quarantined=False, discarded="")


def _from_a_user_turn(newest: list[Any], usable: QuerySet[Message]) -> list[Any]:
    """A tool loop may be longer than the window. The user turn that began it still belongs in it."""
    if any(row["role"] == Role.USER for row in newest):
        return newest
    older = usable.filter(role=Role.USER, position__lt=newest[-1]["position"]).order_by("-position")
    return newest + list(older.values(*COLUMNS)[:1])


def _system_turns(thread: Thread) -> list[window.Turn]:
    """The bot's system prompt, or else the one that the thread itself begins with."""
    if thread.bot.system_prompt:
        return [window.Turn({"role": "system", "content": thread.bot.system_prompt})]
    first = thread.messages.order_by("position").values("id", "role", "content", "quarantined").first()
    if first and first["role"] == Role.SYSTEM and not first["quarantined"]:
        return [window.Turn({"role": "system", "content": first["content"]}, [first["id"]])]
    return []


def _turns(thread: Thread, rows: list[Any]) -> Iterator[window.Turn]:
    previous = None
    for row in rows:
        unchanged = thread.bot.observing and row["observed"] and row["raw"] is not None and not row["change"]
        message = {"role": row["role"], "content": row["raw"] if unchanged else row["content"]}
        if row["tool_calls"]:
            message["tool_calls"] = row["tool_calls"]
        if row["role"] == Role.TOOL:
            message["tool_call_id"] = row["tool_call_id"]
        if message["content"].strip() or row["tool_calls"] or row["role"] == Role.TOOL:
            yield window.Turn(message, [row["id"]], after_gap=_lost_an_answer(thread, previous, row))
            previous = row


def _lost_an_answer(thread: Thread, previous: Any, row: Any) -> bool:
    """Whether a tool loop's answer was left out, as opposed to the user speaking before there was one."""
    if not (previous and previous["role"] == Role.TOOL and row["role"] == Role.USER):
        return False
    between = thread.messages.filter(position__gt=previous["position"], position__lt=row["position"])
    return between.filter(role=Role.ASSISTANT).exists()
