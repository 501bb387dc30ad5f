import csv
import io
import json
from math import nan

import pandas as pd
import pytest

from recdiv.text import interval, to_csv, to_json


def rows(frame):
    return list(csv.reader(io.StringIO(to_csv(frame), newline="")))


@pytest.mark.parametrize("formula", ["=1+1", "+A1", "-2+3", "@SUM(A1)", "\t=1", " =1", "-1\n=2"])
@pytest.mark.parametrize("dtype", [object, "string", "category"])
def test_formulas_stay_text_in_cells_headers_and_labels(formula, dtype):
    frame = pd.DataFrame({formula: pd.Series([formula], dtype=dtype)})
    frame.index = pd.Index([formula], name="id")
    inert = "'" + formula.replace("\t", " ").replace("\n", " ")
    assert rows(frame) == [["id", inert], [inert] * 2]
    assert frame.iloc[0, 0] == formula


def test_numbers_and_ordinary_text_are_left_alone():
    frame = pd.DataFrame({"x": [-0.123456789012], "mixed": pd.Series([-3], dtype=object)})
    frame = frame.assign(id="-7", code="007", title='Léon, "the" pro', gap=float("nan"))
    assert rows(frame)[1] == ["-0.123456789012", "-3", "-7", "007", 'Léon, "the" pro', ""]


@pytest.mark.parametrize("mark", "\x00\x07\r\n\x1b\x7f\x9b")
def test_no_control_character_is_printed(mark):
    frame = pd.DataFrame({"title": [f"a{mark}=1"]})
    assert rows(frame.add_prefix(f"a{mark}")) == [["a title"], ["a =1"]]
    assert to_json(frame).rstrip().isprintable()
    assert json.loads(to_json(frame)) == frame.to_dict("records")


@pytest.mark.parametrize(
    ("numbers", "text"),
    [
        ((0.7251, 0.72, 0.731), "0.725 (0.720 to 0.731)"),
        ((0.012, -0.00041, 0.025), "0.01200 (−0.00041 to 0.02500)"),
        ((82520, 82520, 82520), "82,520"),
        ((0.5, nan, nan), "0.500"),
        ((nan, nan, nan), "undefined"),
    ],
)
def test_an_interval_shows_which_side_of_zero_each_end_is_on(numbers, text):
    assert interval(*numbers) == text


def test_row_numbers_are_dropped_and_column_levels_joined():
    frame = pd.DataFrame({("PCF", "mae"): [1, 2]}).iloc[[1]]
    assert rows(frame) == [["PCF mae"], ["2"]]
