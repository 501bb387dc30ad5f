import csv
import io

import pandas as pd
import pytest

from recdiv.text import to_csv


def rows(frame):
    return list(csv.reader(io.StringIO(to_csv(frame), newline="")))


@pytest.mark.parametrize("formula", ["=1+1", "+A1", "-2+3", "@SUM(A1)", "\t=1", " =1", "-1\n=2"])
@pytest.mark.parametrize("dtype", [object, "string", "category"])
def test_formulas_stay_text_in_cells_headers_and_labels(formula, dtype):
    frame = pd.DataFrame({formula: pd.Series([formula], dtype=dtype)})
    frame.index = pd.Index([formula], name="id")
    assert rows(frame) == [["id", f"'{formula}"], [f"'{formula}"] * 2]
    assert frame.iloc[0, 0] == formula


def test_numbers_and_ordinary_text_are_left_alone():
    frame = pd.DataFrame({"x": [-0.123456789012], "mixed": pd.Series([-3], dtype=object)})
    frame = frame.assign(id="-7", code="007", title='Léon, "the" pro', gap=float("nan"))
    assert rows(frame)[1] == ["-0.123456789012", "-3", "-7", "007", 'Léon, "the" pro', ""]


def test_a_carriage_return_starts_no_new_row():
    assert rows(pd.DataFrame({"title": ["a\r=1"]})) == [["title"], ["a\n=1"]]


def test_row_numbers_are_dropped_and_column_levels_joined():
    frame = pd.DataFrame({("PCF", "mae"): [1, 2]}).iloc[[1]]
    assert rows(frame) == [["PCF mae"], ["2"]]
