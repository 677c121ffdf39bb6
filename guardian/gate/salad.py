"""Token salad: a reply that ends in pieces of a model's vocabulary, drawn at random. Such a reply never recovers."""

import re
from collections import Counter
from collections.abc import Callable, Iterator
from functools import partial
from itertools import pairwise
from string import ascii_lowercase, ascii_uppercase, digits

from guardian.gate import cues
from guardian.gate.boundaries import sentence_start
from guardian.gate.reply import Reply

JOINING_WORDS = re.compile(
    r"\b(?:the|a|an|of|to|and|in|is|that|it|i|you|de|la|le|el|que|und|der|die|di|che|e|en|het|och|ja|ve|bir|dan|yang"
    r"|và|của|na|się|w|z|и|в|не)\b",
    re.IGNORECASE,
)

# A text's shape has one byte for each character, which names its class. The first byte in UTF-8 tells the script.
_CLASSES = {
    "a": (*ascii_lowercase.encode(), *range(0xC3, 0xD0)),  # with Greek, which formulas and phonetics mix in
    "A": ascii_uppercase.encode(),
    "F": range(0xD0, 0xE1),  # Cyrillic, Arabic and the other alphabets
    "C": range(0xE3, 0xEA),  # Chinese and Japanese
    "K": range(0xEA, 0xEE),
    "9": digits.encode(),
    "_": b" \t",
    "\n": b"\n",
    ".": b".!?",
    ",": b",;",
    ")": b")]}",
    "@": b"@#$%^~\\",
}
_SHAPES = bytes(next((ord(name) for name, members in _CLASSES.items() if byte in members), 0) for byte in range(256))
_LATER_BYTES = bytes(range(0x80, 0xC0))

