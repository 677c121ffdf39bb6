"""What a passage looks like. Code, tables, verse and laughter repeat more than prose does when they are healthy."""

import re

LIST_NUMBER = re.compile(r"(?<![^\s*#(])(\d{1,4})(?:[.)](?:\s|\Z)|、|\.(?=[^\x00-\u2fff]))")

_LAYOUT = re.compile(r"""[|{}\[\]=<>\\]|\S\t|":|;\s*$|\w\(|\d:\d\d|\w,\w""", re.MULTILINE)
_RECORD = re.compile(
    r"""":|\d:\d\d|(?<!\w)::|\b(?:INFO|WARN|WARNING|ERROR|DEBUG|null|true|false)\b|File "|^\s+at """, re.MULTILINE
)
_LAUGHTER = re.compile(
    r"(?i)(?:[haeiouxjkwszrmхаеиыㅋㅎㅠㅜ哈呵嘿嘻笑草ｗはハあアーه5\s\u200d\ufe0f]|[^\w\x00-\u25ff\uff00-\uffff])+"
)
_ITEM = re.compile(r"\s*(?:[-*•#]|\d*[.)])")
_VERSE_LINE = 72
_ENOUGH = 300


def is_layout(sample: str) -> bool:
    """Code, a table or other data."""
    return len(_LAYOUT.findall(sample, 0, _ENOUGH)) > min(len(sample), _ENOUGH) / 60


def is_record(sample: str) -> bool:
    """JSON, a log or a stack trace, where equal lines are everyday."""
    return len(_RECORD.findall(sample, 0, _ENOUGH)) > min(len(sample), _ENOUGH) / 200


def is_verse(sample: str) -> bool:
    """Short lines that follow each other closely, are no list, and mostly do without a full stop."""
    lines = sample.splitlines()[1:-1]
    written = [line.rstrip() for line in lines if line.strip()]
    return (
        len(written) > max(2, len(lines) / 2)
        and all(len(line) < _VERSE_LINE and not _ITEM.match(line) for line in written)
        and sum(line.endswith((".", "。", ":")) for line in written) <= len(written) / 2
    )


def is_laughter(unit: str) -> bool:
    """A syllable of laughter in some language, a drawn-out vowel, or emoji."""
    return bool(_LAUGHTER.fullmatch(unit.strip(" ,!") or unit))
