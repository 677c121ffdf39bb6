"""Token salad: a reply that ends in pieces of a model's vocabulary, drawn at random. Such a reply never recovers."""

import re
from collections import Counter
from collections.abc import Callable, Iterator
from functools import partial
from itertools import pairwise

from guardian.gate import cues
from guardian.gate.boundaries import sentence_start
from guardian.gate.oddities import brackets, count_layout, count_oddities, count_order, prose_of, shape_of
from guardian.gate.reply import Reply

# Every salad has some of these shapes, and most prose has none.
_TELLTALES = (b"aaA", b"aF", b"Fa", b"_,", b"_)", b"a_C")
_CLEAR_LEAD = 17
_WORD = re.compile(r"[^\W\d_]+")

_ENDING = 360
_SHORTEST = 80
_FEW_PAUSES = 8
_LONG_ENDING = 1_500
_FEWEST_DRAWS = 48
_FEWEST_KINDS = 12
_LONGEST_PIECE = 600
_PATIENCE = 4


def salads(reply: Reply) -> Iterator[tuple[int, float]]:
    """The start of the salad that the reply ends in, and the share of it that is broken."""
    text = reply.text
    ending = text[-_ENDING:]
    if len(ending) < _SHORTEST or "```" in ending:
        return
    shape = shape_of(ending)
    if sum(map(shape.count, _TELLTALES)) < 2:
        return
    yield from _odd_pieces(reply, shape)
    sentences = sum(map(shape.count, (b"._A", b".\n", b"\n__"))) + ending.count("。") + ending.count("\n|")
    if len(text) > _ENDING and sentences <= shape.count(b"._a"):
        yield from _drawn_words(reply)


def salad_start(text: str, position: int) -> int:
    """Where the salad that is plain at `position` began."""
    return _walk_back(text, position, _sickness)


def _odd_pieces(reply: Reply, shape: bytes) -> Iterator[tuple[int, float]]:
    """A large vocabulary is full of names, scraps of code and halves of words."""
    text = reply.text
    is_encoded = text[-_ENDING:].isascii() and shape.count(b"_") < len(shape) / 30
    if is_encoded or reply.in_fence(len(text) - 1):
        return
    for length in (_ENDING,) if reply.growing else (_ENDING, _ENDING // 2):
        passage = prose_of(text[-length:])
        if (oddities := count_oddities(passage)) < _CLEAR_LEAD:
            return
        order = count_order(passage)
        if oddities >= order + _CLEAR_LEAD and _is_more_than_names(passage, order) and not _may_look_odd(reply):
            yield salad_start(text, len(text) - min(len(text), length) // 2), oddities / (oddities + order)
            return


def _is_more_than_names(passage: str, order: int) -> bool:
    """Brand names and terms of code make prose in any script odd. They leave no debris, and bring no third script."""
    shape = shape_of(passage)
    has_alphabet, has_ideographs = b"FF" in shape, b"C" in shape or b"K" in shape
    if "\ufffd" in passage or brackets(passage)[1] > 1 or (has_alphabet and has_ideographs):
        return True
    is_all_latin = len(passage) == _ENDING and shape.count(b"F") + shape.count(b"C") + shape.count(b"K") < _ENDING / 20
    return is_all_latin and order + shape.count(b",") + shape.count(b"\n") < _FEW_PAUSES


def _may_look_odd(reply: Reply) -> bool:
    request = reply.request
    return "\ufffd" in request.prompt or any(map(request.asks_for, (cues.UNPUNCTUATED, cues.DRAWING)))


def _sickness(sentence: str) -> float:
    sentence = prose_of(sentence)
    order = count_order(sentence)
    return 1 if count_oddities(sentence) > 2 * order else -1 if order else 0.5


def _drawn_words(reply: Reply) -> Iterator[tuple[int, float]]:
    """A small vocabulary comes round again. In any language that brings pairs of words back too, but not by chance."""
    text, request = reply.text, reply.request
    for passage in (text[-_LONG_ENDING:], text[-_LONG_ENDING // 3 :]):
        words = _WORD.findall(passage)
        counts = Counter(words)
        if len(words) < _FEWEST_DRAWS or not _FEWEST_KINDS <= len(counts) <= len(words) / 2:
            continue
        by_chance = (_coincidences(counts) / len(words)) ** 2
        if _coincidences(Counter(pairwise(words))) > 1.5 * by_chance + 4 or sum(map(len, words)) < 2 * len(words):
            continue
        # A drill or a sequence of notes is drawn at random too, but from whole words.
        if count_oddities(prose_of(passage)) < _CLEAR_LEAD / 2:
            return
        if reply.in_fence(len(text) - 1) or count_layout(passage) > len(words) / 16 or _may_look_odd(reply):
            return
        if not (request.asks_for_plenty or request.asks_for(cues.VERSE)):
            yield _walk_back(text, len(text) - len(passage) // 3, partial(_staleness, passage[len(passage) // 3 :])), 1
        return


def _coincidences[T](counts: Counter[T]) -> int:
    return sum(count * (count - 1) for count in counts.values())


def _staleness(later: str, sentence: str) -> float:
    words = _WORD.findall(sentence)
    return 1 if sum(word in later for word in words) >= 0.7 * len(words) else -2


def _walk_back(text: str, position: int, sickness: Callable[[str], float]) -> int:
    """The start of a sentence or line from which on, up to `position`, the sick ones most outweigh the sound."""
    start = best = sentence_start(text, position)
    lead = 0.0
    while start > 0 and lead > -_PATIENCE:
        floor = max(0, start - _LONGEST_PIECE)
        end = floor + len(text[floor:start].rstrip())
        start = sentence_start(text, max(0, end - 1)) if end else 0
        if (lead := lead + sickness(text[start:end][:_LONGEST_PIECE])) > 0:
            best, lead = start, 0
    return best
