"""What a passage looks like. Code, tables, verse and laughter repeat more than prose does when they are healthy."""

import re

LIST_NUMBER = re.compile(r"(?<![^\s*#(])(\d{1,4})(?:[.)](?:\s|\Z)|、|\.(?=[^\x00-\u2fff]))")

# One character class up front lets the search skip over prose.
_LAYOUT = re.compile(
    r"""[|{}\[\]=<>\\\t:;(,](?:(?<![\t:;(,])|(?<=\S\t)|(?<=":)|(?<=\d:)\d\d|(?<=;)\s*$|(?<=\w\()|(?<=\w,)\w)""",
    re.MULTILINE,
)
# With seconds, or where no sentence goes on
_TIME = re.compile(r":(?<=\d:)\d\d(?! ?[a-z,.]+ [a-z])")
_RECORD_SIGNS = ('":', "INFO", "WARN", "ERROR", "DEBUG", "null,", "true,", "false,", 'File "', "  at ", "\tat ")
_LAUGHTER = re.compile(
    r"(?i)(?:[haeiouxjkwszrmхаеиыㅋㅎㅠㅜ哈呵嘿嘻笑草ｗはハあアーه5\s\u200d\ufe0f]|[^\w\x00-\u25ff\uff00-\uffff])+"
)
_SCHEDULE = re.compile(r"(?i)\b(?:day|week|row|d[ií]a|semana|jour|semaine|tag|woche|день|неделя) \d|\d[日天周週]")
_BLANK_CELL = re.compile(r"\|[ \t]*(?:[☐□⬜◯○]\ufe0f?|\[ \]|_+)?[ \t]*(?=\|)|[☐□⬜]|\[ \]|_{3,}")
_ITEM = re.compile(r"\s*(?:[-*•#]|\d*[.)])")
_BULLET_OR_FIELD = re.compile(r"\n(?:[-*•] |\**(?:Title|Artist|Album|Song|Track|Genre)\**:)")
# In UTF-8, a character of Chinese, Japanese or Korean starts with a byte that is not among these.
_OTHER_BYTES = bytes(byte for byte in range(256) if not 0xE3 <= byte <= 0xED)
_VERSE_LINE = 72
_ENOUGH = 300


def is_layout(sample: str) -> bool:
    """Code, a table or other data."""
    return len(_LAYOUT.findall(sample, 0, _ENOUGH)) > min(len(sample), _ENOUGH) / 60


def is_record(sample: str) -> bool:
    """JSON, a log or a stack trace, where equal lines are everyday."""
    sample = sample[:_ENOUGH]
    return sum(map(sample.count, _RECORD_SIGNS)) + len(_TIME.findall(sample)) > len(sample) / 200


def is_verse(sample: str) -> bool:
    """Short lines that follow each other closely, are no list, and mostly do without a full stop."""
    lines = sample.splitlines()[1:-1]
    written = [line.rstrip() for line in lines if line.strip()]
    return (
        len(written) > max(2, len(lines) / 2)
        and all(len(line) < _VERSE_LINE and not _ITEM.match(line) for line in written)
        and sum(line.endswith((".", "。", ":")) for line in written) <= len(written) / 2
    )


def is_itemised(sample: str) -> bool:
    """A list, or the fields of a catalogue's entry."""
    return bool(LIST_NUMBER.search(sample) or _BULLET_OR_FIELD.search(sample))


def is_unspaced(sample: str) -> bool:
    """Chinese, Japanese and Korean, which say as much in half the characters."""
    return len(sample[:60].encode(errors="replace").translate(None, _OTHER_BYTES)) > min(len(sample), 60) / 3


def weight(sample: str) -> int:
    """How many characters each of this text's counts for."""
    return 2 if is_unspaced(sample) else 1


def is_schedule(unit: str) -> bool:
    """A line of a plan that goes by days, weeks or rows."""
    return bool(_SCHEDULE.search(unit))


def has_a_blank(unit: str) -> bool:
    """A box to tick, an empty cell or a line to write on."""
    return bool(_BLANK_CELL.search(unit))


def is_laughter(unit: str) -> bool:
    """A syllable of laughter in some language, a drawn-out vowel, or emoji."""
    return bool(_LAUGHTER.fullmatch(unit.strip(" ,!")))
