"""Recognising the history that a proxy client sends: which thread it is, and which stored turn each of its turns is."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from itertools import takewhile
from typing import Any, NamedTuple

from django.db.models import Exists, OuterRef, Q, QuerySet

from conversations.models import Bot, Message, Role, Source, Thread
from conversations.queries import fingerprints
from guardian import resent
from guardian.fingerprints import letters, turn_digest, wording_digest

# Stored turns to read beyond the client's own count, for those that it does not send back.
SLACK_TURNS = 20
# A history that more threads than this could hold is taken as ambiguous.
MAX_CANDIDATES = 10
NEIGHBOURS = 4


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


@dataclass
class Recognition:
    """Each mapping is by the index of a sent turn."""

    thread: Thread
    # The stored turn that stands at this place in the conversation.
    places: dict[int, Stored] = field(default_factory=dict)
    # The stored turn that this text came from, wherever that stands.
    sources: dict[int, Stored] = field(default_factory=dict)
    erased: set[int] = field(default_factory=set)
    # The end of the stored conversation.
    last_position: int = 0


def history_length(sent: Sequence[Sent]) -> int:
    """The turns up to the last reply are history. Those after it are the request."""
    return next((index + 1 for index in reversed(range(len(sent))) if sent[index].role == Role.ASSISTANT), 0)


def only_thread_holding(bot: Bot, sent: Sequence[Sent], user_digest: int | None) -> Recognition | None:
    history = sent[: history_length(sent)]
    holding = []
    for thread in _candidates(bot, history, user_digest):
        thread.bot = bot
        found = recognise(thread, sent)
        unplaced = set(range(len(history))) - found.places.keys() - found.erased
        if all(index in found.sources and found.sources[index].thread_id != thread.pk for index in unplaced):
            holding.append(found)
        if len(holding) > 1:
            return None
    return holding[0] if holding else None


def recognise(thread: Thread, sent: Sequence[Sent]) -> Recognition:
    found = Recognition(thread)
    if thread.message_count:
        rows = _rows(thread, sent)
        found.last_position = max((row.position for row in rows if not row.discarded), default=0)
        _match_whole_turns(found, sent, rows)
        _match_chunks(found, sent, rows)
    _match_fingerprints(found, sent)
    return found


def _candidates(bot: Bot, history: Sequence[Sent], user_digest: int | None) -> list[Thread]:
    """The threads that hold the last reply and the user turn before it. Others cannot hold the whole history."""
    if not history:
        return []
    reply = history[-1]
    questions = [turn for turn in history if turn.role == Role.USER] or [reply]
    threads = Thread.objects.filter(Q(user_digest=user_digest) | Q(user_digest=None, source=Source.IMPORT))
    asked = Exists(Message.objects.filter(digest=questions[-1].digest, thread=OuterRef("thread")))

    def holding(**turn: Any) -> list[Thread]:
        ids = Message.objects.filter(asked, **turn).values("thread")
        return list(threads.filter(pk__in=ids, loading=False)[: MAX_CANDIDATES + 1])

    found = (
        holding(digest=reply.digest)
        or holding(fingerprints__bot=bot, fingerprints__digest=wording_digest(bot.digest_key, reply.text))
        # The reply may have come back in chunks, which no digest finds.
        or holding(digest=max(questions, key=lambda turn: len(turn.text)).digest)
    )
    # Digests are keyed by bot, so the query needs no filter on it, which could lead SQLite to a worse index.
    return [thread for thread in found if thread.bot_id == bot.pk] if len(found) <= MAX_CANDIDATES else []


def _stored(messages: QuerySet[Message]) -> Iterator[Stored]:
    return map(Stored._make, messages.values_list(*Stored._fields))


def _rows(thread: Thread, sent: Sequence[Sent]) -> list[Stored]:
    """The end of the thread, and any older turns that the client sends, oldest first."""
    turns = thread.messages.exclude(role=Role.SYSTEM).exclude(discarded=Message.Discarded.FAILED)
    count = len(sent) + SLACK_TURNS
    rows = list(_stored(turns.order_by("-position")[:count]))
    if len(rows) == count:
        known = _by_digest(thread.bot, rows)
        missing = list({turn.digest for turn in sent[: history_length(sent)]} - known.keys())
        for start in range(0, len(missing), fingerprints.DIGESTS_PER_QUERY):
            older = turns.filter(digest__in=missing[start : start + fingerprints.DIGESTS_PER_QUERY])
            rows += _stored(older.filter(position__lt=rows[count - 1].position).order_by("-position")[:count])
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
    pairs = resent.align([_held_digest(bot, row) for row in rows], keys)

    last = len(sent) - 1
    if last in pairs and not _is_asked_again(rows, pairs, last):
        del pairs[last]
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
    for index, turn in enumerate(sent):
        if index in found.places:
            after = index_of[found.places[index].id] + 1
            nearby = list(takewhile(lambda row: row.id not in taken, rows[after : after + NEIGHBOURS]))
        elif turn.role == Role.ASSISTANT and (plain := letters(turn.text)):
            for row in nearby:
                if row.role == Role.ASSISTANT and any(plain in letters(text or "") for text in (row.content, row.raw)):
                    found.places[index] = found.sources[index] = row


def _match_fingerprints(found: Recognition, sent: Sequence[Sent]) -> None:
    thread = found.thread
    unknown = [index for index in range(history_length(sent)) if index not in found.sources]
    if not unknown:
        return
    texts = {sent[index].digest: sent[index].text for index in unknown}
    erased = fingerprints.erased_turns(thread, texts) | fingerprints.erased_conversation(thread.bot, texts)
    found.erased = {index for index in unknown if sent[index].digest in erased}

    replies = [index for index in unknown if sent[index].role == Role.ASSISTANT and index not in found.erased]
    origins = dict(zip(replies, fingerprints.origins(thread, [sent[index].text for index in replies]), strict=True))
    ids = {origin.message_id for origin in origins.values() if origin and origin.message_id}
    rows = {row.id: row for row in _stored(Message.objects.filter(pk__in=ids))}
    for index, origin in origins.items():
        if origin and origin.message_id in rows:
            row = found.sources[index] = rows[origin.message_id]
            if row.thread_id == thread.pk and row.discarded != Message.Discarded.FAILED:
                found.places[index] = row
        elif origin:
            found.erased.add(index)
