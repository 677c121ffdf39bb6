import csv
import io

import pytest
from hypothesis import given
from hypothesis import strategies as st

from guardian.spreadsheet import lines


def cell_of(value):
    [[cell]] = csv.reader(io.StringIO(lines([[value]]), newline=""))
    return cell


@pytest.mark.parametrize("text", ["=1+1", "+15550100", "-2+3", "@SUM(A1)", "\t=1", "\r\n =1", "＝1"])
def test_a_formula_is_marked_as_text(text):
    assert cell_of(text) == f"'{text}"


@given(st.text())
def test_any_text_stays_one_cell(text):
    assert cell_of(text) in (text, f"'{text}")


@pytest.mark.parametrize("letter", ["a", "😀"])
def test_a_huge_text_fits_a_cell_and_says_what_is_missing(letter):
    cell = cell_of(letter * 60_000)
    assert len(cell.encode("utf-16-le")) // 2 <= 32_767
    assert cell.endswith(f"[and {60_000 - cell.split()[0].count(letter):,} more characters]")
