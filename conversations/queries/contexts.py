"""What stood before stored replies, for running the rules on them again. A batch takes a fixed number of queries."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Any

from django.db.models import OuterRef, QuerySet, Subquery

from conversations.models import Message, Outcome, Role
from guardian.window import EARLIER_REPLIES

type Ids = QuerySet[Message, Any]


@dataclass(frozen=True, slots=True)
class Context:
    prompt: str
    # A proxy client and an imported log bring their own system prompt. Other threads have the bot's.
    system: str
    earlier: Sequence[str]


def earlier_replies(reply_ids: Sequence[int]) -> dict[int, list[str]]:
    """For each reply, the bot's latest replies before it in its thread, oldest first."""
    found = _texts_of(reply_ids, _earlier())
    return {id: [text for text in texts if text] for id, texts in found.items()}


def contexts_of(reply_ids: Sequence[int]) -> dict[int, Context]:
    first_turn = Message.objects.filter(thread=OuterRef("thread")).order_by("position").values("pk")[:1]
    system = Message.objects.filter(pk=OuterRef("first_turn"), role=Role.SYSTEM, quarantined=False).values("pk")
    prompt = _before().filter(role=Role.USER)[:1]
    found = _texts_of(reply_ids, [prompt, system, *_earlier()], first_turn=Subquery(first_turn))
    bot_prompts = dict(Message.objects.filter(pk__in=reply_ids).values_list("pk", "bot__system_prompt"))
    return {
        id: Context(prompt, system or bot_prompts.get(id, ""), [text for text in earlier if text])
        for id, (prompt, system, *earlier) in found.items()
    }


def _before() -> Ids:
    turns = Message.objects.filter(thread=OuterRef("thread"), position__lt=OuterRef("position"), discarded="")
    return turns.order_by("-position").values("pk")


def _earlier() -> list[Ids]:
    replies = _before().filter(role=Role.ASSISTANT, quarantined=False).exclude(outcome=Outcome.FALLBACK)
    return [replies[back : back + 1] for back in reversed(range(EARLIER_REPLIES))]


def _texts_of(reply_ids: Sequence[int], turns: Iterable[Ids], **aliases: Subquery) -> dict[int, list[str]]:
    """Neighbouring replies share most of these turns, so find the ids first and read each text once."""
    replies = Message.objects.filter(pk__in=reply_ids).alias(**aliases)
    rows = list(replies.values_list("pk", *(Subquery(turn) for turn in turns)))
    wanted = {id for _, *ids in rows for id in ids if id}
    texts = dict(Message.objects.filter(pk__in=wanted).values_list("pk", "content"))
    return {reply: [texts.get(id, "") for id in ids] for reply, *ids in rows}
