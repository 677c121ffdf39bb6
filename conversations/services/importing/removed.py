"""Keeping text that was cut, curated or erased from coming back with a log."""

import functools
from collections import Counter
from collections.abc import Iterator, Sequence

from django.db.models import Q

from conversations.models import Bot, Curation, Fingerprint, Message, Role, Thread
from conversations.queries.fingerprints import LONG_LETTERS, in_batches, origins, scope_of
from conversations.services.replies import Draft
from guardian.fingerprints import letters, turn_digest, wording_digest
from guardian.text import storable, storable_json

Kind = Fingerprint.Kind
# Two chats are one if each side has this many turns of this length in both, word for word.
TELLING_TURNS = 2
TELLING_CHARS = 20


class Removed:
    def __init__(self, bot: Bot) -> None:
        self._bot = bot

    def without_erased(self, thread: Thread, drafts: Sequence[Draft]) -> list[Draft]:
        """Leave out the turns that were erased under this thread's key, each as often as it was erased."""
        scope = scope_of(self._bot, thread.key)
        return self._without_erased_in(scope, drafts) if scope in self._scopes_with_erasures else list(drafts)

    def without_erased_copy(self, drafts: Sequence[Draft]) -> list[Draft]:
        """The same for a chat that was erased under another key, and comes again with something earlier changed."""
        if not self._scopes_with_erasures:
            return list(drafts)
        scopes = self._scopes_that_lost(drafts, Role.USER)
        for scope in scopes and scopes & self._scopes_that_lost(drafts, Role.ASSISTANT):
            drafts = self._without_erased_in(scope, drafts)
        return list(drafts)

    def without_echoes(self, thread: Thread, drafts: Sequence[Draft]) -> list[Draft]:
        """Leave out replies that were removed from this thread, whether they come whole or as a reformatted chunk."""
        replies = [draft for draft in drafts if draft.role == Role.ASSISTANT]
        if not replies or (not thread.pk and scope_of(self._bot, thread.key) not in self._scopes_with_erasures):
            return list(drafts)
        found = zip(replies, origins(thread, [storable(reply.text) for reply in replies]), strict=True)
        sources = {id(reply): origin.message_id for reply, origin in found if origin}
        elsewhere = self._bot.messages.filter(pk__in=[pk for pk in sources.values() if pk]).exclude(
            thread__key=thread.key
        )
        others = set(elsewhere.values_list("pk", flat=True))
        return [draft for draft in drafts if id(draft) not in sources or sources[id(draft)] in others]

    def curated_elsewhere(self, drafts: Sequence[Draft]) -> list[int]:
        """The indexes of replies that the owner removed from another copy of the chat.

        An export in which something earlier has changed makes a new thread. A copy is a long reply that is the same,
        word for word, in answer to the same words.
        """
        if not self._has_curation:
            return []
        key = self._bot.digest_key
        wordings = {
            index: wording_digest(key, storable(draft.text))
            for index, draft in enumerate(drafts)
            if draft.role == Role.ASSISTANT and len(draft.text) >= LONG_LETTERS
        }
        curated = Q(message__quarantined=True) | Q(message__change__in=(Message.Change.TRIMMED, Message.Change.EDITED))
        rows = self._bot.fingerprints.filter(curated, kind=Kind.WORDING, digest__in=set(wordings.values()))
        removed = {
            (row.digest, letters(_prompt_of(row.message)))
            for row in rows.select_related("message")
            if row.message and (row.message.quarantined or row.digest != wording_digest(key, row.message.content))
        }
        return [index for index, digest in wordings.items() if (digest, letters(drafts[index].prompt)) in removed]

    @functools.cached_property
    def _has_curation(self) -> bool:
        return Curation.objects.filter(thread__bot=self._bot).exists()

    @functools.cached_property
    def _scopes_with_erasures(self) -> set[int]:
        deleted = self._bot.fingerprints.filter(kind__in=Fingerprint.DELETED_TURNS)
        return set(deleted.values_list("scope", flat=True).distinct())

    def _scopes_that_lost(self, drafts: Sequence[Draft], role: str) -> set[int]:
        telling = {self._digest(each) for each in drafts if each.role == role and len(each.text) >= TELLING_CHARS}
        if len(telling) < TELLING_TURNS:
            return set()
        counts = Counter(scope for _, scope in set(self._erased(telling)))
        return {scope for scope, count in counts.items() if count >= TELLING_TURNS}

    def _without_erased_in(self, scope: int, drafts: Sequence[Draft]) -> list[Draft]:
        digests = [self._digest(draft) for draft in drafts]
        erased = Counter(digest for digest, _ in self._erased(set(digests), scope=scope))
        kept = []
        for draft, digest in zip(drafts, digests, strict=True):
            erased[digest] -= 1
            if erased[digest] < 0:
                kept.append(draft)
        return kept

    def _erased(self, digests: set[int], **filters: int) -> Iterator[tuple[int, int]]:
        rows = self._bot.fingerprints.filter(kind__in=Fingerprint.DELETED_TURNS, **filters)
        for batch in in_batches(digests):
            yield from rows.filter(digest__in=batch).values_list("digest", "scope")

    def _digest(self, draft: Draft) -> int:
        return turn_digest(self._bot.digest_key, draft.role, storable(draft.text), storable_json(draft.tool_calls))


def _prompt_of(reply: Message) -> str:
    asked = Message.objects.filter(thread=reply.thread_id, role=Role.USER, position__lt=reply.position)
    prompt = asked.order_by("-position").first()
    return prompt.raw_text if prompt else ""
