"""A conversation's turns as the gate should see them."""

from collections.abc import Iterable, Iterator
from typing import NamedTuple

from guardian.logs.conversation import Conversation, Turn
from guardian.logs.messengers import join_chunks
from guardian.window import EARLIER_REPLIES


class Context(NamedTuple):
    """What was said before a turn. The gate spares what the user or the system prompt asked for."""

    prompt: str = ""
    system: str = ""
    earlier: tuple[str, ...] = ()

    def after(self, turn: Turn) -> Context:
        if turn.role == "user":
            return Context(turn.text, self.system, self.earlier)
        if turn.role == "system" and not self.system:
            return Context(self.prompt, turn.text, self.earlier)
        if turn.role == "assistant" and turn.text:
            return Context(self.prompt, self.system, (*self.earlier, turn.text)[-EARLIER_REPLIES:])
        return self


def whole_turns(conversation: Conversation, turns: Iterable[Turn] | None = None) -> list[Turn]:
    """All of a conversation's turns, or the given ones, with chunks joined and without hidden turns."""
    visible = [turn for turn in (conversation.turns if turns is None else turns) if not turn.hidden]
    return list(join_chunks(visible)) if conversation.from_messenger else visible


def with_context(turns: Iterable[Turn], *, after: Iterable[Turn] = ()) -> Iterator[tuple[Turn, Context]]:
    context = Context()
    for turn in after:
        context = context.after(turn)
    for turn in turns:
        yield turn, context
        context = context.after(turn)
