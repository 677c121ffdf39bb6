"""Knowing whole turns again after they were erased, or deleted for their age."""

from collections import defaultdict
from collections.abc import Collection, Mapping
from dataclasses import dataclass, field
from typing import Any

from conversations.models import Bot, Fingerprint, Message, Thread
from conversations.queries.fingerprints import LONG_LETTERS, in_batches, scope_of

Kind = Fingerprint.Kind
# From the digest of a deleted turn to its kind of fingerprint.
type Kinds = dict[int, int]


@dataclass
class DeletedHistory:
    """Turns of a proxy client's history, by digest."""

    # Some thread still holds these, such as a character's greeting, so they did not go with one that was erased.
    common: set[int]
    erased: set[int] = field(default_factory=set)
    expired: set[int] = field(default_factory=set)


def deleted_from(thread: Thread, digests: Collection[int]) -> Kinds:
    """Which of these turns were deleted under this thread's key."""
    scope = scope_of(thread.bot, thread.key)
    return _by_scope(thread.bot, digests, scope=scope)[scope]


def deleted_history(thread: Thread, texts: Mapping[int, str], sent: Collection[int]) -> DeletedHistory:
    """What became of the turns that the thread lacks. `texts` has those by digest, and `sent` all of the request's."""
    bot, own_scope = thread.bot, scope_of(thread.bot, thread.key)
    history = DeletedHistory(_still_stored(bot, texts))
    # Outside its own thread, one turn in common proves nothing.
    chats = {
        scope: kinds
        for scope, kinds in _by_scope(bot, texts.keys() - history.common).items()
        if len(kinds) > 1 and sum(len(texts[digest]) for digest in kinds) >= LONG_LETTERS
    }
    chats[own_scope] = deleted_from(thread, texts)
    # A greeting or worked examples open new chats too. They go only from a request that carries the erased one on.
    led_in = [scope for scope, kinds in chats.items() if Kind.LEAD_IN in kinds.values()]
    carried_on = set(_by_scope(bot, sent, scope__in=led_in, kind=Kind.TURN)) if led_in else set()
    for scope, kinds in chats.items():
        for digest, kind in kinds.items():
            if kind == Kind.EXPIRED:
                history.expired.add(digest)
            elif kind == Kind.TURN or scope in carried_on or (scope == own_scope and digest not in history.common):
                history.erased.add(digest)
    return history


def _still_stored(bot: Bot, digests: Collection[int]) -> set[int]:
    # A bot that was restored from another's export has its digests. In SQL, this filter could pick a worse index.
    queries = (Message.objects.filter(digest__in=batch).values_list("digest", "bot") for batch in in_batches(digests))
    return {digest for query in queries for digest, bot_id in query.distinct() if bot_id == bot.pk}


def _by_scope(bot: Bot, digests: Collection[int], **filters: Any) -> dict[int, Kinds]:
    """A turn that was deleted twice has the stricter kind."""
    found: dict[int, Kinds] = defaultdict(dict)
    for batch in in_batches(digests):
        rows = bot.fingerprints.filter(digest__in=batch, kind__in=Fingerprint.DELETED_TURNS, **filters)
        for scope, digest, kind in rows.values_list("scope", "digest", "kind"):
            found[scope][digest] = min(kind, found[scope].get(digest, kind))
    return found
