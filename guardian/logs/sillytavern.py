"""SillyTavern's chat file: a header line, then one message a line."""

from contextlib import suppress
from datetime import datetime, tzinfo
from typing import Any

from guardian.logs.conversation import Conversation, Options, Role, Turn
from guardian.logs.fields import Record, as_flag, as_record, as_text, as_time

_OWN_TIME_FORMATS = ("%B %d, %Y %I:%M%p", "%Y-%m-%d@%Hh%Mm%Ss", "%Y-%m-%d@%Hh%Mm%Ss%fms", "%Y-%m-%d @%Hh %Mm %Ss %fms")


def is_header(record: Record) -> bool:
    return "mes" not in record and ("chat_metadata" in record or {"user_name", "character_name"} <= record.keys())


def begin(header: Record) -> Conversation:
    character = as_text(header.get("character_name"), '"character_name"')
    return Conversation("SillyTavern", [], title="" if character == "unused" else character)


def read_turn(row: Record, options: Options) -> Turn:
    extra = as_record(row.get("extra") or {}, '"extra"')
    role: Role = "user" if as_flag(row.get("is_user")) else "assistant"
    if str(extra.get("type")).lower() == "narrator":
        role = "system"
    return Turn(
        role,
        as_text(row["mes"], '"mes"'),
        sender=as_text(row.get("name"), '"name"'),
        sent_at=_read_time(row.get("send_date"), options.zone),
        model=as_text(extra.get("model"), '"model"'),
        hidden=as_flag(row.get("is_system")),
    )


def _read_time(value: Any, zone: tzinfo) -> datetime | None:
    if time := as_time(value, zone):
        return time
    for pattern in _OWN_TIME_FORMATS:
        with suppress(ValueError):
            return datetime.strptime(str(value), pattern).replace(tzinfo=zone)
    return None
