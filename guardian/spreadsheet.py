"""CSV that spreadsheets open as it was meant: as text, one row to a record."""

import csv
import io
from collections.abc import Iterable

# Without it, Excel reads UTF-8 in the local code page.
BYTE_ORDER_MARK = "\ufeff"
FORMULA_STARTS = tuple("=+-@＝＋－＠")
# Excel spills a cell of more than 32,767 UTF-16 units into the rows below.
CELL_UNITS = 32_000


def lines(rows: Iterable[Iterable[str | int]]) -> str:
    out = io.StringIO()
    csv.writer(out, quoting=csv.QUOTE_NONNUMERIC).writerows(map(_cell, row) for row in rows)
    return out.getvalue()


def _cell(value: str | int) -> str | int:
    if isinstance(value, int):
        return value
    fitting = value[:CELL_UNITS].encode("utf-16-le")[: CELL_UNITS * 2].decode("utf-16-le", "ignore")
    if len(fitting) < len(value):
        fitting += f" [and {len(value) - len(fitting):,} more characters]"
    return f"'{fitting}" if fitting.lstrip().startswith(FORMULA_STARTS) else fitting
