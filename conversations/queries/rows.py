"""Queries that are built once. On the send path, building a query costs several times as much as running it."""

import functools
from collections.abc import Callable, Sequence
from typing import Any

from django.db import DEFAULT_DB_ALIAS, connection, models


class Slot(models.Expression):
    """Stands in a prepared query for a plain text, number or flag."""

    def __init__(self, name: str) -> None:
        super().__init__()
        self.name = name

    def as_sql(self, *_: Any) -> tuple[str, list[Any]]:  # type: ignore[override]
        return "%s", [self]


def slots(name: str) -> list[Any]:
    """For an `in`, which then takes a list of any length but zero."""
    return [Slot(name)]


class Prepared[M: models.Model]:
    def __init__(self, queryset: models.QuerySet[M, Any]) -> None:
        self._model, self._compiler = queryset.model, queryset.query.get_compiler(DEFAULT_DB_ALIAS)
        self._statement, self._parameters = self._compiler.as_sql()
        self._converters = self._compiler.get_converters([column for column, *_ in self._compiler.select])

    def rows(self, **filled: Any) -> list[Sequence[Any]]:
        given = [filled[each.name] if isinstance(each, Slot) else each for each in self._parameters]
        lists = [value if isinstance(value, list) else [value] for value in given]
        statement = self._statement % tuple(", ".join(["%s"] * len(values)) for values in lists)
        with connection.cursor() as cursor:
            cursor.execute(statement, [value for values in lists for value in values])
            return list(self._compiler.apply_converters(cursor.fetchall(), self._converters))

    def objects(self, **filled: Any) -> list[M]:
        """For a query that selects whole rows."""
        return [self._model.from_db(DEFAULT_DB_ALIAS, (), row) for row in self.rows(**filled)]


def prepared[M: models.Model](build: Callable[..., models.QuerySet[M, Any]]) -> Callable[..., Prepared[M]]:
    """Make a function that builds a query with slots do so once for the same arguments."""
    return functools.lru_cache(maxsize=256)(lambda *shape: Prepared(build(*shape)))


def one[M: models.Model](model: type[M], *, locked: bool = False, **equal: Any) -> M | None:
    """The newest row whose columns have these values. A lock on it does not hold up rows that refer to it."""
    found: list[M] = _newest(model, tuple(equal), locked).objects(**equal)
    return found[0] if found else None


@prepared
def _newest(model: type[models.Model], columns: tuple[str, ...], locked: bool) -> models.QuerySet[Any]:
    rows = model._default_manager.filter(**{column: Slot(column) for column in columns}).order_by("-pk")
    return (rows.select_for_update(no_key=True) if locked else rows)[:1]
