"""How far a passage is from anything that people write: its oddities, against its signs of grammar and layout."""

import re
from string import ascii_lowercase, ascii_uppercase, digits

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
_BROKEN_CHARACTER, _STRAY_BRACKET = 4, 3
_MOST_OF_A_KIND = 4
_GRAMMAR = re.compile(r"[\w)*”\"`][.,:;?!،](?:\s|\Z)|[।。、，：！？的了をはがのに]")
_LAYOUT = re.compile(r"(?m)^ {0,16}(?:[-*•|]|#{1,6}|\d{1,3}\.) |^  | [=|] |\*\*\w|;$")
# Inline code, links, addresses, smileys, items such as "a)", hashtags, mentions and intervals
_NOT_PROSE = re.compile(
    r"(?m)`[^`\n]{1,80}`|\[[^\[\]\n]{1,120}\]\([^\s()]{1,200}\)|\b\w{2,8}://\S+|@[\w-]+\.[a-z]+|[:;=]-?[()](?!\S)"
    r"|^ {0,8}\w{1,3}\)|(?<!\S)[#@]\w{3,}|[(\[][^\s,()\[\]]{1,8}, ?[^\s,()\[\]]{1,8}[)\]]"
)
_BRACKET = re.compile(r"[()\[\]{}]")


def shape_of(text: str) -> bytes:
    return text.encode(errors="replace").translate(_SHAPES, _LATER_BYTES)


def prose_of(passage: str) -> str:
    return _NOT_PROSE.sub("()", passage)


def count_oddities(passage: str) -> int:
    shape = shape_of(passage)
    counts = [(weight, sum(map(shape.count, shapes))) for weight, shapes in _ODDITIES]
    counts += [(_BROKEN_CHARACTER, passage.count("\ufffd")), (_STRAY_BRACKET, brackets(passage)[1])]
    return sum(weight * min(count, _MOST_OF_A_KIND) for weight, count in counts)


def count_order(passage: str) -> int:
    return len(JOINING_WORDS.findall(passage)) + len(_GRAMMAR.findall(passage)) + 2 * count_layout(passage)


def count_layout(passage: str) -> int:
    return len(_LAYOUT.findall(passage)) + brackets(passage)[0]


def brackets(passage: str) -> tuple[int, int]:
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
