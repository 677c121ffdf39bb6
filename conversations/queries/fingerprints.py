"""Recognising removed text by its fingerprints."""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any

from django.db.models import Q, QuerySet

from conversations.models import Bot, Fingerprint, Message, Thread
from conversations.queries.rows import Slot, prepared, slots
from guardian import fingerprints

# Outside its own thread, a shorter text may just as well be somebody else's.
LONG_LETTERS = 120
DIGESTS_PER_QUERY = 5000
# Of a text's three probes, how many must hit: in its own thread, and in another.
OWN_HITS, ALL_HITS = 2, 3

# The scope of a fingerprint, and its message.
type Mark = tuple[int, int | None]


@dataclass(frozen=True)
class Origin:
    """The message that a text came from. Null if it was erased."""

    message_id: int | None


def has_any(bot: Bot) -> bool:
    return bool(_first_fingerprint().rows(bot=bot.pk))


@prepared
def _first_fingerprint() -> QuerySet[Fingerprint]:
    return Fingerprint.objects.filter(bot=Slot("bot"))[:1]


def scope_of(bot: Bot, thread_key: str) -> int:
    return fingerprints.digest(bot.digest_key, thread_key)


def external_id_digest(bot: Bot, external_id: str) -> int:
    return fingerprints.digest(bot.digest_key, "external id", external_id)


def erased_external_ids(thread: Thread, external_ids: Iterable[str]) -> set[str]:
    by_digest = {external_id_digest(thread.bot, external_id): external_id for external_id in external_ids}
    found = _look_up(thread.bot, by_digest, scope=scope_of(thread.bot, thread.key))
    return {by_digest[digest] for digest in found}


def curated_originals(bot: Bot, texts: dict[int, str]) -> dict[int, int]:
    """For each long text that a model wrote and the owner then took out or changed, that message's id."""
    long = {key: plain for key, text in texts.items() if len(plain := fingerprints.letters(text)) >= LONG_LETTERS}
    wordings = {key: fingerprints.digest(bot.digest_key, plain) for key, plain in long.items()}
    batches = (_curated().rows(bot=bot.pk, digests=batch) for batch in in_batches(set(wordings.values())))
    ids = {digest: id for rows in batches for digest, id in rows}
    return {key: ids[digest] for key, digest in wordings.items() if digest in ids}


@prepared
def _curated() -> QuerySet[Fingerprint, Any]:
    curated = Q(message__quarantined=True) | Q(message__change__in=(Message.Change.TRIMMED, Message.Change.EDITED))
    rows = Fingerprint.objects.filter(curated, bot=Slot("bot"), digest__in=slots("digests"))
    return rows.filter(message__attempt__isnull=False).values_list("digest", "message")


def origins(thread: Thread, texts: Sequence[str]) -> list[Origin | None]:
    """For each text, the changed or erased message that it is a copy or a chunk of, in this thread or another."""
    bot, scope = thread.bot, scope_of(thread.bot, thread.key)
    if not texts or not has_any(bot):
        return [None] * len(texts)
    searches = {text: _Search.of(bot, text) for text in set(texts)}
    long = {digest for search in searches.values() if search.is_long for digest in search.digests}
    short = {digest for search in searches.values() if not search.is_long for digest in search.digests}
    found = _look_up(bot, short, scope=scope) | _look_up(bot, long)
    by_text = {text: search.origin(found, scope) for text, search in searches.items()}
    return [by_text[text] for text in texts]


def in_batches(digests: Collection[int]) -> Iterator[list[int]]:
    wanted = list(digests)
    return (wanted[start : start + DIGESTS_PER_QUERY] for start in range(0, len(wanted), DIGESTS_PER_QUERY))


@dataclass(frozen=True)
class _Search:
    """What is looked up for one text."""

    wording: int
    probes: list[set[int]]
    is_long: bool

    @classmethod
    def of(cls, bot: Bot, text: str) -> _Search:
        key, plain = bot.digest_key, fingerprints.letters(text)
        wording = fingerprints.wording_digest(key, plain or text)
        return cls(wording, fingerprints.probes(key, plain), len(plain) >= LONG_LETTERS)

    @property
    def digests(self) -> set[int]:
        return {self.wording}.union(*self.probes)

    def origin(self, found: dict[int, set[Mark]], scope: int) -> Origin | None:
        hits = Counter(dict.fromkeys(found.get(self.wording, ()), ALL_HITS))
        for probe in self.probes:
            hits.update({mark for digest in probe for mark in found.get(digest, ())})
        ranked = hits.most_common()
        ours = [id for (its_scope, id), count in ranked if its_scope == scope and count >= OWN_HITS]
        matches = ours or [id for (_, id), count in ranked if self.is_long and count >= ALL_HITS]
        return Origin(matches[0]) if matches else None


def _look_up(bot: Bot, digests: Collection[int], **filters: int) -> dict[int, set[Mark]]:
    found: dict[int, set[Mark]] = defaultdict(set)
    for batch in in_batches(digests):
        rows = bot.fingerprints.filter(digest__in=batch, **filters)
        for digest, scope, message_id in rows.values_list("digest", "scope", "message_id"):
            found[digest].add((scope, message_id))
    return found
