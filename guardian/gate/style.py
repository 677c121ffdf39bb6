"""Style rules. Each measures a reply, and says where the reply passes its threshold."""

import re
from collections.abc import Callable, Sequence
from typing import NamedTuple

import regex

from guardian.gate.thresholds import Thresholds

_CODE = re.compile(r"(```|~~~).*?(?:\1|\Z)|`[^`\n]+`|https?://\S+", re.DOTALL)
_NOT_EMPHASIS = re.compile(r"^[ \t]*\*[* \t]*$|(?<!\S)\*(?=\s)|(?<=\d)\*(?=\d)", re.MULTILINE)
_PICTURES = regex.compile(r"[#*0-9]\ufe0f?\u20e3|(?=[\p{Extended_Pictographic}\p{Regional_Indicator}])\X")
_WORDS = regex.compile(r"[\p{Han}\p{Hiragana}\p{Katakana}\p{Thai}]|\w+")
_SHINGLE_WORDS = 3


class Measure(NamedTuple):
    value: float
    start: int = 0
    """Where the excess begins; 0 when the reply as a whole is at fault."""


def without_code(text: str) -> str:
    """The text with code and links blanked out, so that offsets still hold."""
    return _CODE.sub(_blank, text)


def _blank(match: re.Match[str]) -> str:
    return " " * len(match[0])


def _caps(prose: str, thresholds: Thresholds, earlier: Sequence[str]) -> Measure:
    upper, lower = sum(map(str.isupper, prose)), sum(map(str.islower, prose))
    if upper + lower < thresholds.number("caps", "min_letters"):
        return Measure(0)
    # Caseless letters count as calm ones, or Japanese with a few acronyms would be shouting.
    return Measure(upper / max(upper + lower, sum(map(str.isalpha, prose))))


def _counted(positions: list[int], limit: float) -> Measure:
    return Measure(len(positions), positions[int(limit) - 1] if len(positions) >= limit else 0)


def _asterisks(prose: str, thresholds: Thresholds, earlier: Sequence[str]) -> Measure:
    if "*" not in prose:
        return Measure(0)
    positions = [match.start() for match in re.finditer(r"\*", _NOT_EMPHASIS.sub(_blank, prose))]
    return _counted(positions, thresholds.number("asterisks", "max_count"))


def _emoji(prose: str, thresholds: Thresholds, earlier: Sequence[str]) -> Measure:
    if prose.isascii():
        return Measure(0)
    # A lone ©, ™ or ↔ is typography: it is drawn as a picture only with a variation selector after it.
    positions = [match.start() for match in _PICTURES.finditer(prose) if len(match[0]) > 1 or match[0] >= "\N{WATCH}"]
    return _counted(positions, thresholds.number("emoji", "max_count"))


def _shingles(text: str) -> set[tuple[str, ...]]:
    words = _WORDS.findall(text.casefold())
    return set(zip(*(words[offset:] for offset in range(_SHINGLE_WORDS)), strict=False))


def _self_repeat(prose: str, thresholds: Thresholds, earlier: Sequence[str]) -> Measure:
    if not earlier or len(prose.strip()) < thresholds.number("self_repeat", "min_chars"):
        return Measure(0)
    own = _shingles(prose)
    return Measure(max(len(own & _shingles(reply)) for reply in earlier) / len(own) if own else 0)


MEASURES: dict[str, Callable[[str, Thresholds, Sequence[str]], Measure]] = {
    "caps": _caps,
    "asterisks": _asterisks,
    "emoji": _emoji,
    "self_repeat": _self_repeat,
}
