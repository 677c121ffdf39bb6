"""The tables of the raw export, which is a stored format.

A line holds one thread: a list of rows for each section, with a column for each field of the section's model. A row
refers to another by its index in that list. A new field with a default needs no new version. Any other change does.
"""

import functools
from base64 import b64decode, b64encode
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from datetime import datetime
from decimal import Decimal
from typing import Any
from uuid import UUID

from django.core.exceptions import ValidationError
from django.db import models
from django.utils import timezone

from conversations.models import (
    Attempt,
    Chunk,
    Curation,
    Exchange,
    Finding,
    Fingerprint,
    Inbound,
    Judgement,
    Message,
    Run,
    Screening,
    Thread,
    Transcript,
)
from guardian.text import storable_json

type Row = dict[str, Any]


@dataclass(frozen=True, eq=False)
class Section:
    name: str
    model: type[models.Model]
    # The lookup that leads from a row to its thread.
    thread: str
    # From a foreign key to the name of the section that it points into.
    references: Mapping[str, str] = field(default_factory=dict)
    # What the write path works out again, and the state of work in progress, which must not be done twice.
    left_out: tuple[str, ...] = ()
    order: tuple[str, ...] = ("pk",)

    @functools.cached_property
    def fields(self) -> list[models.Field[Any, Any]]:
        plain = (each for each in self.model._meta.fields if not each.is_relation and not each.primary_key)
        return [each for each in plain if each.name not in self.left_out]

    def write(self, values: Row) -> Row:
        return {each.name: _written(each.name, values[each.name]) for each in self.fields}

    def read(self, row: Row) -> Row:
        """The values for a model instance. Raises ValueError for a row that Guardian cannot have written."""
        values = {}
        for name, column, read in self._readers:
            try:
                values[name] = read(row[name] if name in row else column.get_default())
            except ValidationError, ValueError, TypeError, OverflowError:
                raise ValueError(f'"{name}" is missing or wrong in "{self.name}"') from None
        return values

    @functools.cached_property
    def _readers(self) -> list[tuple[str, models.Field[Any, Any], Callable[[Any], Any]]]:
        return [(each.name, each, _reader(each)) for each in self.fields]


_TOTALS = ("last_message_at", "last_tripped_at", "last_position", "message_count", "reply_count", "trip_count")
_OF_MESSAGE = {"message": "messages"}

DETAILS = Section("details", Thread, "pk", left_out=("key", "loading", "created_at", *_TOTALS))
MESSAGES = Section("messages", Message, "thread", left_out=("position",), order=("position", "pk"))
FINDINGS = Section(
    "findings", Finding, "message__thread", _OF_MESSAGE, left_out=("sent_at",), order=("message__position", "pk")
)
CURATIONS = Section("curations", Curation, "thread", _OF_MESSAGE)
FINGERPRINTS = Section(
    "fingerprints", Fingerprint, "message__thread", _OF_MESSAGE, order=("message__position", "kind", "digest")
)
TRANSCRIPTS = Section("transcripts", Transcript, "thread", left_out=("last_position",))
RUNS = Section("runs", Run, "attempts__thread", left_out=("trail", "results_due"))
ATTEMPTS = Section(
    "attempts",
    Attempt,
    "thread",
    {"exchange": "exchanges", "run": "runs", "message": "messages"},
    left_out=("reservation_id", "window_floor"),
)
# Each comes after those that it refers to.
SECTIONS = (
    MESSAGES,
    FINDINGS,
    CURATIONS,
    Section("screenings", Screening, "message__thread", _OF_MESSAGE),
    Section("judgements", Judgement, "message__thread", _OF_MESSAGE),
    RUNS,
    Section("exchanges", Exchange, "thread", {"user_turn": "messages", "reply": "messages"}),
    ATTEMPTS,
    Section(
        "deliveries",
        Inbound,
        "thread",
        {"turn": "messages", "reply": "messages"},
        left_out=("due_at", "lease_holder", "lease_until"),
    ),
    Section("chunks", Chunk, "inbound__thread", {"inbound": "deliveries"}),
    FINGERPRINTS,
    TRANSCRIPTS,
)
# What is left of erased threads, under names of their own.
ERASED = {"erased_fingerprints": FINGERPRINTS, "erased_transcripts": TRANSCRIPTS}


def _reader(column: models.Field[Any, Any]) -> Callable[[Any], Any]:
    def read(value: Any) -> Any:
        if value is None:
            if column.null:
                return None
            raise ValueError
        value = b64decode(value) if isinstance(column, models.BinaryField) else column.to_python(storable_json(value))
        if column.choices and value and value not in dict(column.flatchoices):
            raise ValueError
        if isinstance(value, datetime) and timezone.is_naive(value):
            raise ValueError
        column.run_validators(value)
        return value

    # Most columns hold the same few values in every row. JSON may be a list, which no cache takes.
    return read if isinstance(column, models.JSONField) else functools.lru_cache(16, typed=True)(read)


def _written(name: str, value: Any) -> Any:
    if isinstance(value, datetime):
        return value.isoformat()
    if isinstance(value, bytes | memoryview):
        return b64encode(value).decode()
    # Tools such as jq round 64-bit numbers.
    if isinstance(value, Decimal | UUID) or (value is not None and name.endswith(("digest", "scope"))):
        return str(value)
    return value
