"""One file's load: check all of it, then store what is new, a batch of conversations at a time."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import partial
from itertools import groupby
from typing import IO

from django.db import IntegrityError

from conversations.models import Bot, Thread, Transcript
from conversations.queries.raw_format import Row
from conversations.services.bots import ensure_bot, refresh_usual_length
from conversations.services.importing import planning, restoring
from conversations.services.importing.ledger import Identity, Ledger
from conversations.services.importing.locking import locked
from conversations.services.importing.records import read_record
from conversations.services.importing.removed import Removed
from conversations.services.importing.writing import Addition, Summary, Writer
from guardian import logs
from guardian.text import storable

BATCH_TURNS = 400
BATCH_CHARS = 2_000_000
USUAL_LENGTH_EVERY = 10_000

# Takes the turns that are done and their total, which is zero until the file has been checked.
type Report = Callable[[int, int], None]
type Numbered = tuple[int, logs.Conversation]


def load_log(
    file: IO[bytes], bot: Bot, options: logs.Options, *, thread_key: str = "", report: Report = lambda done, total: None
) -> Summary:
    """Load a seekable file. The bot may be unsaved. Raises LogError for a bad file, before anything is stored."""
    total, source = _check(file, options, thread_key, report)
    if bot.pk is None:
        bot.pk = ensure_bot(bot.name).pk
    with locked(bot, while_waiting=lambda: report(0, total)):
        bot.refresh_from_db()
        if source:
            restoring.adopt(bot, source)
        load = _Load(bot, thread_key, lambda done: report(min(done, total), total))
        try:
            load.run(lambda: enumerate(logs.read(file, options)))
        except (Thread.DoesNotExist, IntegrityError) as error:
            cause = "a thread was created or erased while it was being loaded. Load the file again to store the rest"
            raise logs.LogError(cause) from error
    return load.summary


def _check(file: IO[bytes], options: logs.Options, thread_key: str, report: Report) -> tuple[int, Row]:
    """The number of turns in the file and, for a raw export, what it says of its bot."""
    total = 0
    source: Row = {}
    for number, conversation in enumerate(logs.read(file, options)):
        if thread_key and number:
            raise logs.LogError("this file has several conversations, and only one can go under a thread's key")
        if len(thread_key or conversation.thread_key) > Thread.KEY_CHARS:
            raise logs.LogError(f"a thread's key is longer than {Thread.KEY_CHARS} characters")
        if conversation.audit:
            if thread_key:
                raise logs.LogError("a raw export keeps its threads' keys. Load a plain export under another key")
            its_bot = read_record(conversation).bot
            if (source := source or its_bot)["fingerprint_key"] != its_bot["fingerprint_key"]:
                raise logs.LogError("this line is from another bot's raw export", line=conversation.line)
        total += len(conversation.turns)
        report(0, 0)
    return total, source


class _Load:
    def __init__(self, bot: Bot, thread_key: str, report: Callable[[int], None]) -> None:
        self.summary = Summary()
        self._bot, self._thread_key, self._report = bot, thread_key, report
        self._removed = Removed(bot)
        self._writer = Writer(self.summary, self._removed, self._advance)
        self._ledger = Ledger(bot)
        self._done = 0
        # Conversations that may be the start of a stored one. They choose last, so as not to take a better match away.
        self._short: dict[int, Identity] = {}

    def run(self, read: Callable[[], Iterable[Numbered]]) -> None:
        refreshed_at = -USUAL_LENGTH_EVERY
        for batch in _batches(read()):
            self._load_batch(batch)
            if self.summary.messages - refreshed_at >= USUAL_LENGTH_EVERY:
                refresh_usual_length(self._bot)
                refreshed_at = self.summary.messages
        if unmatched := self._match_short():
            for batch in _batches(numbered for numbered in read() if self._is_among(unmatched, numbered)):
                self._write(self._plan_longer([(chat, self._short[number]) for number, chat in batch]))
        refresh_usual_length(self._bot)

    def _load_batch(self, batch: Sequence[Numbered]) -> None:
        done = self._done + sum(len(chat.turns) for _, chat in batch)
        self.summary.format = self.summary.format or batch[0][1].format
        for kind, group in groupby(batch, lambda numbered: self._kind_of(numbered[1])):
            if kind == "raw":
                records = [read_record(chat) for _, chat in group]
                restoring.restore(self._bot, records, self._writer, self._removed, self.summary)
            elif kind == "named":
                self._write(self._plan_named([chat for _, chat in group]))
            else:
                self._write(self._plan_unnamed(list(group)))
        self._advance(done - self._done)

    def _kind_of(self, chat: logs.Conversation) -> str:
        return "raw" if chat.audit else "named" if self._thread_key or chat.thread_key else "unnamed"

    def _plan_unnamed(self, batch: Sequence[Numbered]) -> list[Addition | None]:
        identities = [Identity.of(chat, self._bot.digest_key) for _, chat in batch]
        additions, longer = [], []
        matches = self._ledger.match_equal(identities)
        for (number, chat), identity, stored in zip(batch, identities, matches, strict=True):
            if stored:
                additions.append(planning.rest(self._bot, chat, identity, stored, self._removed))
            elif self._ledger.may_be_within_another(identity):
                self._short[number] = identity
            else:
                longer.append((chat, identity))
        return additions + self._plan_longer(longer)

    def _plan_longer(self, chats: Sequence[tuple[logs.Conversation, Identity]]) -> list[Addition | None]:
        """Conversations that no stored one holds in full: each carries one on, or is new."""
        matches = self._ledger.match_shorter([identity for _, identity in chats])
        return [
            planning.rest(self._bot, chat, identity, stored, self._removed)
            if stored
            else planning.whole(self._bot, chat, identity, self._removed)
            for (chat, identity), stored in zip(chats, matches, strict=True)
        ]

    def _plan_named(self, chats: Sequence[logs.Conversation]) -> list[Addition | None]:
        keys = [storable(self._thread_key or chat.thread_key) for chat in chats]
        threads = {thread.key: thread for thread in self._bot.threads.filter(key__in=keys)}
        plan = self._plan_for_owner if self._thread_key else partial(planning.under_key, removed=self._removed)
        return [
            plan(threads.get(key) or planning.new_thread(self._bot, chat, key), chat)
            for key, chat in zip(keys, chats, strict=True)
        ]

    def _plan_for_owner(self, thread: Thread, chat: logs.Conversation) -> Addition | None:
        """The ledger takes note too, so that a later load without the key finds this thread."""
        identity = Identity.of(chat, self._bot.digest_key)
        ledger = self._ledger
        stored = (
            ledger.match_equal([identity])[0] or ledger.match_longer(identity) or ledger.match_shorter([identity])[0]
        )
        if stored and stored.thread_id in (None, thread.pk):
            if not (fresh := identity.fresh(chat.turns, stored)):
                return None
            addition = planning.under_key(thread, chat, self._removed, None if stored.thread_id else fresh)
        else:
            addition, stored = planning.under_key(thread, chat, self._removed), Transcript(bot=self._bot)
        addition.transcript = identity.added_to(stored)
        return addition

    def _match_short(self) -> set[int]:
        unmatched = set()
        for number, identity in sorted(self._short.items(), key=lambda item: -len(item[1].marks)):
            if self._ledger.match_longer(identity):
                self.summary.unchanged_threads += 1
            else:
                unmatched.add(number)
            self._advance(0)
        return unmatched

    def _is_among(self, numbers: set[int], numbered: Numbered) -> bool:
        self._advance(0)
        return numbered[0] in numbers

    def _write(self, additions: Sequence[Addition | None]) -> None:
        for addition in additions:
            self.summary.count(addition)
        self._writer.write([each for each in additions if each and (each.drafts or each.transcript)])

    def _advance(self, turns: int) -> None:
        self._done += turns
        self._report(self._done)


def _batches(conversations: Iterable[Numbered]) -> Iterator[list[Numbered]]:
    """A batch is matched before any of it is stored, so it ends where an id comes a second time."""
    batch: list[Numbered] = []
    ids: set[str] = set()
    turns = chars = 0
    for number, chat in conversations:
        own_id = chat.thread_key or chat.id
        if batch and (turns + len(chat.turns) > BATCH_TURNS or chars > BATCH_CHARS or (own_id and own_id in ids)):
            yield batch
            batch, ids, turns, chars = [], set(), 0, 0
        batch.append((number, chat))
        ids.add(own_id)
        turns += len(chat.turns) or (BATCH_TURNS if chat.audit else 1)
        chars += sum(len(turn.text) for turn in chat.turns)
    if batch:
        yield batch
