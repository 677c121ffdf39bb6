"""WhatsApp's "Export chat", from Android and from iOS."""

import io
import re
from collections.abc import Iterator
from functools import lru_cache
from typing import TextIO

from guardian.logs import limits
from guardian.logs.conversation import Conversation, Options, Turn
from guardian.logs.errors import LogError
from guardian.logs.whatsapp_dates import STAMPS, read_stamp, resolve

# Direction marks, which phones scatter through stamps and names, and the byte-order mark of a concatenated file.
_MARKS = "\u200e\u200f\u202a\u202b\u202c\u202d\u202e\u2066\u2067\u2068\u2069\u061c\ufeff"
_MARK = re.compile(f"[{_MARKS}]")
_DATE_FIRST, _CLOCK_FIRST = (
    re.compile(rf"\s*(?P<bracket>\[)? {stamp} (?(bracket) \]\s* | \s*[-–]\s+)", re.VERBOSE | re.IGNORECASE)
    for stamp in STAMPS
)
_HEADER_CHARS = 80
# Notices such as `Ann changed the subject to "Plans: May"` have a colon too, but inside open quotes.
_SENDER = re.compile(r'((?:[^:"“„«]|:(?=\S)|"[^":]*"|[“„«][^:“”»]*[“”»]){1,100}):(?:\s|$)')
# iOS puts its notices under a sender's name, behind a direction mark. So it does these, which stand for real messages.
_PLACEHOLDER = re.compile(r"<|omitted|deleted|https?://")
_EDITED = "<This message was edited>"
# An emailed or annotated export has a few lines above the chat.
_PREAMBLE_LINES = 10
_LIKE_A_MESSAGE = re.compile(r"\d[:.]\d\d.*(\]| -) .+: ")


def recognises(head: str) -> bool:
    lines = [line for line in head.split("\n") if line.strip()][:_PREAMBLE_LINES]
    return any(_match_header(line) or _LIKE_A_MESSAGE.search(line[:_HEADER_CHARS]) for line in lines)


def read(text: TextIO, options: Options) -> Conversation:
    if text.seek(0, io.SEEK_END) > limits.CONVERSATION_CHARS:
        raise LogError(f"this chat is over the limit of {limits.in_words(limits.CONVERSATION_CHARS)}")
    text.seek(0)
    turns, stamps = [], []
    for number, header, lines in _entries(text):
        stamps.append(read_stamp(header, number))
        turns.append(_read_turn(header, lines))
    for turn, sent_at in zip(turns, resolve(stamps, options), strict=True):
        if turn:
            turn.sent_at = sent_at
    return Conversation("WhatsApp", [turn for turn in turns if turn], from_messenger=True)


def _entries(text: TextIO) -> Iterator[tuple[int, re.Match[str], list[str]]]:
    """Each dated line, with the lines that continue it."""
    entry: tuple[int, re.Match[str], list[str]] | None = None
    for number, line in enumerate(text, 1):
        header = None if line.isspace() else _match_header(line)
        # A stamp in another style than the file's own was pasted into a message.
        if header and (not entry or _style(header) == _style(entry[1])):
            if entry:
                yield entry
            entry = (number, header, [line])
        elif entry:
            entry[2].append(line)
        elif _LIKE_A_MESSAGE.search(line[:_HEADER_CHARS]):
            raise LogError(f"the date and time in {line[:40].strip()!r} cannot be read", line=number)
    if entry:
        yield entry


def _match_header(line: str) -> re.Match[str] | None:
    start = _MARK.sub("", line[:_HEADER_CHARS])
    return _DATE_FIRST.match(start) or _CLOCK_FIRST.match(start)


def _style(header: re.Match[str]) -> tuple[bool, bool, str]:
    return header.re is _DATE_FIRST, bool(header["bracket"]), header["separator"]


def _read_turn(header: re.Match[str], lines: list[str]) -> Turn | None:
    """The message, or None for one of WhatsApp's own notices."""
    start = header.end()
    for mark in _MARK.finditer(lines[0], 0, _HEADER_CHARS):
        start += mark.start() < start
    sender = _SENDER.match(lines[0], start)
    if not sender:
        return None
    opening = lines[0][sender.end() :]
    if (
        header["bracket"]
        and opening[:1] == "\u200e"
        and not lines[0].startswith("\u200e")
        and not _PLACEHOLDER.search(opening)
    ):
        return None
    text = (
        "\n".join(line.rstrip() for line in [opening, *lines[1:]]).rstrip().removesuffix(_EDITED).strip(_MARKS).strip()
    )
    return Turn("user", text, sender=_plain_name(sender[1]))


@lru_cache(maxsize=1024)
def _plain_name(written: str) -> str:
    """iOS puts a tilde before a name that is not in the address book."""
    return " ".join(_MARK.sub("", written).removeprefix("~").split())
