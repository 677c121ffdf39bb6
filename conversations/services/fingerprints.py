"""Remembering removed text, so that it cannot come back by any route.

Fingerprints are never taken away. They lead to their message, and its state on the day decides what happens.
"""

from collections.abc import Iterable, Iterator

from conversations.models import Fingerprint, Message, Outcome, Role, Thread
from conversations.queries.fingerprints import external_id_digest, scope_of
from conversations.services.batches import ids_of, in_batches
from conversations.services.inserting import insert
from guardian import fingerprints

Kind = Fingerprint.Kind


def of_texts(thread: Thread, message: Message | None, texts: Iterable[str]) -> Iterator[Fingerprint]:
    """Unsaved fingerprints of texts that a message has had."""
    key, scope = thread.bot.digest_key, scope_of(thread.bot, thread.key)
    distinct = {text for text in texts if text.strip()}
    digests = {
        Kind.WORDING: {fingerprints.wording_digest(key, text) for text in distinct},
        Kind.PASSAGE: {digest for text in distinct for digest in fingerprints.passage_digests(key, text)},
    }
    for kind, found in digests.items():
        for digest in found:
            yield Fingerprint(bot_id=thread.bot_id, kind=kind, digest=digest, scope=scope, message=message)


def remember_erased(thread: Thread, messages: Iterable[Message], *, lead_in_before: int | None) -> None:
    """Call this before messages are erased. Those before that position may be a greeting or worked examples."""
    rows: list[Fingerprint] = []
    for message in messages:
        if lead_in_before is not None and message.position < lead_in_before and _is_untouched(message):
            rows += _of_deleted(thread, message, Kind.LEAD_IN)
            continue
        rows += _of_deleted(thread, message, Kind.TURN)
        if message.role == Role.ASSISTANT:
            rows += of_texts(thread, None, [message.raw_text, message.content])
    insert(rows)


def remember_expired(thread: Thread, messages: Iterable[Message]) -> None:
    """Text that was cut or curated already has its passages remembered. For healthy text they would outweigh it."""
    kinds = ((message, Kind.EXPIRED if _is_untouched(message) else Kind.TURN) for message in messages)
    insert([row for message, kind in kinds for row in _of_deleted(thread, message, kind)])


def erase_expired(thread: Thread) -> None:
    """An erasure covers the turns that had expired before it. Any of them may have been the thread's lead-in."""
    expired = thread.bot.fingerprints.filter(kind=Kind.EXPIRED, scope=scope_of(thread.bot, thread.key))
    for batch in in_batches(ids_of(expired)):
        Fingerprint.objects.filter(pk__in=batch).update(kind=Kind.LEAD_IN)


def _is_untouched(message: Message) -> bool:
    return not (message.tripped or message.change or message.quarantined or message.outcome == Outcome.FALLBACK)


def _of_deleted(thread: Thread, message: Message, kind: Fingerprint.Kind) -> Iterator[Fingerprint]:
    bot, marks = thread.bot, {message.digest: kind}
    if message.raw is not None and message.content.strip():
        # A client or an export holds the turn as it was healed or edited.
        marks[fingerprints.turn_digest(bot.digest_key, message.role, message.content, message.tool_calls)] = kind
    if message.external_id:
        marks[external_id_digest(bot, message.external_id)] = Kind.EXTERNAL_ID
    scope = scope_of(bot, thread.key)
    return (Fingerprint(bot=bot, kind=its_kind, digest=digest, scope=scope) for digest, its_kind in marks.items())
