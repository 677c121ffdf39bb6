"""From a model's Markdown to WhatsApp bubbles."""

import dataclasses
import re

from guardian import chunks

# Twilio takes 1,600 "characters", and some emoji count as several.
LONGEST_BODY = 1500
FENCE = "```"

FENCE_LANGUAGE = re.compile(r"\A```[\w+#.-]+[ \t]*(?=\r?\n)")
BLOCK = re.compile(r"(```.*?(?:```|\Z))", re.DOTALL)
# NUL, which stored text never holds, stands in for each of these while the emphasis around them is converted.
VERBATIM = re.compile(r"`[^`\n]+`|https?://[^\s*)]+")
LINK = re.compile(r"(?<!\w)!?\[([^\[\]\n]*)\]\(((?:https?|mailto):(?:[^\s()\[]|\([^\s()]*\))+)\)")
HEADING = re.compile(r"^#{1,6}[ \t]+(\S[^\r\n]*)", re.MULTILINE)


def _emphasis(mark: str) -> re.Pattern[str]:
    """Marks that touch a Latin letter or a digit on the outside are arithmetic, as in 2**8."""
    edge, mark = re.escape(mark[0]), re.escape(mark)
    return re.compile(rf"(?<![A-Za-z0-9{edge}]){mark}(?!\s)([^{edge}\n]+)(?<!\s){mark}(?![A-Za-z0-9{edge}])")


BOLD_ITALIC, BOLD, ITALIC, STRUCK = map(_emphasis, ("***", "**", "*", "~~"))


def utf16_units(text: str) -> int:
    return len(text.encode("utf-16-le")) // 2


def to_whatsapp(markdown: str) -> str:
    """WhatsApp shares Markdown's lists, quotes and code. It has marks of its own for emphasis, and no links."""
    parts = BLOCK.split(markdown)
    return "".join(FENCE_LANGUAGE.sub(FENCE, part) if index % 2 else _prose(part) for index, part in enumerate(parts))


def bubbles(markdown: str, size: int, limit: int) -> chunks.Chunks:
    """A code block that spans bubbles is closed and opened again, since each bubble is rendered alone."""
    text = to_whatsapp(markdown)
    room = min(size, LONGEST_BODY) - (2 * len(FENCE + "\n") if FENCE in text else 0)
    split = chunks.split(text, room, limit, measure=utf16_units)
    pieces, in_code = [], False
    for piece in split.pieces:
        opened = f"{FENCE}\n{piece}" if in_code else piece
        in_code = opened.count(FENCE) % 2 == 1
        pieces.append(f"{opened}\n{FENCE}" if in_code else opened)
    return dataclasses.replace(split, pieces=pieces)


def _prose(text: str) -> str:
    text = LINK.sub(lambda link: f"{link[1]} ({link[2]})" if link[1] not in ("", link[2]) else link[2], text)
    verbatim = iter(VERBATIM.findall(text))
    text = VERBATIM.sub("\0", text)
    # Without Markdown's double marks nearby, single ones may be WhatsApp's own bold, so they stay.
    if "**" in text:
        text = BOLD.sub(r"*\1*", BOLD_ITALIC.sub(r"**_\1_**", ITALIC.sub(r"_\1_", text)))
    text = HEADING.sub(lambda heading: _bold(heading[1].rstrip()), STRUCK.sub(r"~\1~", text))
    return re.sub("\0", lambda _: next(verbatim), text)


def _bold(line: str) -> str:
    return line if "*" in line else f"*{line}*"
