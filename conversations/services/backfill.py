"""Adding the user turns that a bot missed, from its channel's own log. Nothing else in that log is taken."""

import re
from collections import defaultdict, deque
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from datetime import datetime, timedelta
from typing import NamedTuple

from django.db import transaction
from django.utils import timezone

from conversations.models import Bot, Fingerprint, Message, Role, Source, Thread
from conversations.queries import fingerprints
from conversations.queries.deleted import deleted_from
from conversations.services.placing import room_before
from conversations.services.replies import Draft, store_turns
from conversations.services.threads import open_thread
from guardian import aligning, resent
from guardian.fingerprints import letters, turn_digest
from guardian.text import storable

COMMAND = re.compile(r"\s*/[a-z][a-z_-]*(@\w+)?(\s|$)", re.IGNORECASE)
# A user may well say "good night" back. They do not repeat this much of a reply word for word.
ECHO_LETTERS = 24
RECENT_TURNS = 200
CLOCK_SKEW = timedelta(minutes=2)
# A younger turn cannot have expired, so it only repeats the words of one that has.
SHORTEST_RETENTION = timedelta(days=1)


class Missed(NamedTuple):
    role: str
    text: str
    external_id: str = ""
    sent_at: datetime | None = None


class _Place(NamedTuple):
    """Of a stored turn."""

    position: int
    sent_at: datetime


class Counts(NamedTuple):
    added: int
    skipped: int


@dataclass
class _Entry:
    turn: Missed
    digest: int
    letters: str
    is_new: bool
    # The stored turn that this is, or is a chunk of.
    stored: Message | None = None


@transaction.atomic
def backfill(bot: Bot, thread_key: str, turns: Sequence[Missed], *, source: Source) -> Counts:
    thread = open_thread(bot, thread_key, source)
    entries = [_entry(bot, turn) for turn in _oldest_first(turns)]
    _skip_echoes(thread, entries)
    _skip_removed_replies(thread, entries)
    _skip_known_ids(thread, entries)
    _skip_known_texts(thread, entries)
    _skip_erased(thread, entries)
    _insert(thread, entries)
    added = sum(entry.is_new for entry in entries)
    return Counts(added, len(entries) - added)


def _oldest_first(turns: Sequence[Missed]) -> Sequence[Missed]:
    times = [turn.sent_at for turn in turns if turn.sent_at]
    if not times or len(times) < len(turns):
        return turns
    # Turning a newest-first log round before sorting keeps the turns of one second in order.
    return sorted(turns[::-1] if times[0] > times[-1] else turns, key=lambda turn: turn.sent_at or times[0])


def _entry(bot: Bot, turn: Missed) -> _Entry:
    turn = Missed(turn.role.lower(), storable(turn.text), storable(turn.external_id), turn.sent_at)
    is_speech = turn.text.strip() not in ("", bot.fallback_text.strip()) and not COMMAND.match(turn.text)
    plain = letters(resent.unnumbered(turn.text))
    return _Entry(turn, turn_digest(bot.digest_key, Role.USER, turn.text), plain, is_speech and turn.role == Role.USER)


def _skip_echoes(thread: Thread, entries: list[_Entry]) -> None:
    """Skip the bot's and its tools' own text where the log calls it the user's."""
    machines = thread.messages.filter(role__in=(Role.ASSISTANT, Role.TOOL))
    rows = list(machines.order_by("-position")[: RECENT_TURNS + len(entries)])
    stored = resent.Haystack(letters(f"{row.raw or ''} {row.content}") for row in rows)
    logged = resent.Haystack(entry.letters for entry in entries if entry.turn.role != Role.USER)
    # The text that the entry before was an echo of. Its last chunk may be too short to tell by itself.
    echoed = ""
    for entry in entries:
        plain = entry.letters
        if plain and (len(plain) >= ECHO_LETTERS or entry.turn.role != Role.USER):
            holders = stored.holders(plain)
            entry.stored = rows[holders[0]] if len(holders) == 1 else None
            sources = [stored.texts[at] for at in holders] or [logged.texts[at] for at in logged.holders(plain)]
            echoed = sources[0] if sources and entry.is_new else ""
        elif len(plain) < ECHO_LETTERS / 2 or plain not in echoed:
            echoed = ""
        entry.is_new &= not echoed


def _skip_removed_replies(thread: Thread, entries: list[_Entry]) -> None:
    long = [entry for entry in entries if entry.is_new and len(entry.letters) >= ECHO_LETTERS]
    origins = fingerprints.origins(thread, [entry.turn.text for entry in long])
    # A curated user turn has fingerprints too, and is matched below like any other.
    ids = [origin.message_id for origin in origins if origin and origin.message_id]
    users = Message.objects.filter(pk__in=ids, role=Role.USER)
    user_ids = set(users.values_list("pk", flat=True))
    for entry, origin in zip(long, origins, strict=True):
        entry.is_new = origin is None or origin.message_id in user_ids


def _skip_known_ids(thread: Thread, entries: list[_Entry]) -> None:
    named = [entry for entry in entries if entry.turn.external_id]
    ids = {entry.turn.external_id for entry in named}
    stored = {row.external_id: row for row in thread.messages.exclude(external_id="").filter(external_id__in=ids)}
    seen = set(stored) | fingerprints.erased_external_ids(thread, ids)
    for entry in named:
        entry.stored = stored.get(entry.turn.external_id, entry.stored)
        entry.is_new &= entry.turn.external_id not in seen
        seen.add(entry.turn.external_id)


