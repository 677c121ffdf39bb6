"""Pairing the turns that a client or a log holds with the stored ones, by their digests."""

from bisect import bisect_left
from collections import Counter, defaultdict
from collections.abc import Sequence

# Pairing takes a bit for each turn on one side times each on the other, so only the newest are compared.
MOST_COMPARED = 10_000
# Even among a handful of stock phrases, a run of this many turns comes only once.
TELLING_RUN = 16


def align(stored: Sequence[int], sent: Sequence[int]) -> dict[int, int]:
    """Pair equal turns, keeping their order. Maps indexes of `sent` to indexes of `stored`."""
    overlap = _overlap(stored, sent)
    start = _common_start(stored, sent)
    # What nearly every request is: the end of the thread, and then turns that are new.
    if overlap and overlap >= min(start, len(sent) - 1) and set(sent[overlap:-1]).isdisjoint(stored):
        return {index: len(stored) - overlap + index for index in range(overlap)}
    rest = best_pairs(stored[start:], sent[start:])
    return {index: index for index in range(start)} | {start + index: start + at for index, at in rest.items()}


def anchored_pairs(stored: Sequence[int], sent: Sequence[int]) -> dict[int, int]:
    """Pairs in their order, for histories of any length. Turns that come once on each side hold the others in place."""
    start = _common_start(stored, sent)
    pairs = {index: index for index in range(start)}
    anchors = _anchors(stored[start:], sent[start:], 1) or _anchors(stored[start:], sent[start:], TELLING_RUN)
    sent_from = stored_from = start
    for index, at in [*((start + index, start + at) for index, at in anchors), (len(sent), len(stored))]:
        if index > sent_from and at > stored_from:
            between = best_pairs(stored[stored_from:at], sent[sent_from:index])
            pairs.update((sent_from + each, stored_from + between[each]) for each in sorted(between))
        if index < len(sent):
            pairs[index] = at
        sent_from, stored_from = index + 1, at + 1
    return pairs


def best_pairs(stored: Sequence[int], sent: Sequence[int]) -> dict[int, int]:
    """A longest common subsequence, which prefers the newest stored turns.

    It is found a whole row of the table at a time, in the bits of an integer. `difflib` would take cubic time on a
    repetitive history, or else ignore its frequent turns.
    """
    shared = set(stored) & set(sent)
    ours = [at for at, digest in enumerate(stored) if digest in shared][-MOST_COMPARED:]
    theirs = [index for index, digest in enumerate(sent) if digest in shared][-MOST_COMPARED:]
    places: dict[int, int] = defaultdict(int)
    for bit, at in enumerate(ours):
        places[stored[at]] |= 1 << bit
    # A row has a zero at each stored turn that makes one more pair possible with the sent turns so far.
    rows = [everything := (1 << len(ours)) - 1]
    for index in theirs:
        matches = rows[-1] & places[sent[index]]
        rows.append(((rows[-1] + matches) | (rows[-1] - matches)) & everything)

    def most_pairs(row: int, width: int) -> int:
        return width - (rows[row] & ((1 << width) - 1)).bit_count()

    pairs, row, width = {}, len(theirs), len(ours)
    while row and width:
        if sent[theirs[row - 1]] == stored[ours[width - 1]]:
            row, width = row - 1, width - 1
            pairs[theirs[row]] = ours[width]
        elif most_pairs(row - 1, width) == most_pairs(row, width):
            row -= 1
        else:
            width -= 1
    return pairs


def _anchors(stored: Sequence[int], sent: Sequence[int], width: int) -> list[tuple[int, int]]:
    """The longest chain of runs that each side has once and in the same order, by patience sorting."""
    places = _unique_runs(stored, width)
    ends: list[int] = []
    ranked = []
    for run, index in _unique_runs(sent, width).items():
        if (at := places.get(run)) is not None:
            rank = bisect_left(ends, at)
            ends[rank : rank + 1] = [at]
            ranked.append((rank, index, at))
    chain: list[tuple[int, int]] = []
    for rank, index, at in reversed(ranked):
        if rank == len(ends) - len(chain) - 1:
            chain.append((index, at))
    return chain[::-1]


def _unique_runs(digests: Sequence[int], width: int) -> dict[tuple[int, ...], int]:
    runs = [tuple(digests[start : start + width]) for start in range(len(digests) - width + 1)]
    counts = Counter(runs)
    return {run: start for start, run in enumerate(runs) if counts[run] == 1}


def _overlap(stored: Sequence[int], sent: Sequence[int]) -> int:
    """The most turns that both end `stored` and begin `sent`, by Knuth, Morris and Pratt's prefix function."""
    both = [*sent, None, *stored]
    borders = [0]
    for digest in both[1:]:
        size = borders[-1]
        while size and digest != both[size]:
            size = borders[size - 1]
        borders.append(size + (digest == both[size]))
    return borders[-1]


def _common_start(stored: Sequence[int], sent: Sequence[int]) -> int:
    pairs = enumerate(zip(stored, sent, strict=False))
    return next((index for index, (ours, theirs) in pairs if ours != theirs), min(len(stored), len(sent)))
