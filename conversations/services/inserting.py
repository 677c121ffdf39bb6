"""Writing rows quickly.

`bulk_create` spends nine tenths of its time compiling each value into SQL, and does so while SQLite's write lock is
held. Most of our columns are text, numbers and flags, which the drivers take as they are.
"""

import functools
from collections.abc import Sequence
from typing import Any

from django.db import DEFAULT_DB_ALIAS, connections, models
from django.db.backends.base.base import BaseDatabaseWrapper

# SQLite takes 32,766 values in a statement, and PostgreSQL's driver only caches short statements.
ROWS_PER_STATEMENT = 50
_AS_THEY_ARE = (
    models.BigIntegerField,
    models.BooleanField,
    models.CharField,
    models.FloatField,
    models.ForeignKey,
    models.IntegerField,
    models.OneToOneField,
    models.PositiveBigIntegerField,
    models.PositiveIntegerField,
    models.PositiveSmallIntegerField,
    models.TextField,
)


def insert(rows: Sequence[models.Model]) -> None:
    """Like `bulk_create`, for rows of one model with an automatic id. Call it inside a transaction."""
    if not rows:
        return
    columns, connection = _columns(type(rows[0])), connections[DEFAULT_DB_ALIAS]
    with connection.cursor() as cursor:
        for start in range(0, len(rows), ROWS_PER_STATEMENT):
            part = rows[start : start + ROWS_PER_STATEMENT]
            values = [value for row in part for value in columns.values_of(row, connection)]
            cursor.execute(columns.insert.format(", ".join([columns.placeholders] * len(part))), values)
            for row, (pk,) in zip(part, sorted(cursor.fetchall()), strict=True):
                row.pk, row._state.adding, row._state.db = pk, False, DEFAULT_DB_ALIAS


def update(row: models.Model, *names: str) -> None:
    """Like `save` with `update_fields`."""
    columns, connection = _columns(type(row), names), connections[DEFAULT_DB_ALIAS]
    with connection.cursor() as cursor:
        cursor.execute(columns.update, [*columns.values_of(row, connection), row.pk])


class _Columns:
    """The named columns of a model, or else all but its id."""

    def __init__(self, model: type[models.Model], names: tuple[str, ...] = ()) -> None:
        fields = [field for field in model._meta.fields if (field.name in names if names else not field.primary_key)]
        table, quoted = model._meta.db_table, [f'"{field.column}"' for field in fields]
        self.placeholders = f"({', '.join(['%s'] * len(fields))})"
        self.insert = f"INSERT INTO {table} ({', '.join(quoted)}) VALUES {{}} RETURNING id"
        self.update = f"UPDATE {table} SET {', '.join(f'{column} = %s' for column in quoted)} WHERE id = %s"
        self._attributes = [field.attname for field in fields]
        self._converted = [(index, field) for index, field in enumerate(fields) if type(field) not in _AS_THEY_ARE]
        self._references = [field for field in fields if isinstance(field, models.ForeignKey)]

    def values_of(self, row: models.Model, connection: BaseDatabaseWrapper) -> list[Any]:
        for field in self._references:
            # The row may have been given an object that has only been saved since.
            if getattr(row, field.attname) is None and (target := field.get_cached_value(row, None)):
                setattr(row, field.name, target)
        values = list(map(vars(row).__getitem__, self._attributes))
        for index, column in self._converted:
            if values[index] is not None:
                values[index] = column.get_db_prep_save(values[index], connection)
        return values


_columns = functools.cache(_Columns)
