"""From a conversation, and what the ledger knows of it, to the turns that it adds."""

import secrets
from collections.abc import Sequence
from itertools import dropwhile, takewhile

from django.utils import timezone

from conversations.models import Bot, Role, Source, Thread, Transcript
from conversations.services.importing import merging
from conversations.services.importing.ledger import Identity
from conversations.services.importing.removed import Removed
from conversations.services.importing.writing import Addition
from conversations.services.replies import Draft
from guardian import logs
from guardian.text import storable

TITLE_CHARS = 200
ID_CHARS = 100


def whole(bot: Bot, conversation: logs.Conversation, identity: Identity, removed: Removed) -> Addition:
    """A conversation that was never loaded."""
    thread = new_thread(bot, conversation)
    drafts = removed.without_erased_copy(_drafts(thread, conversation))
    return Addition(thread, drafts, identity.added_to(Transcript(bot=bot)))


def rest(
    bot: Bot, conversation: logs.Conversation, identity: Identity, stored: Transcript, removed: Removed
) -> Addition | None:
    """What a later export adds. After an erasure, that makes a new thread of the new turns alone."""
    fresh = identity.fresh(conversation.turns, stored)
    if not fresh:
        return None
    thread = stored.thread or new_thread(bot, conversation)
    thread.bot = bot
    drafts = _drafts(thread, conversation, fresh)
    if _ends_in_mid_runaway(thread, conversation, fresh):
        drafts = list(dropwhile(lambda draft: draft.role == Role.ASSISTANT, drafts))
    in_step = thread.pk is None or thread.last_position == stored.last_position
    if not in_step:
        # The thread went on live, so it may hold the new turns already, healed or curated.
        loaded = _drafts(thread, conversation, _before(fresh[0], conversation))
        missing = {id(draft) for draft in merging.missing_from(thread, loaded + drafts)}
        drafts = removed.without_echoes(thread, [draft for draft in drafts if id(draft) in missing])
    elif thread.pk and identity.turns_have_ids:
        drafts = merging.place_by_time(thread, drafts)
    return Addition(thread, drafts, identity.added_to(stored), in_step)


def under_key(
    thread: Thread, conversation: logs.Conversation, removed: Removed, turns: Sequence[logs.Turn] | None = None
) -> Addition:
    """What a conversation adds to the thread that the owner, or Guardian's own export, named."""
    drafts = removed.without_erased(thread, _drafts(thread, conversation, turns))
    if thread.pk:
        drafts = merging.missing_from(thread, drafts)
    return Addition(thread, removed.without_echoes(thread, drafts), in_step=False)


def new_thread(bot: Bot, conversation: logs.Conversation, key: str = "") -> Thread:
    made_up = "-".join(filter(None, [conversation.format.lower().replace(" ", ""), conversation.id[:ID_CHARS]]))
    title = conversation.title
    if conversation.from_messenger and not title:
        title = ", ".join(dict.fromkeys(turn.sender for turn in conversation.turns if turn.role == "user"))
    return Thread(
        bot=bot,
        # Ids such as row numbers recur between files, and must not take a live thread's key.
        key=key or f"{storable(made_up)}-{secrets.token_hex(6)}",
        named=bool(key),
        title=storable(title[:TITLE_CHARS]),
        source=Source.IMPORT,
    )


def _ends_in_mid_runaway(thread: Thread, conversation: logs.Conversation, fresh: Sequence[logs.Turn]) -> bool:
    """Whether the first new turns are more chunks of a reply that the gate has already cut."""
    if not (thread.pk and conversation.from_messenger and fresh[0].role == "assistant"):
        return False
    before = _before(fresh[0], conversation)
    if len(logs.whole_turns(conversation, [*before, fresh[0]])) > len(logs.whole_turns(conversation, before)):
        return False
    return thread.messages.filter(position=thread.last_position, tripped=True).exists()


def _before(turn: logs.Turn, conversation: logs.Conversation) -> list[logs.Turn]:
    return list(takewhile(lambda earlier: earlier is not turn, conversation.turns))


def _drafts(thread: Thread, conversation: logs.Conversation, turns: Sequence[logs.Turn] | None = None) -> list[Draft]:
    before = _before(turns[0], conversation) if turns else []
    # A turn without a time takes that of the turn before it.
    sent_at = next((turn.sent_at for turn in turns or conversation.turns if turn.sent_at), None) or timezone.now()
    drafts = []
    for turn, context in logs.with_context(logs.whole_turns(conversation, turns), after=before):
        sent_at = turn.sent_at or sent_at
        drafts.append(
            Draft(
                thread,
                turn.role,
                turn.text,
                sent_at=sent_at,
                tool_calls=turn.tool_calls,
                tool_call_id=turn.tool_call_id,
                model=turn.model,
                prompt=context.prompt,
                system=context.system,
                earlier=context.earlier,
            )
        )
    return drafts