def _skip_known_texts(thread: Thread, entries: list[_Entry]) -> None:
    """Each stored turn accounts for one entry at most, so a user who said "ok" twice keeps both."""
    taken = {entry.stored.pk for entry in entries if entry.stored}
    same_text = thread.messages.filter(digest__in={entry.digest for entry in entries if entry.is_new})
    rows = [row for row in same_text.defer("content", "raw").order_by("position") if row.pk not in taken]
    by_time = defaultdict(list)
    for row in rows:
        by_time[row.digest, row.sent_at].append(row)
    for entry in entries:
        alike = by_time[entry.digest, entry.turn.sent_at] if entry.is_new and entry.turn.sent_at else []
        if match := next((row for row in alike if _could_be(entry, row)), None):
            alike.remove(match)
            entry.stored, entry.is_new = match, False
            taken.add(match.pk)

    waiting = [entry for entry in entries if entry.is_new]
    for entry, row in _paired(waiting, _possible([row for row in rows if row.pk not in taken], waiting)):
        entry.stored, entry.is_new = row, False


def _possible(rows: list[Message], entries: list[_Entry]) -> list[Message]:
    """The rows that one of these entries could be. Of entries that differ in time only, the first can be the most."""
    firsts: dict[int, dict[tuple[bool, bool], _Entry]] = defaultdict(dict)
    for entry in entries:
        firsts[entry.digest].setdefault((bool(entry.turn.external_id), bool(entry.turn.sent_at)), entry)
    return [row for row in rows if any(_could_be(entry, row) for entry in firsts[row.digest].values())]


def _paired(entries: list[_Entry], rows: list[Message]) -> list[tuple[_Entry, Message]]:
    # A log that was loaded before is there in its order, whatever lies between.
    remaining = reversed(rows)
    in_order = [(entry, next((row for row in remaining if _could_be(entry, row)), None)) for entry in reversed(entries)]
    if all(row for _, row in in_order):
        return [(entry, row) for entry, row in in_order if row]
    pairs = aligning.best_pairs([row.digest for row in rows], [entry.digest for entry in entries])
    return [(entries[index], rows[at]) for index, at in pairs.items() if _could_be(entries[index], rows[at])]


def _could_be(entry: _Entry, row: Message) -> bool:
    if entry.digest != row.digest or (entry.turn.external_id and row.external_id):
        return False
    if entry.turn.sent_at is None:
        return True
    return entry.turn.sent_at == row.sent_at if row.dated else entry.turn.sent_at <= row.sent_at + CLOCK_SKEW


def _skip_erased(thread: Thread, entries: list[_Entry]) -> None:
    # A short turn with an id of its own that was not erased is new, whatever it says.
    unsure = [e for e in entries if e.is_new and (not e.turn.external_id or len(e.turn.text) >= ECHO_LETTERS)]
    deleted = deleted_from(thread, {entry.digest for entry in unsure})
    for entry in unsure:
        kind, sent_at = deleted.get(entry.digest), entry.turn.sent_at
        is_recent = sent_at is not None and timezone.now() - sent_at < SHORTEST_RETENTION
        entry.is_new = kind is None or (kind == Fingerprint.Kind.EXPIRED and is_recent)


def _insert(thread: Thread, entries: list[_Entry]) -> None:
    before: dict[_Place | None, list[Missed]] = defaultdict(list)
    for turn, successor in _successors(thread, entries):
        before[successor].append(turn)
    # From the end backwards, since making room may move the turns that follow.
    for successor in sorted(before, key=lambda found: -found.position if found else float("-inf")):
        turns = before[successor]
        positions = room_before(thread, successor.position, len(turns)) if successor else [0] * len(turns)
        undated_at = successor.sent_at if successor else timezone.now()
        drafts = [
            Draft(
                thread,
                Role.USER,
                turn.text,
                sent_at=turn.sent_at or undated_at,
                dated=turn.sent_at is not None,
                external_id=turn.external_id,
                position=position,
            )
            for turn, position in zip(turns, positions, strict=True)
        ]
        store_turns(drafts)


def _successors(thread: Thread, entries: list[_Entry]) -> Iterator[tuple[Missed, _Place | None]]:
    """Each new turn, with the stored turn that it goes before: by the log's order, and by its time."""
    times = [entry.turn.sent_at for entry in entries if entry.is_new and entry.turn.sent_at]
    later = thread.messages.filter(sent_at__gt=min(times)) if times else thread.messages.none()
    timeline = deque(map(_Place._make, later.order_by("position").values_list(*_Place._fields)))
    in_log = deque(_Place(entry.stored.position, entry.stored.sent_at) for entry in entries if entry.stored)
    floor = 0
    for entry in entries:
        if entry.stored:
            floor = max(floor, entry.stored.position)
        elif entry.is_new:
            time = entry.turn.sent_at
            while in_log and in_log[0].position <= floor:
                in_log.popleft()
            while time and timeline and (timeline[0].position <= floor or timeline[0].sent_at <= time):
                timeline.popleft()
            queues = (in_log, timeline) if time else (in_log,)
            yield entry.turn, min((queue[0] for queue in queues if queue), default=None)
