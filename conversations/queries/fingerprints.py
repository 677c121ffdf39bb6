"""Recognising removed text by its fingerprints."""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass

from conversations.models import Bot, Thread
from guardian import fingerprints

# Outside its own thread, a shorter text may just as well be somebody else's.
LONG_LETTERS = 120
DIGESTS_PER_QUERY = 5000


@dataclass(frozen=True)
class Origin:
    """The message that a text came from. Null if it was erased."""

    message_id: int | None


def scope_of(bot: Bot, thread_key: str) -> int:
    return fingerprints.digest(bot.digest_key, thread_key)


def external_id_digest(bot: Bot, external_id: str) -> int:
    return fingerprints.digest(bot.digest_key, "external id", external_id)


def erased_external_ids(thread: Thread, external_ids: Iterable[str]) -> set[str]:
    by_digest = {external_id_digest(thread.bot, external_id): external_id for external_id in external_ids}
    found = _look_up(thread.bot, by_digest, scope=scope_of(thread.bot, thread.key))
    return {by_digest[digest] for digest in found}


def erased_turns(thread: Thread, digests: Collection[int]) -> set[int]:
    """Which of these turns were erased from this thread."""
    return set(_look_up(thread.bot, digests, scope=scope_of(thread.bot, thread.key)))


def erased_conversation(bot: Bot, texts: dict[int, str]) -> set[int]:
    """Which of these turns, by digest, were erased together from some thread. One greeting proves nothing."""
    by_scope: dict[int, set[int]] = defaultdict(set)
    for digest, marks in _look_up(bot, texts).items():
        for scope, _ in marks:
            by_scope[scope].add(digest)
    telling = (found for found in by_scope.values() if sum(len(texts[digest]) for digest in found) >= LONG_LETTERS)
    return {digest for found in telling if len(found) > 1 for digest in found}


def origins(thread: Thread, texts: Sequence[str]) -> list[Origin | None]:
    """For each text, the changed or erased message that it is a copy or a chunk of, in this thread or another."""
    bot, scope = thread.bot, scope_of(thread.bot, thread.key)
    if not texts or not bot.fingerprints.exists():
        return [None] * len(texts)
    wordings = [fingerprints.wording_digest(bot.digest_key, text) for text in texts]
    probes = [fingerprints.probes(bot.digest_key, text) for text in texts]
    found = _look_up(bot, {*wordings, *(digest for sets in probes for probe in sets for digest in probe)})

    def origin(text: str, wording: int, sets: list[set[int]]) -> Origin | None:
        hits = Counter(mark for probe in sets for mark in {mark for digest in probe for mark in found.get(digest, ())})
        hits.update(dict.fromkeys(found.get(wording, ()), 3))
        ours = [mark for mark, count in hits.most_common() if mark[0] == scope and count >= 2]
        is_long = len(fingerprints.letters(text)) >= LONG_LETTERS
        matches = ours or [mark for mark, count in hits.most_common() if count >= 3 and is_long]
        return Origin(matches[0][1]) if matches else None

    return list(map(origin, texts, wordings, probes))


def _look_up(bot: Bot, digests: Collection[int], **filters: int) -> dict[int, set[tuple[int, int | None]]]:
    """The scopes and messages behind each digest that is known."""
    found: dict[int, set[tuple[int, int | None]]] = defaultdict(set)
    wanted = list(digests)
    for start in range(0, len(wanted), DIGESTS_PER_QUERY):
        rows = bot.fingerprints.filter(digest__in=wanted[start : start + DIGESTS_PER_QUERY], **filters)
        for digest, scope, message_id in rows.values_list("digest", "scope", "message_id"):
            found[digest].add((scope, message_id))
    return found
