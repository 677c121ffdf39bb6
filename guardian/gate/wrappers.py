"""What may be taken off a reply and leave the answer whole: reasoning blocks, and template tokens at its ends."""

import re
from bisect import bisect_left
from dataclasses import dataclass, replace

from guardian.gate import envelopes
from guardian.gate.leaks import closes_strikethrough, is_laid_down
from guardian.gate.markers import ANSWER_TAG, CLOSING, FRAME_LITERALS, OPENING, REASONING_CLOSES, REASONING_OPENS
from guardian.gate.quoting import is_shown
from guardian.gate.reply import Reply
from guardian.gate.rules import Mode
from guardian.gate.verdict import Span

_SPACE = re.compile(r"\s*")
_ASKED_FOR = r"(?i)\b(?:in|inside|within|between|us(?:e|ing)|wrap\w*)\b[^\n.?]{0,20}"
_TAIL = 200
_TAG = 12
_LITERALS = FRAME_LITERALS | REASONING_OPENS.numbers | REASONING_CLOSES.numbers | envelopes.LITERALS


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
    if _LITERALS.isdisjoint(reply.literals):
        return []
    mode = reply.setting.thresholds.mode
    tokens = mode("leak_marker") is not Mode.OFF
    found = _opening_tokens(reply, 0) if tokens else []
    found += _envelopes(reply, _end_of(found))
    if mode("reasoning") is not Mode.OFF and (blocks := _reasoning_blocks(reply, _end_of(found))):
        found += blocks
        if tokens:
            found += _opening_tokens(reply, _end_of(found)) or _answer_tags(reply, _end_of(found))
    elif tokens and reply.text.startswith("<final"):
        found += _answer_tags(reply, 0)
    return found + _closing_tokens(reply, _end_of(found)) if tokens else found


def _end_of(wrappers: list[Wrapper]) -> int:
    return wrappers[-1].end if wrappers else 0


def _opening_tokens(reply: Reply, start: int) -> list[Wrapper]:
    end = start
    while (match := OPENING.match(reply.text, end)) and not is_shown(reply, end, end + len(match[0].rstrip())):
        end = match.end()
        if end > start + _TAIL:
            break
    return [Wrapper("leak_marker", start, end)] if end > start else []


def _envelopes(reply: Reply, start: int) -> list[Wrapper]:
    found: list[Wrapper] = []
    while (envelope := envelopes.envelope_at(reply, start)) and envelope.end:
        opening = reply.text[start : envelope.inside[0]].strip()
        if reply.setting.thresholds.mode(envelope.rule) is Mode.OFF or reply.request.mentions(opening):
            break
        if opening.startswith(("Thought", "{")) and is_laid_down(reply, opening):
            break
        found.append(Wrapper(envelope.rule, start, envelope.end, envelope.inside))
        start = envelope.end
    return found


def _answer_tags(reply: Reply, start: int) -> list[Wrapper]:
    """Some models put the answer in tags of its own after their reasoning."""
    match = ANSWER_TAG.match(reply.text, start)
    if not match or reply.request.mentions(match[0].strip()):
        return []
    opening, closing = Wrapper("leak_marker", start, match.end()), f"</{match[1]}>"
    end = reply.text.rfind(closing, match.end())
    return [opening] if end < 0 else [opening, Wrapper("leak_marker", end, end + len(closing))]


def _closing_tokens(reply: Reply, floor: int) -> list[Wrapper]:
    text = reply.text
    if not text[-_TAIL // 4 :].rstrip().endswith((">", "]", "\ue201")) or not (
        match := CLOSING.search(text, max(floor, len(text) - _TAIL))
    ):
        return []
    start = match.end() - len(match[0].lstrip())
    if closes_strikethrough(text, start) or is_shown(reply, start, len(text)):
        return []
    if "</answer>" in match[0] and ("<answer>" in text or reply.request.mentions("answer>")):
        return []
    start = match.start()
    # A server that ignores the end token may send hundreds.
    while not reply.growing and (match := CLOSING.search(text, max(floor, start - _TAIL), start)):
        start = match.start()
    return [Wrapper("leak_marker", start, len(text))]


def _reasoning_blocks(reply: Reply, begin: int) -> list[Wrapper]:
    text = reply.text
    since = max(begin, reply.since)
    opens, closes = REASONING_OPENS.spans(reply, since), REASONING_CLOSES.spans(reply, since)
    if closes and '<details type="' not in text[:_TAIL]:
        # Only a chat front end's own kind of fold holds reasoning.
        closes = [span for span in closes if not text.startswith("</details>", span[0])]
    if not (opens or closes):
        return []
    blocks: list[Wrapper] = []
    position = begin
    for start, end, opening in sorted([(*span, True) for span in opens] + [(*span, False) for span in closes]):
        if start < position or (is_shown(reply, start, end) and not _leads(reply, begin, start, end, closes)):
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
        if reply.growing and len(blocks) > 1:
            break  # A stream takes them off one by one.
    return blocks


def _leads(reply: Reply, begin: int, start: int, end: int, closes: list[Span]) -> bool:
    """A tag that opens the reply is a block, whatever its first word, if a line further down ends in a closing tag."""
    text = reply.text
    if start > begin + 8 or text[begin:start].strip():
        return False
    return reply.growing or any(left > end + 40 and text[right : right + 1] in "\n" for left, right in closes)


def _closing_index(reply: Reply, closes: list[Span], position: int) -> int | None:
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
    if blocks and REASONING_OPENS.is_in(text[blocks[-1].inside[0] : blocks[-1].inside[0] + _TAG]):
        # The block opened twice, so this is its own closing tag.
        return [*blocks[:-1], replace(blocks[-1], end=end)]
    if end == len(text) or blocks:
        return [*blocks, Wrapper("reasoning", start, end if end == len(text) else len(text), closed=end == len(text))]
    return [Wrapper("reasoning", begin, end, (begin, start))]


def _after_space(text: str, position: int) -> int:
    match = _SPACE.match(text, position)
    return match.end() if match else position


def _is_asked_for(reply: Reply, tag: str) -> bool:
    """A user may only be asking about a model's own tag. Any other is the user's own."""
    tag, request = tag.replace("/", ""), reply.request
    if tag in request.prompt and ("think>" not in tag or re.search(_ASKED_FOR + re.escape(tag), request.prompt)):
        return True
    return tag in request.system
