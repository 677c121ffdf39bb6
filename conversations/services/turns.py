"""Storing what users and tools say."""

from django.db import transaction

from conversations.models import Bot, Message, Role, Source, Thread
from conversations.queries.fingerprints import erased_external_ids
from conversations.services.replies import Draft, store_turn
from conversations.services.threads import open_thread
from guardian.refusals import Refusal
from guardian.text import storable


@transaction.atomic
def add_turn(
    bot: Bot, thread_key: str, text: str, *, source: Source, external_id: str = "", tool_call_id: str = ""
) -> Message:
    """Store a user turn, or a tool result. A repeated `external_id` gets the turn that was stored first."""
    thread, role = open_thread(bot, thread_key, source), Role.TOOL if tool_call_id else Role.USER
    return already_stored(thread, external_id, role) or store_turn(
        Draft(thread, role, text, external_id=external_id, tool_call_id=tool_call_id)
    )


def already_stored(thread: Thread, external_id: str, role: Role) -> Message | None:
    if not external_id:
        return None
    message = with_external_id(thread, external_id)
    if message is None and erased_external_ids(thread, [storable(external_id)]):
        raise Refusal(410, "erased", "The turn with this external_id was erased, and is not stored again.")
    if message and message.role != role:
        raise Refusal(409, "external_id_taken", f"This external_id belongs to a turn whose role is {message.role}.")
    return message


def with_external_id(thread: Thread, external_id: str) -> Message | None:
    # The exclusion repeats the condition of the index, without which SQLite would not use it.
    found = thread.messages.exclude(external_id="").filter(external_id=storable(external_id))
    message = next(iter(found), None)
    if message:
        message.bot = thread.bot
    return message
