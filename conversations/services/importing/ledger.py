"""Knowing a conversation again, by its ids or else by its raw transcript."""

import functools
from collections import defaultdict, deque
from collections.abc import Sequence
from dataclasses import dataclass
from hashlib import blake2b
from typing import Self

from django.db import connection
from django.db.models import Max, QuerySet

from conversations.models import Bot, Transcript
from conversations.queries.fingerprints import in_batches
from guardian.logs import Conversation, Turn

MARK = Transcript.MARK_BYTES
OPENINGS_REMEMBERED = 4096

# Asked once for every new conversation, where the ORM would take longer than storing it does.
ANY_OPENING = f"""
    SELECT 1 FROM {Transcript._meta.db_table} WHERE bot_id = %s AND opening BETWEEN %s AND %s AND id <= %s LIMIT 1
"""


@dataclass(frozen=True, slots=True)
class Identity:
    """A conversation's marks. They are stored, so changing what goes into one needs a migration."""

    marks: bytes
    # Zero where the conversation has no id.
    id_digest: int
    turns_have_ids: bool

    @classmethod
    def of(cls, conversation: Conversation, key: bytes) -> Self:
        mark = functools.partial(_mark, key)
        turns = conversation.turns
        # Naming another sender as the bot makes another conversation, so that a wrong choice can be put right.
        bot_id = next((turn.sender_id for turn in turns if turn.role == "assistant"), "")
        seed = mark(b"", conversation.format, conversation.id, bot_id) if conversation.id else bytes(MARK)
        if conversation.id and all(turn.id for turn in turns):
            return cls(b"".join(mark(seed, turn.id) for turn in turns), _number(seed), turns_have_ids=True)
        chain = [seed]
        for turn in turns:
            calls = (part for call in turn.tool_calls or () for part in call["function"].values())
            chain.append(mark(chain[-1], turn.role, turn.text.strip().replace("\r\n", "\n"), *calls))
        return cls(b"".join(chain[1:]), _number(seed), turns_have_ids=False)

    @property
    def digest(self) -> int:
        return self.id_digest if self.turns_have_ids else _number(self.marks[-MARK:])

    def shorter_digests(self) -> list[int]:
        """What the digest was at each earlier turn, the longest transcript first."""
        return [] if self.turns_have_ids else [_number(mark) for mark in _split(self.marks)[-2::-1]]

    def fresh(self, turns: Sequence[Turn], stored: Transcript) -> list[Turn]:
        if not self.turns_have_ids:
            return list(turns[len(stored.marks) // MARK :])
        known = set(_split(bytes(stored.marks)))
        return [turn for turn, mark in zip(turns, _split(self.marks), strict=True) if mark not in known]

    def added_to(self, transcript: Transcript) -> Transcript:
        """Note these turns as loaded. Saves nothing."""
        transcript.digest = self.digest
        if self.turns_have_ids:
            transcript.marks = b"".join(dict.fromkeys(_split(bytes(transcript.marks) + self.marks)))
        else:
            transcript.marks, transcript.opening = self.marks, self.marks[: Transcript.OPENING_BYTES]
        return transcript


class Ledger:
    """A bot's transcripts as one file's load sees them. Without an id to go by, each is matched at most once."""

    def __init__(self, bot: Bot) -> None:
        self._transcripts = Transcript.objects.filter(bot=bot)
        self._bot = bot
        self._newest = self._transcripts.aggregate(newest=Max("pk"))["newest"] or 0
        self._claimed: set[int] = set()
        # Kept between batches for the digests that many transcripts share, or each batch would read them all again.
        self._popular: dict[int, deque[int]] = {}
        # Or each copy of a conversation would search past all the copies that this load has stored.
        self._had_opening = functools.lru_cache(OPENINGS_REMEMBERED)(self._has_opening)

    def match_equal(self, identities: Sequence[Identity]) -> list[Transcript | None]:
        return self._claim([(identity, [identity.digest]) for identity in identities])

    def match_shorter(self, identities: Sequence[Identity]) -> list[Transcript | None]:
        """For each conversation the longest transcript that it starts with."""
        return self._claim([(each, each.shorter_digests() if self._may_be_known(each) else []) for each in identities])

    def may_be_within_another(self, identity: Identity) -> bool:
        if identity.turns_have_ids or not self._may_be_known(identity):
            return False
        has_opening = self._has_opening if identity.id_digest else self._had_opening
        return has_opening(*_opening_range(identity), self._limit(identity))

    def match_longer(self, identity: Identity) -> Transcript | None:
        """A transcript that starts with the whole conversation."""
        rows = self._transcripts.filter(opening__range=_opening_range(identity), pk__lte=self._limit(identity))
        for pk in rows.order_by("opening", "pk").values_list("pk", flat=True).iterator(chunk_size=100):
            if identity.id_digest or pk not in self._claimed:
                transcript = self._transcripts.get(pk=pk)
                if bytes(transcript.marks).startswith(identity.marks):
                    self._claimed.add(pk)
                    return transcript
        return None

    def _has_opening(self, lowest: bytes, highest: bytes, newest: int) -> bool:
        with connection.cursor() as cursor:
            cursor.execute(ANY_OPENING, [self._bot.pk, lowest, highest, newest])
            return cursor.fetchone() is not None

    def _may_be_known(self, identity: Identity) -> bool:
        return bool(self._newest or identity.id_digest)

    def _limit(self, identity: Identity) -> int:
        """Two conversations of one file are the same only if they share an id."""
        return 2**63 - 1 if identity.id_digest else self._newest

    def _claim(self, wanted: Sequence[tuple[Identity, list[int]]]) -> list[Transcript | None]:
        """For each conversation a free transcript with the first of its digests that has one."""
        with_id = {digest for identity, digests in wanted if identity.id_digest for digest in digests}
        without = {digest for identity, digests in wanted if not identity.id_digest for digest in digests}
        free = _ids_by_digest(self._transcripts, with_id)
        if self._newest:
            earlier = _ids_by_digest(self._transcripts.filter(pk__lte=self._newest), without - self._popular.keys())
            self._popular |= {digest: ids for digest, ids in earlier.items() if len(ids) > 1}
            free |= earlier
        ids = [self._first_free(identity, digests, free) for identity, digests in wanted]
        rows = self._transcripts.select_related("thread").in_bulk([pk for pk in ids if pk])
        return [rows.get(pk) for pk in ids]

    def _first_free(self, identity: Identity, digests: list[int], free: dict[int, deque[int]]) -> int:
        for digest in digests:
            ids = self._popular.get(digest) or free.get(digest)
            while ids:
                pk = ids.popleft()
                if identity.id_digest or pk not in self._claimed:
                    self._claimed.add(pk)
                    return pk
        return 0


def _ids_by_digest(transcripts: QuerySet[Transcript], digests: set[int]) -> dict[int, deque[int]]:
    found = defaultdict(list)
    for batch in in_batches(digests):
        for digest, pk in transcripts.filter(digest__in=batch).values_list("digest", "pk"):
            found[digest].append(pk)
    return {digest: deque(sorted(ids)) for digest, ids in found.items()}


def _opening_range(identity: Identity) -> tuple[bytes, bytes]:
    opening = identity.marks[: Transcript.OPENING_BYTES]
    return opening, opening.ljust(Transcript.OPENING_BYTES, b"\xff")


def _mark(key: bytes, before: bytes, *parts: str) -> bytes:
    return blake2b(before + "\x1f".join(parts).encode(errors="surrogatepass"), key=key, digest_size=MARK).digest()


def _split(marks: bytes) -> list[bytes]:
    return [marks[start : start + MARK] for start in range(0, len(marks), MARK)]


def _number(mark: bytes) -> int:
    return int.from_bytes(mark, signed=True)
