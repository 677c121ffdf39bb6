"""Recognising the history that a proxy client sends: which stored turn each of its turns is."""

import functools
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from itertools import takewhile
from typing import Any, NamedTuple

from django.db.models import QuerySet

from conversations.models import Bot, Message, Role, Source, Thread
from conversations.queries import fingerprints
from conversations.queries.deleted import deleted_history
from conversations.queries.rows import Slot, prepared, slots
from guardian import aligning, resent
from guardian.fingerprints import letters, turn_digest

# Stored turns to read beyond the client's own count, for those that it does not send back.
SLACK_TURNS = 20
# How far from its place a reply that came back in chunks is looked for.
NEIGHBOURS = 4
PREFILL_CHARS = 200


class Sent(NamedTuple):
    """A turn of the client's, other than a system turn."""

    role: str
    text: str
    tool_calls: list[Any]
    digest: int


class Stored(NamedTuple):
    id: int
    thread_id: int
    position: int
    role: str
    digest: int
    content: str
    raw: str | None
    healed: str | None
    tool_calls: list[Any] | None
    outcome: str
    change: str
    quarantined: bool
    discarded: str
    observed: bool
    tripped: bool
    model: str


@dataclass
class Recognition:
    """Each mapping is by the index of a sent turn."""

    thread: Thread
    # The stored turn that stands at this place in the conversation.
    places: dict[int, Stored] = field(default_factory=dict)
    # The stored turn that this text came from, wherever that stands.
    sources: dict[int, Stored] = field(default_factory=dict)
    # Turns that must go and have no stored turn to say so: erased ones, and stray fallback lines.
    dropped: set[int] = field(default_factory=set)
    # Healthy turns that the retention period deleted. The model gets them, and they are not stored again.
    expired: set[int] = field(default_factory=set)
    # The end of the stored conversation.
    last_position: int = 0

    def is_clients_own(self, row: Stored) -> bool:
        """Whether a stored reply was first seen in a client's history, and not written by a model that Guardian saw."""
        return self.thread.source == Source.PROXY and row.role == Role.ASSISTANT and not row.model


def ends_in_prefill(sent: Sequence[Sent]) -> bool:
    """A short reply at the very end, such as "{" or "<think>", is how the client wants the answer to begin."""
    return bool(sent) and sent[-1].role == Role.ASSISTANT and len(sent[-1].text) < PREFILL_CHARS


def history_length(sent: Sequence[Sent]) -> int:
    """The turns up to the last reply are history. Those after it are the request."""
    indexes = reversed(range(len(sent) - ends_in_prefill(sent)))
    return next((index + 1 for index in indexes if sent[index].role == Role.ASSISTANT), 0)


def recognise(thread: Thread, sent: Sequence[Sent]) -> Recognition:
    found = Recognition(thread)
    if thread.message_count:
        rows = _rows(thread, sent)
        found.last_position = max((row.position for row in rows if not row.discarded), default=0)
        _match_whole_turns(found, sent, rows)
        _match_chunks(found, sent, rows)
        _match_curated_originals(found)
    unknown = {index: sent[index] for index in range(history_length(sent)) if index not in found.sources}
    fallback_line = thread.bot.fallback_text.strip()
    found.dropped = {
        index for index, turn in unknown.items() if turn.role == Role.ASSISTANT and turn.text.strip() == fallback_line
    }
    if unknown and fingerprints.has_any(thread.bot):
        _match_removed(found, sent, unknown)
    return found


@prepared
def _newest_turns(count: int, by_digest: bool) -> QuerySet[Message, Any]:
    turns = Message.objects.filter(thread=Slot("thread")).exclude(role=Role.SYSTEM)
    if by_digest:
        turns = turns.filter(digest__in=slots("digests"), position__lt=Slot("before"))
    return turns.exclude(discarded=Message.Discarded.FAILED).order_by("-position").values_list(*Stored._fields)[:count]


def _rows(thread: Thread, sent: Sequence[Sent]) -> list[Stored]:
    """The end of the thread, and any older turns that the client sends, oldest first."""
    count = len(sent) + SLACK_TURNS
    rows = list(map(Stored._make, _newest_turns(count, False).rows(thread=thread.pk)))
    if len(rows) == count:
        known, before = _by_digest(thread.bot, rows), rows[-1].position
        missing = {turn.digest for turn in sent[: history_length(sent)]} - known.keys()
        for digests in fingerprints.in_batches(missing):
            rows += map(Stored._make, _newest_turns(count, True).rows(thread=thread.pk, digests=digests, before=before))
    return sorted(rows, key=lambda row: row.position)


def _held_digest(bot: Bot, row: Stored) -> int:
    """The digest of the turn as its client most likely got it."""
    if row.role != Role.ASSISTANT or row.observed or (row.raw is None and row.healed is None):
        return row.digest
    return turn_digest(bot.digest_key, row.role, row.content if row.healed is None else row.healed, row.tool_calls)


def _by_digest(bot: Bot, rows: Sequence[Stored]) -> dict[int, Stored]:
    changed = [row for row in rows if row.raw is not None]
    return (
        {turn_digest(bot.digest_key, row.role, row.content, row.tool_calls): row for row in changed}
        | {row.digest: row for row in rows}
        | {_held_digest(bot, row): row for row in rows}
    )


