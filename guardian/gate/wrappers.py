"""What may be taken off a reply and leave the answer whole: reasoning blocks, and template tokens at its ends."""

import re
from bisect import bisect_left
from dataclasses import dataclass

from guardian.gate.leaks import closes_strikethrough
from guardian.gate.markers import CLOSING, OPENING, REASONING_CLOSES, REASONING_OPENS
from guardian.gate.quoting import is_shown
from guardian.gate.reply import Reply
from guardian.gate.rules import Mode
from guardian.gate.verdict import Span

_SPACE = re.compile(r"\s*")
_ASKED_FOR = r"(?i)\b(?:in|inside|within|between|us(?:e|ing)|wrap\w*)\b[^\n.?]{0,20}"
_TAIL = 200


@dataclass(frozen=True, slots=True)
class Wrapper:
    rule: str
    start: int
    end: int
    inside: Span = (0, 0)
    """Where the reasoning stands, without its tags."""
    closed: bool = True


def find_wrappers(reply: Reply) -> list[Wrapper]:
    """The wrappers in order, without overlap. Only the last can be unclosed."""
    text, mode = reply.text, reply.setting.thresholds.mode
    tokens = mode("leak_marker") is not Mode.OFF
    found: list[Wrapper] = []
    begin = 0
    while (
        tokens and (match := OPENING.match(text, begin)) and not is_shown(reply, begin, len(match[0].rstrip()) + begin)
    ):
        begin = match.end()
    if begin:
        found.append(Wrapper("leak_marker", 0, begin))
    if mode("reasoning") is not Mode.OFF:
        found += _reasoning_blocks(reply, begin)
    begin = found[-1].end if found else 0
    if tokens and found and (match := OPENING.match(text, begin)):
        found.append(Wrapper("leak_marker", begin, begin := match.end()))
    if tokens and ">" in text[-_TAIL:] and (match := CLOSING.search(text, max(begin, len(text) - _TAIL))):
        start = match.end() - len(match[0].lstrip())
        struck = closes_strikethrough(text, start) and not text.lstrip().startswith("<s>")
        if not struck and not is_shown(reply, start, len(text)):
            found.append(Wrapper("leak_marker", match.start(), len(text)))
    return found


def _reasoning_blocks(reply: Reply, begin: int) -> list[Wrapper]:
    text = reply.text
    since = max(begin, reply.since)
    opens, closes = REASONING_OPENS.spans(text, since), REASONING_CLOSES.spans(text, since)
    blocks: list[Wrapper] = []
    position = begin
    for start, end, opening in sorted([(*span, True) for span in opens] + [(*span, False) for span in closes]):
        if start < position or (is_shown(reply, start, end) and not _leads(text, begin, start, end, closes)):
            continue
        if _is_asked_for(reply, text[start:end]):
            continue
        if not opening:
            blocks = _closed_without_opening(text, blocks, begin, start, end)
        elif (index := _closing_index(reply, closes, end)) is None:
            return [*blocks, Wrapper("reasoning", start, len(text), (end, len(text)), closed=False)]
        else:
            blocks.append(_block(text, position, start, (end, closes[index][0]), closes[index][1]))
        position = blocks[-1].end
    return blocks


def _leads(text: str, begin: int, start: int, end: int, closes: list[tuple[int, int]]) -> bool:
    """A tag that opens the reply and is closed further down is a block, whatever its first word."""
    return (
        bool(closes)
        and start < begin + 8
        and not text[begin:start].strip()
        and closes[-1][0] > end + 40
        and text[closes[-1][1] : closes[-1][1] + 1] in "\n"
    )


def _closing_index(reply: Reply, closes: list[tuple[int, int]], position: int) -> int | None:
    """The first closing tag after `position`, passing over those that the reasoning quotes."""
    for index in range(bisect_left(closes, (position, 0)), len(closes)):
        start, end = closes[index]
        if reply.text[start - 1] + reply.text[end : end + 1] not in ("``", '""', "''"):
            return index
    return None


def _block(text: str, position: int, start: int, inside: Span, end: int) -> Wrapper:
    """The block with the space after it, unless that space is all that parts two words."""
    if start - position < _TAIL and not text[position:start].strip():
        start = position
    if start == position or text[start - 1].isspace():
        end = _after_space(text, end)
    return Wrapper("reasoning", start, end, inside)


def _closed_without_opening(text: str, blocks: list[Wrapper], begin: int, start: int, end: int) -> list[Wrapper]:
    """The template opened the block in the prompt, so all before the tag is reasoning, if an answer follows it."""
    end = _after_space(text, end)
    if end == len(text) or blocks:
        return [*blocks, Wrapper("reasoning", start, end if end == len(text) else len(text), closed=end == len(text))]
    return [Wrapper("reasoning", begin, end, (begin, start))]


def _after_space(text: str, position: int) -> int:
    match = _SPACE.match(text, position)
    return match.end() if match else position


def _is_asked_for(reply: Reply, tag: str) -> bool:
    tag = tag.replace("/", "")
    return tag in reply.request.system or (
        tag in reply.request.prompt and bool(re.search(_ASKED_FOR + re.escape(tag), reply.request.prompt))
    )
