"""Fitting a log's turns into a thread that already has turns: which are missing, and where they belong."""

from bisect import bisect_right
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from itertools import accumulate, pairwise, product
from typing import Any, NamedTuple

from conversations.models import Message, Role, Thread
from conversations.services.replies import Draft
from guardian.aligning import anchored_pairs
from guardian.fingerprints import PASSAGE_LETTERS, letters

# Anyone may say "ok" in two unrelated places, so one short turn in common shows no overlap.
TELLING_LETTERS = 30
CONTRADICTIONS_PER_PAIR = 2

type Wording = tuple[str, str]


class Stored(NamedTuple):
    position: int
    # As received first, then as healed and as curated.
    wordings: list[Wording]


def missing_from(thread: Thread, drafts: Sequence[Draft]) -> list[Draft]:
    """The drafts that the thread does not hold in any form, each with its position."""
    stored = list(_stored(thread))
    if not stored or not drafts:
        return list(drafts)
    pairs = _pairs(stored, [_wording(draft.role, draft.text, draft.tool_calls) for draft in drafts])
    if not pairs:
        return place_by_time(thread, drafts)
    # What is missing goes before the next turn that both have, and by its time if there is none.
    gaps = {
        stored[pairs[index]].position: drafts[before + 1 : index]
        for before, index in pairwise([-1, *pairs])
        if index > before + 1
    }
    _place(thread, gaps)
    last = max(pairs)
    place_by_time(thread, drafts[last + 1 :], from_position=stored[pairs[last]].position + 1)
    return [draft for index, draft in enumerate(drafts) if index not in pairs]


def place_by_time(thread: Thread, drafts: Sequence[Draft], *, from_position: int = -(2**63)) -> list[Draft]:
    """Put each draft before the first stored turn that is newer, keeping the drafts in their order."""
    rows = thread.messages.filter(position__gte=from_position).order_by("position")
    stored = list(rows.values_list("position", "sent_at")) if drafts else []
    latest = list(accumulate((sent_at for _, sent_at in stored), max))
    gaps: dict[int, list[Draft]] = defaultdict(list)
    for draft, sent_at in zip(drafts, accumulate((draft.sent_at for draft in drafts), max), strict=True):
        if (index := bisect_right(latest, sent_at)) < len(stored):
            gaps[stored[index][0]].append(draft)
    _place(thread, gaps)
    return list(drafts)


def _stored(thread: Thread) -> Iterator[Stored]:
    rows = thread.messages.exclude(discarded=Message.Discarded.FAILED).order_by("position")
    columns = rows.values_list("position", "role", "tool_calls", "raw", "healed", "content")
    for position, role, calls, *texts in columns.iterator():
        yield Stored(position, [_wording(role, text, calls) for text in texts if text is not None])


def _wording(role: str, text: str, tool_calls: list[Any] | None) -> Wording:
    """What stays of a turn however a channel formatted it. A reply goes by its opening, since delivery may cut it."""
    plain = letters(text) or text.strip() or ("tool calls" if tool_calls else "")
    return role, plain[: 2 * PASSAGE_LETTERS] if role == Role.ASSISTANT else plain


def _pairs(stored: Sequence[Stored], wordings: Sequence[Wording]) -> dict[int, int]:
    """From the index of a log's turn to that of the stored turn that it is. Empty if the two do not overlap."""
    in_log = set(wordings)
    theirs = [next((wording for wording in turn.wordings if wording in in_log), turn.wordings[0]) for turn in stored]
    pairs = anchored_pairs([*map(hash, theirs)], [*map(hash, wordings)])
    if wordings[:2] == theirs[:2]:
        return pairs
    last, last_stored = len(wordings) - 1, len(theirs) - 1
    telling = any(
        (index, at) in product((0, last), (0, last_stored))
        or pairs.get(index + 1) == at + 1
        or len(wordings[index][1]) >= TELLING_LETTERS
        for index, at in pairs.items()
    )
    # Two stretches of one chat share greetings and stock replies. Only in an overlap do they rarely contradict.
    corners = [(-1, -1), *pairs.items(), (last + 1, last_stored + 1)]
    contradictions = sum(min(index - before, at - stood) - 1 for (before, stood), (index, at) in pairwise(corners))
    return pairs if telling and contradictions <= CONTRADICTIONS_PER_PAIR * len(pairs) else {}


def _place(thread: Thread, gaps: Mapping[int, Sequence[Draft]]) -> None:
    """Spread each run of drafts over the room before the stored position that it is listed under."""
    positions = list(thread.messages.order_by("position").values_list("position", flat=True)) if gaps else []
    for upper, drafts in gaps.items():
        earlier = bisect_right(positions, upper - 1)
        lower = positions[earlier - 1] if earlier else upper - (len(drafts) + 1) * Message.POSITION_GAP
        step = max(1, (upper - lower) // (len(drafts) + 1))
        for number, draft in enumerate(drafts, 1):
            # Zero would mean the end of the thread.
            draft.position = min(lower + number * step, upper - 1) or -1