def _match_whole_turns(found: Recognition, sent: Sequence[Sent], rows: list[Stored]) -> None:
    bot = found.thread.bot
    known = _by_digest(bot, rows)
    keys = [_held_digest(bot, known[turn.digest]) if turn.digest in known else turn.digest for turn in sent]
    # Turns that the client once replaced count only if it has gone back to them.
    live = [row for row in rows if not row.discarded]
    live_keys = {_held_digest(bot, row) for row in live}
    rows = [row for row in rows if not row.discarded or _held_digest(bot, row) not in live_keys]
    held = [_held_digest(bot, row) for row in rows]
    pairs = aligning.align(held, keys)

    last = len(sent) - 1
    if last in pairs and not _is_asked_again(rows, pairs, last):
        del pairs[last]
        # Where the replies came back in chunks, this turn may have taken the place of an earlier one with its words.
        pairs = max(pairs, aligning.align(held, keys[:-1]), key=len)
    found.places = {index: rows[at] for index, at in pairs.items()}
    history = range(history_length(sent))
    found.sources = {
        index: known[sent[index].digest] for index in history if sent[index].digest in known
    } | found.places


def _is_asked_again(rows: list[Stored], pairs: dict[int, int], last: int) -> bool:
    """Tell a retry or a regeneration from a user who says the same thing once more."""
    at = pairs[last]
    if last - 1 in pairs:
        return all(row.discarded or row.role != Role.USER for row in rows[pairs[last - 1] + 1 : at])
    is_only_question = all(row.role != Role.USER for index, row in enumerate(rows) if index != at)
    return at == len(rows) - 1 or (last == 0 and is_only_question)


def _match_chunks(found: Recognition, sent: Sequence[Sent], rows: list[Stored]) -> None:
    """Find replies that came back reformatted or in pieces, among the stored replies at their place."""
    index_of = {row.id: at for at, row in enumerate(rows)}
    taken = {row.id for row in found.places.values()}
    first = min((index_of[id] for id in taken), default=len(rows))
    nearby = rows[max(first - NEIGHBOURS, 0) : first]
    wordings = functools.cache(lambda at: (letters(rows[at].content), letters(rows[at].raw or "")))

    def holds(row: Stored, text: str, plain: str) -> bool:
        if plain:
            return any(resent.is_part(plain, whole) for whole in wordings(index_of[row.id]))
        # A piece of a run of emoji has no letters.
        return bool(text.strip()) and text.strip() in (row.raw or row.content)

    for index, turn in enumerate(sent[: history_length(sent)]):
        if index in found.places:
            after = index_of[found.places[index].id] + 1
            nearby = list(takewhile(lambda row: row.id not in taken, rows[after : after + NEIGHBOURS]))
        elif turn.role == Role.ASSISTANT and nearby:
            text = resent.unnumbered(turn.text)
            plain = letters(text)
            for row in nearby:
                if row.role == Role.ASSISTANT and holds(row, text, plain):
                    found.places[index] = found.sources[index] = row


def _match_curated_originals(found: Recognition) -> None:
    """A chat that branches off starts a thread of copies. What the owner removes from the first goes from it too."""
    copies = {
        index: row.content
        for index, row in found.places.items()
        if found.is_clients_own(row) and not (row.change or row.quarantined)
    }
    ids = fingerprints.curated_originals(found.thread.bot, copies)
    originals = _by_id(ids.values())
    found.sources |= {index: originals[id] for index, id in ids.items() if id in originals}


def _match_removed(found: Recognition, sent: Sequence[Sent], unknown: dict[int, Sent]) -> None:
    """Know by their fingerprints the turns that were changed or erased, in this thread or in another."""
    thread = found.thread
    deleted = deleted_history(
        thread, {turn.digest: turn.text for turn in unknown.values()}, {turn.digest for turn in sent}
    )
    found.dropped |= {index for index, turn in unknown.items() if turn.digest in deleted.erased}
    found.expired = {index for index, turn in unknown.items() if turn.digest in deleted.expired}

    left = {index: turn for index, turn in unknown.items() if index not in found.dropped and turn.role != Role.TOOL}
    origins = _origins(thread, left)
    rows = _by_id(origin.message_id for origin in origins if origin and origin.message_id)
    for (index, turn), origin in zip(left.items(), origins, strict=True):
        row = rows.get(origin.message_id or 0) if origin else None
        if row is None:
            if origin and turn.role == Role.ASSISTANT and turn.digest not in deleted.common:
                found.dropped.add(index)
            continue
        is_ours = row.thread_id == thread.pk
        # In a thread of another name, a user's words are somebody else's, however alike.
        if row.role == turn.role and (is_ours or turn.role == Role.ASSISTANT or not thread.named):
            found.sources[index] = row
            if is_ours and row.discarded != Message.Discarded.FAILED:
                found.places[index] = row


def _origins(thread: Thread, turns: dict[int, Sent]) -> list[fingerprints.Origin | None]:
    """A chunk that is too short to tell by itself is known by the reply that it makes up with its neighbours."""
    replies: list[list[int]] = []
    for index in (index for index, turn in turns.items() if turn.role == Role.ASSISTANT):
        if not (replies and replies[-1][-1] == index - 1):
            replies.append([])
        replies[-1].append(index)
    chunked = [indexes for indexes in replies if len(indexes) > 1]
    joined = [" ".join(resent.unnumbered(turns[index].text) for index in indexes) for indexes in chunked]
    found = fingerprints.origins(thread, [*joined, *(turn.text for turn in turns.values())])
    together = {index: origin for indexes, origin in zip(chunked, found, strict=False) for index in indexes}
    return [alone or together.get(index) for index, alone in zip(turns, found[len(joined) :], strict=True)]


def _by_id(ids: Iterable[int]) -> dict[int, Stored]:
    wanted = set(ids)
    rows = Message.objects.filter(pk__in=wanted).values_list(*Stored._fields) if wanted else []
    return {row.id: row for row in map(Stored._make, rows)}
