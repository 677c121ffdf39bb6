"""Remembering removed text, so that it cannot come back by any route.

Fingerprints are only ever added. They lead to their message, and its state on the day decides what happens.
"""

from collections.abc import Iterable, Iterator

from conversations.models import Fingerprint, Message, Role, Thread
from conversations.queries.fingerprints import external_id_digest, scope_of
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


def remember_erased(thread: Thread, messages: Iterable[Message], *, passages: bool = True) -> None:
    """Call this before messages are deleted. Without `passages`, only whole turns are recognised later."""
    bot, scope = thread.bot, scope_of(thread.bot, thread.key)
    rows: list[Fingerprint] = []
    for message in messages:
        external_id = external_id_digest(bot, message.external_id) if message.external_id else None
        marks = {Kind.TURN: message.digest, Kind.EXTERNAL_ID: external_id}
        rows += (
            Fingerprint(bot=bot, kind=kind, digest=digest, scope=scope)
            for kind, digest in marks.items()
            if digest is not None
        )
        if passages and message.role == Role.ASSISTANT:
            rows += of_texts(thread, None, [message.raw_text, message.content])
    insert(rows)
