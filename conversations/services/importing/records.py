"""Reading a line of a raw export into values that the models take."""

import re
from dataclasses import dataclass
from typing import Any

from django.core.exceptions import ValidationError

from conversations.models import Bot
from conversations.models.validators import validate_rules
from conversations.queries import raw_format
from conversations.queries.raw_format import Row, Section
from guardian.logs import Conversation, LogError
from guardian.logs.fields import as_list, as_record
from guardian.text import storable


@dataclass(frozen=True)
class Record:
    # Empty on a line that only carries what is left of erased threads.
    key: str
    bot: Row
    details: Row
    rows: dict[Section, list[Row]]
    erased: dict[Section, list[Row]]


def read_record(conversation: Conversation) -> Record:
    line = conversation.audit or {}
    try:
        rows: dict[Section, list[Row]] = {}
        for section in raw_format.SECTIONS:
            counts = {earlier.name: len(its_rows) for earlier, its_rows in rows.items()}
            rows[section] = [_row(section, row, counts) for row in _rows(line, section.name)]
        return Record(
            key=storable(conversation.thread_key),
            bot=_bot(as_record(line.get("bot"), '"bot"')),
            details=raw_format.DETAILS.read(as_record(line.get("details"), '"details"'))
            if conversation.thread_key
            else {},
            rows=rows,
            erased={
                section: [section.read(row) for row in _rows(line, name)] for name, section in raw_format.ERASED.items()
            },
        )
    except (ValueError, LogError) as error:
        raise LogError(f"this raw export is damaged: {error}", line=conversation.line) from None


def _rows(line: Row, name: str) -> list[Row]:
    return [as_record(row, f'a row of "{name}"') for row in as_list(line.get(name, []), f'"{name}"')]


def _row(section: Section, row: Row, counts: dict[str, int]) -> Row:
    values = section.read(row)
    for name, target in section.references.items():
        values[name] = index = row.get(name)
        if not (_is_index(index, counts[target]) or (index is None and section.model._meta.get_field(name).null)):
            raise ValueError(f'"{name}" in "{section.name}" points at nothing')
    if section is raw_format.MESSAGES:
        as_list(values["tool_calls"] or [], '"tool_calls"')
    if section is raw_format.ATTEMPTS and not all(
        _is_index(index, counts["messages"]) for index in as_list(values["window"], '"window"')
    ):
        raise ValueError('"window" in "attempts" points at nothing')
    return values


def _is_index(value: Any, count: int) -> bool:
    return isinstance(value, int) and 0 <= value < count


def _bot(values: Row) -> Row:
    kind, rules, key = values.get("kind"), values.get("rules"), values.get("fingerprint_key")
    if kind not in Bot.Kind.values or not isinstance(key, str) or not re.fullmatch("[0-9a-f]{32}", key):
        raise ValueError('"bot" has a missing or wrong kind or fingerprint key')
    try:
        validate_rules(as_record(rules, '"rules"'))
    except ValidationError as error:
        raise ValueError(error.messages[0]) from None
    return {"kind": kind, "rules": rules, "fingerprint_key": key}
