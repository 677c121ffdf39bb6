"""Reading one row quickly. On the send path, building a query costs several times as much as running it."""

import functools
from typing import Any, TypeVar

from django.db import connection, models

M = TypeVar("M", bound=models.Model)


def one(model: type[M], *, locked: bool = False, **equal: Any) -> M | None:
    """The row whose columns have these values, which must be plain texts, numbers or flags."""
    statement, names, converters = _plan(model, tuple(equal), locked)
    with connection.cursor() as cursor:
        cursor.execute(statement, list(equal.values()))
        found = cursor.fetchone()
    if found is None:
        return None
    values = list(found)
    for index, convert, column in converters:
        values[index] = convert(values[index], column, connection)
    return model.from_db(connection.alias, names, values)


@functools.cache
def _plan(model: type[models.Model], columns: tuple[str, ...], locked: bool) -> tuple[str, list[str], list[Any]]:
    table, fields = model._meta.db_table, model._meta.fields
    selected = ", ".join(f'"{field.column}"' for field in fields)
    condition = " AND ".join(f'"{column}" = %s' for column in columns)
    # SQLite has no row locks: a write transaction there holds the whole database.
    lock = " FOR UPDATE" if locked and connection.features.has_select_for_update else ""
    converters = [
        (index, convert, column)
        for index, column in enumerate(field.get_col(table) for field in fields)
        for convert in (*connection.ops.get_db_converters(column), *column.get_db_converters(connection))
    ]
    return f"SELECT {selected} FROM {table} WHERE {condition}{lock}", [field.attname for field in fields], converters
