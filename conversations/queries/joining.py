"""Which thread a proxy request belongs to, when it names none."""

from collections.abc import Iterator, Sequence
from heapq import nlargest
from typing import Any

from django.db.models import Exists, OuterRef, Q, QuerySet

from conversations.models import Bot, Message, Role, Source, Thread
from conversations.queries.history import Recognition, Sent, history_length, recognise
from conversations.queries.rows import Slot, one, prepared
from guardian.fingerprints import wording_digest

# A turn that more threads than this hold says too little about which one it is.
MAX_CANDIDATES = 10
# Of the threads that share a popular turn, such as a greeting, only the newest are looked at.
NEWEST_HOLDERS = 500
LONGEST_TURNS = 3


def only_thread_holding(bot: Bot, sent: Sequence[Sent], user_digest: int | None) -> Recognition | None:
    """The thread that holds all the history sent, if there is exactly one."""
    history = sent[: history_length(sent)]
    if not history:
        return None
    question = next((turn for turn in reversed(history) if turn.role == Role.USER), history[-1])
    tried: set[int] = set()
    for clue in _clues(bot, history):
        threads = [thread for thread in _candidates(bot, clue, question, user_digest) if thread.pk not in tried]
        tried.update(thread.pk for thread in threads)
        recognitions = (recognise(thread, sent) for thread in threads)
        holding = (found for found in recognitions if _holds_all(found, len(history)))
        if found := next(holding, None):
            return found if next(holding, None) is None and _is_same_conversation(found, sent) else None
    return None


def _clues(bot: Bot, history: Sequence[Sent]) -> Iterator[dict[str, int]]:
    """Filters for a message that the thread must have, the likeliest first."""
    reply = history[-1]
    yield {"digest": reply.digest}
    # A healed reply is known by its fingerprint.
    yield {"fingerprints__bot": bot.pk, "fingerprints__digest": wording_digest(bot.digest_key, reply.text)}
    # The reply may have come back in chunks, or be one that many have had. A user's own words are rarer.
    lengths = {turn.digest: len(turn.text) for turn in history if turn.role == Role.USER}
    for digest in nlargest(LONGEST_TURNS, lengths, key=lengths.__getitem__):
        yield {"digest": digest}
    longest = max(history, key=lambda turn: len(turn.text))
    if longest.role != Role.USER and longest.digest != reply.digest:
        yield {"digest": longest.digest}


def _candidates(bot: Bot, clue: dict[str, int], question: Sent, user_digest: int | None) -> list[Thread]:
    # Digests are keyed by bot, so this query needs no filter on it, which could lead SQLite to a worse index.
    ids = _holders(tuple(clue), user_digest is None).rows(**clue, question=question.digest, user=user_digest)
    if len(ids) > MAX_CANDIDATES:
        return []
    found = [thread for (id,) in ids if (thread := one(Thread, id=id, bot_id=bot.pk))]
    for thread in found:
        thread.bot = bot
    return found


@prepared
def _holders(lookups: tuple[str, ...], is_anonymous: bool) -> QuerySet[Thread, Any]:
    messages = Message.objects.filter(**{lookup: Slot(lookup) for lookup in lookups})
    threads = Thread.objects.filter(
        Q(user_digest=None if is_anonymous else Slot("user")) | Q(user_digest=None, source=Source.IMPORT),
        Exists(Message.objects.filter(digest=Slot("question"), thread=OuterRef("pk"))),
        pk__in=messages.order_by("-thread_id").values("thread").distinct()[:NEWEST_HOLDERS],
        loading=False,
    )
    return threads.values_list("pk")[: MAX_CANDIDATES + 1]


def _holds_all(found: Recognition, length: int) -> bool:
    """Turns that were removed, here or elsewhere, were never stored in this thread and cannot count against it."""
    unplaced = set(range(length)) - found.places.keys() - found.dropped - found.expired
    return all(index in found.sources and found.sources[index].thread_id != found.thread.pk for index in unplaced)


def _is_same_conversation(found: Recognition, sent: Sequence[Sent]) -> bool:
    """A greeting or worked examples that a client puts before every chat are no sign of who is speaking."""
    replies = [row for row in found.places.values() if row.role == Role.ASSISTANT]
    if not all(map(found.is_clients_own, replies)):
        return True
    is_repeated_whole = len(sent) - 1 in found.places
    return is_repeated_whole and any(turn.role == Role.USER for turn in sent[: history_length(sent)])
