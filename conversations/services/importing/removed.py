"""Keeping text that was cut, curated or erased from coming back with a log."""

import functools
from collections import Counter
from collections.abc import Sequence

from conversations.models import Bot, Fingerprint, Role, Thread
from conversations.queries.fingerprints import scope_of
from conversations.services.importing.ledger import LOOKUP_SIZE
from conversations.services.replies import Draft
from guardian.fingerprints import passage_digests, turn_digest, wording_digest
from guardian.text import storable, storable_json

Kind = Fingerprint.Kind


class Removed:
    def __init__(self, bot: Bot) -> None:
        self._bot = bot

    def without_erased(self, thread: Thread, drafts: Sequence[Draft]) -> list[Draft]:
        """Leave out the turns that were erased under this thread's key, each as often as it was erased."""
        if scope_of(self._bot, thread.key) not in self._scopes_with_erasures:
            return list(drafts)
        key = self._bot.digest_key
        digests = [turn_digest(key, each.role, storable(each.text), storable_json(each.tool_calls)) for each in drafts]
        erased = self._found(thread, set(digests), Kind.TURN)
        kept = []
        for draft, digest in zip(drafts, digests, strict=True):
            erased[digest] -= 1
            if erased[digest] < 0:
                kept.append(draft)
        return kept

    def without_echoes(self, thread: Thread, drafts: Sequence[Draft]) -> list[Draft]:
        """Leave out replies that were removed from this thread, whether they come whole or as a reformatted chunk."""
        if not thread.pk and scope_of(self._bot, thread.key) not in self._scopes_with_erasures:
            return list(drafts)
        key = self._bot.digest_key
        replies = {
            index: passage_digests(key, draft.text) or {wording_digest(key, draft.text)}
            for index, draft in enumerate(drafts)
            if draft.role == Role.ASSISTANT
        }
        removed = self._found(thread, set().union(*replies.values()), Kind.PASSAGE, Kind.WORDING).keys()
        echoes = {index for index, digests in replies.items() if 2 * len(digests & removed) > len(digests)}
        return [draft for index, draft in enumerate(drafts) if index not in echoes]

    @functools.cached_property
    def _scopes_with_erasures(self) -> set[int]:
        return set(self._bot.fingerprints.filter(kind=Kind.TURN).values_list("scope", flat=True).distinct())

    def _found(self, thread: Thread, digests: set[int], *kinds: int) -> Counter[int]:
        rows = self._bot.fingerprints.filter(scope=scope_of(self._bot, thread.key), kind__in=kinds)
        wanted = list(digests)
        return Counter(
            digest
            for start in range(0, len(wanted), LOOKUP_SIZE)
            for digest in rows.filter(digest__in=wanted[start : start + LOOKUP_SIZE]).values_list("digest", flat=True)
        )
