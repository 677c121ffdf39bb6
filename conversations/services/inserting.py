"""Inserting new rows quickly.

`bulk_create` spends nine tenths of its time compiling each value into SQL, and does so while SQLite's write lock is
held. Most of our columns are text, numbers and flags, which the drivers take as they are.
"""

import functools
from collections.abc import Sequence
from operator import attrgetter
from typing import Any, NamedTuple

from django.db import DEFAULT_DB_ALIAS, connections, models

# SQLite takes 32,766 values in a statement, and PostgreSQL's driver only caches short statements.
ROWS_PER_STATEMENT = 50
_AS_THEY_ARE = (
    models.BigIntegerField,
    models.BooleanField,
    models.CharField,
    models.FloatField,
    models.ForeignKey,
    models.IntegerField,
    models.PositiveIntegerField,
    models.PositiveSmallIntegerField,
    models.TextField,
)


class _Table(NamedTuple):
    statement: str
    placeholders: str
    values_of: "attrgetter[Any]"
    converted: list[tuple[int, "models.Field[Any, Any]"]]
    references: list["models.ForeignKey[Any, Any]"]


def insert(rows: Sequence[models.Model]) -> None:
    """Like `bulk_create`, for rows of one model with an automatic id. Call it inside a transaction."""
    if not rows:
        return
    table, connection = _table(type(rows[0])), connections[DEFAULT_DB_ALIAS]
    with connection.cursor() as cursor:
        for start in range(0, len(rows), ROWS_PER_STATEMENT):
            part, parameters = rows[start : start + ROWS_PER_STATEMENT], []
            for row in part:
                for field in table.references:
                    # The row may have been given an object that has only been saved since.
                    if getattr(row, field.attname) is None and (target := getattr(row, field.name, None)):
                        setattr(row, field.name, target)
                values = list(table.values_of(row))
                for index, column in table.converted:
                    if values[index] is not None:
                        values[index] = column.get_db_prep_save(values[index], connection)
                parameters += values
            cursor.execute(table.statement.format(", ".join([table.placeholders] * len(part))), parameters)
            for row, (pk,) in zip(part, sorted(cursor.fetchall()), strict=True):
                row.pk, row._state.adding, row._state.db = pk, False, DEFAULT_DB_ALIAS


@functools.cache
def _table(model: type[models.Model]) -> _Table:
    fields = [field for field in model._meta.fields if not field.primary_key]
    columns = ", ".join(f'"{field.column}"' for field in fields)
    return _Table(
        statement=f"INSERT INTO {model._meta.db_table} ({columns}) VALUES {{}} RETURNING id",
        placeholders=f"({', '.join(['%s'] * len(fields))})",
        values_of=attrgetter(*(field.attname for field in fields)),
        converted=[(index, field) for index, field in enumerate(fields) if type(field) not in _AS_THEY_ARE],
        references=[field for field in fields if isinstance(field, models.ForeignKey)],
    )
