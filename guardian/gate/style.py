"""Style rules. Each measures a reply, and says where the reply passes its threshold."""

import re
from collections.abc import Callable, Iterator
from functools import lru_cache
from typing import NamedTuple

import regex

from guardian.gate.boundaries import sentence_ends
from guardian.gate.reply import Fault, Reply
from guardian.gate.rules import RULES

_CODE = re.compile(r"(```|~~~).*?(?:\1|\Z)|`[^`\n]+`|https?://\S+", re.DOTALL)
_NOT_EMPHASIS = re.compile(
    r"""
    ^[ \t]*\*[* \t]*$  # a rule
    | ^[ \t\#]*+(?:(?:[-*•]|\d+[.)])[ ]++)?\*\*[^*\n]+\*\*  # a bold heading, or an item's label
    | (?<!\S)\*(?=\s) | (?<=\d)\*(?=\d)  # a bullet, or multiplication
    """,
    re.MULTILINE | re.VERBOSE,
)
_PICTURE = r"\p{Extended_Pictographic}[\p{Emoji_Modifier}\ufe0f\U000e0020-\U000e007f]*+"
_PICTURES = regex.compile(rf"[#*0-9]\ufe0f?\u20e3|\p{{Regional_Indicator}}{{2}}|{_PICTURE}(?:\u200d{_PICTURE})*+")
_WORDS = regex.compile(r"[\p{Han}\p{Hiragana}\p{Katakana}\p{Thai}]|\w+")
_SHINGLE_WORDS = 3
_COUNTS = ("asterisks", "emoji")
_LONGEST_COUNTED_STREAM = 8_000  # Each look counts from the start, so the rest of a longer reply waits.


class Measure(NamedTuple):
    value: float
    start: int = 0
    """Where the excess begins; 0 when the reply as a whole is at fault."""


def without_code(text: str) -> str:
    """The text with code and links blanked out, so that offsets still hold."""
    return _CODE.sub(_blank, text)


def _blank(match: re.Match[str]) -> str:
    return " " * len(match[0])


def _caps(prose: str, reply: Reply) -> Measure:
    upper, lower = sum(map(str.isupper, prose)), sum(map(str.islower, prose))
    if upper + lower < reply.limit("caps", "min_letters"):
        return Measure(0)
    # Caseless letters count as calm ones, or Japanese with a few acronyms would be shouting.
    return Measure(upper / max(upper + lower, sum(map(str.isalpha, prose))))


def _counted(positions: list[int], limit: float) -> Measure:
    return Measure(len(positions), positions[int(limit) - 1] if len(positions) >= limit else 0)


def _asterisks(prose: str, reply: Reply) -> Measure:
    if "*" not in prose:
        return Measure(0)
    positions = [match.start() for match in re.finditer(r"\*", _NOT_EMPHASIS.sub(_blank, prose))]
    return _counted(positions, reply.limit("asterisks", "max_count"))


def _emoji(prose: str, reply: Reply) -> Measure:
    if prose.isascii():
        return Measure(0)
    # A lone ©, ™ or ↔ is typography: it is drawn as a picture only with a variation selector after it.
    positions = [match.start() for match in _PICTURES.finditer(prose) if len(match[0]) > 1 or match[0] >= "\N{WATCH}"]
    return _counted(positions, reply.limit("emoji", "max_count"))


@lru_cache(maxsize=16)  # A reply is compared with each of its successors in turn.
def _shingles(text: str) -> frozenset[tuple[str, ...]]:
    words = _WORDS.findall(text.casefold())
    return frozenset(zip(*(words[offset:] for offset in range(_SHINGLE_WORDS)), strict=False))


def _self_repeat(prose: str, reply: Reply) -> Measure:
    earlier = reply.setting.earlier
    if not earlier or len(prose.strip()) < reply.limit("self_repeat", "min_chars"):
        return Measure(0)
    own = _shingles(prose)
    return Measure(max(len(own & _shingles(other)) for other in earlier) / len(own) if own else 0)


MEASURES: dict[str, Callable[[str, Reply], Measure]] = {
    "caps": _caps,
    "asterisks": _asterisks,
    "emoji": _emoji,
    "self_repeat": _self_repeat,
}


def measure(rule: str, reply: Reply) -> Measure:
    return MEASURES[rule](without_code(reply.text), reply)


def breach(rule: str, measured: Measure, reply: Reply) -> Iterator[Fault]:
    threshold = reply.limit(rule, RULES[rule].parameters[0].name)
    if measured.value >= threshold:
        yield Fault(rule, measured.start, len(reply.text), measured.value, threshold)


def find_breach(rule: str, reply: Reply) -> Iterator[Fault]:
    if not reply.growing:
        yield from breach(rule, measure(rule, reply), reply)
    elif rule in _COUNTS and len(reply.text) < _LONGEST_COUNTED_STREAM:
        # A count only rises and cuts at a sentence, so finished sentences below the limit are safe to show.
        finished = max(sentence_ends(reply.text, reply.since, len(reply.text) - 2), default=reply.since)
        reply.hold(finished)
        yield from breach(rule, MEASURES[rule](without_code(reply.text[:finished]), reply), reply)
    else:
        # Only the whole reply can be measured, and any of it may have to go.
        reply.hold(0)