# What writers seldom do, and how much it weighs. Each has some honest use, so it takes several kinds.
_ODDITIES = [
    (weight, shapes.encode().split())
    for weight, shapes in (
        (4, "aF Fa FA FC CF KF FK Ka CK"),  # two scripts in one word
        (2, "Ca aC C_a a_C K_a a_K"),
        (1, "a_F F_a F_C C_F F_K K_F"),
        (2, "aaA AAaaa"),
        (2, "a_Aa"),
        (1, "aaa9 9aaa"),
        (2, "_, _) _.a"),
        (4, ",, ,. ,) .)."),
        (1, "a,a )aa )Aa a@ @a"),
    )
]
_TELLTALES = (b"aaA", b"aF", b"Fa", b"_,", b"_)", b"a_C")
_BROKEN_CHARACTER, _STRAY_BRACKET = 4, 3
_MOST_OF_A_KIND = 4
_CLEAR_LEAD = 17
_GRAMMAR = re.compile(r"[\w)*”\"`][.,:;?!،](?:\s|\Z)|[।。、，：！？的了をはがのに]")
_LAYOUT = re.compile(r"(?m)^ {0,16}(?:[-*•|]|#{1,6}|\d{1,3}\.) |^  | [=|] |\*\*\w|;$")
# Inline code, links, addresses, smileys, items such as "a)", hashtags, mentions and intervals
_NOT_PROSE = re.compile(
    r"(?m)`[^`\n]{1,80}`|\[[^\[\]\n]{1,120}\]\([^\s()]{1,200}\)|\b\w{2,8}://\S+|@[\w-]+\.[a-z]+|[:;=]-?[()](?!\S)"
    r"|^ {0,8}\w{1,3}\)|(?<!\S)[#@]\w{3,}|[(\[][^\s,()\[\]]{1,8}, ?[^\s,()\[\]]{1,8}[)\]]"
)
_BRACKET = re.compile(r"[()\[\]{}]")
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
    shape = _shape(ending)
    if sum(map(shape.count, _TELLTALES)) > 1:
        yield from _odd_pieces(reply, shape)
    sentences = sum(map(shape.count, (b"._A", b".\n", b"\n__"))) + ending.count("。") + ending.count("\n|")
    if len(text) > _ENDING and sentences <= shape.count(b"._a"):
        words = text[-_LONG_ENDING // 3 :].split()
        if len(set(words)) < 0.8 * len(words):
            yield from _drawn_words(reply)


def salad_start(text: str, position: int) -> int:
    """Where the salad that is plain at `position` began."""
    return _walk_back(text, position, _sickness)


def _shape(text: str) -> bytes:
    return text.encode(errors="replace").translate(_SHAPES, _LATER_BYTES)


def _odd_pieces(reply: Reply, shape: bytes) -> Iterator[tuple[int, float]]:
    """A large vocabulary is full of names, scraps of code and halves of words."""
    text = reply.text
    is_encoded = text[-_ENDING:].isascii() and shape.count(b"_") < len(shape) / 30
    if is_encoded or reply.in_fence(len(text) - 1):
        return
    for length in (_ENDING,) if reply.growing else (_ENDING, _ENDING // 2):
        passage = _prose(text[-length:])
        if (oddities := _oddities(passage)) < _CLEAR_LEAD:
            return
        order = _order(passage)
        if oddities >= order + _CLEAR_LEAD and _is_more_than_names(passage, order) and not _may_look_odd(reply):
            yield salad_start(text, len(text) - min(len(text), length) // 2), oddities / (oddities + order)
            return


def _is_more_than_names(passage: str, order: int) -> bool:
    """Brand names and terms of code make prose in any script odd. They leave no debris, and bring no third script."""
    shape = _shape(passage)
    has_alphabet, has_ideographs = b"FF" in shape, b"C" in shape or b"K" in shape
    if "\ufffd" in passage or _brackets(passage)[1] > 1 or (has_alphabet and has_ideographs):
        return True
    is_all_latin = len(passage) == _ENDING and shape.count(b"F") + shape.count(b"C") + shape.count(b"K") < _ENDING / 20
    return is_all_latin and order + shape.count(b",") + shape.count(b"\n") < _FEW_PAUSES


def _may_look_odd(reply: Reply) -> bool:
    request = reply.request
    return "\ufffd" in request.prompt or any(map(request.asks_for, (cues.UNPUNCTUATED, cues.DRAWING)))


def _prose(passage: str) -> str:
    return _NOT_PROSE.sub("()", passage)


def _oddities(passage: str) -> int:
    shape = _shape(passage)
    counts = [(weight, sum(map(shape.count, shapes))) for weight, shapes in _ODDITIES]
    counts += [(_BROKEN_CHARACTER, passage.count("\ufffd")), (_STRAY_BRACKET, _brackets(passage)[1])]
    return sum(weight * min(count, _MOST_OF_A_KIND) for weight, count in counts)


def _order(passage: str) -> int:
    return len(JOINING_WORDS.findall(passage)) + len(_GRAMMAR.findall(passage)) + 2 * _layout(passage)


def _layout(passage: str) -> int:
    return len(_LAYOUT.findall(passage)) + _brackets(passage)[0]


def _brackets(passage: str) -> tuple[int, int]:
    """How many pairs there are, and how many strays besides those that the passage's edges may have parted."""
    pairs = 0
    left: list[str] = []
    for bracket in _BRACKET.findall(passage):
        if left and left[-1] + bracket in ("()", "[]", "{}"):
            left.pop()
            pairs += 1
        else:
            left.append(bracket)
    return pairs, max(0, len(left) - 1)


def _sickness(sentence: str) -> float:
    sentence = _prose(sentence)
    order = _order(sentence)
    return 1 if _oddities(sentence) > 2 * order else -1 if order else 0.5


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
        if _oddities(_prose(passage)) < _CLEAR_LEAD / 2:
            return
        if reply.in_fence(len(text) - 1) or _layout(passage) > len(words) / 16 or _may_look_odd(reply):
            return
        if not (request.count or request.wants_repetition or request.asks_for(cues.VERSE)):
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
        end = len(text[:start].rstrip())
        start = sentence_start(text, max(0, end - 1)) if end else 0
        if (lead := lead + sickness(text[start:end][:_LONGEST_PIECE])) > 0:
            best, lead = start, 0
    return best
