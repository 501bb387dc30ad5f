"""Reading ids and numbers from a table's cells, each distinct value once."""

import re
import unicodedata
from collections.abc import Iterable
from contextlib import suppress
from typing import Any

import numpy as np
import pandas as pd

from recdiv.arrays import BoolArray, FloatArray, IntArray
from recdiv.data.tables import Table

WHOLE = re.compile(r"(0|-?[1-9][0-9]{0,18})(?:\.0+)?")  # spreadsheets and pandas write 7 as 7.0
NUMBER = re.compile(r"[-+−]?(\d+[.,]?\d*|[.,]\d+)([eE][-+]?\d{1,2})?")


def as_text(cell: Any) -> str:
    if not isinstance(cell, str):
        if isinstance(cell, (list, tuple, set, frozenset, np.ndarray)):
            return "|".join(sorted(map(as_text, cell)))
        cell = "" if pd.isna(cell) else str(cell)
    return " ".join(unicodedata.normalize("NFC", cell).split())


def as_integer(text: str) -> int | str:
    """The number that an id spells exactly, or else the text: 007 is not 7."""
    whole = WHOLE.fullmatch(text)
    return int(whole[1]) if whole and abs(int(whole[1])) < 2**63 else text


def as_number(text: str) -> float:
    return float(text.replace(",", ".").replace("−", "-")) if NUMBER.fullmatch(text) else np.nan


def distinct(cells: pd.Series) -> tuple[IntArray, list[str]]:
    """A column's distinct values as text, and the position among them of each row's."""
    if pd.api.types.infer_dtype(cells) in ("mixed", "mixed-integer", "unknown-array"):
        cells = cells.astype(object).map(as_text)  # lists cannot be hashed
    codes, values = pd.factorize(cells, use_na_sentinel=False)
    return codes, [as_text(value) for value in values.to_numpy(object)]


def matching(pattern: str, texts: Iterable[str]) -> BoolArray:
    matches = re.compile(pattern).fullmatch
    return np.array([matches(text) is not None for text in texts], bool)


def read_ids(table: Table, column: str) -> tuple[IntArray, pd.Index]:
    """Each row's position among the sorted ids: integers if every one is, and otherwise text."""
    codes, texts = distinct(table[column])
    table.refuse(matching("", texts)[codes], column, "is missing")
    rounded = matching(r"\d[.,]\d+[Ee]\+\d+", texts)[codes]
    table.refuse(rounded, column, "has lost digits to a spreadsheet; export the column as text")
    numbers = [as_integer(text) for text in texts]
    typed = pd.Index(numbers if all(isinstance(number, int) for number in numbers) else texts)
    positions, ids = pd.factorize(typed, sort=True)
    return positions.astype(np.int32)[codes], ids


def as_numbers(cells: pd.Series) -> FloatArray:
    """NaN stands for whatever is not a number."""
    if cells.dtype.kind == "U":  # text from a file, which pyarrow converts at once if it is clean
        with suppress(ValueError):
            cells = cells.astype("float64[pyarrow]")
    if cells.dtype.kind in "iuf":
        return cells.to_numpy(float, na_value=np.nan) + 0.0  # -0.0 would change the checksum
    codes, texts = distinct(cells)
    return np.array([as_number(text) + 0.0 for text in texts])[codes]


def read_numbers(table: Table, column: str, way_out: str = "") -> FloatArray:
    numbers = as_numbers(table[column])
    table.refuse(~np.isfinite(numbers), column, f"is not a number{way_out}")
    if table[column].dtype.kind not in "iuf":
        codes, texts = distinct(table[column])
        grouped = matching(r"[-−]?[1-9]\d{0,2},\d{3}", texts)
        if not matching(r".*,.*", texts)[~grouped].any():
            problem = "could hold a decimal comma or a thousands comma; write it with no comma"
            table.refuse(grouped[codes], column, problem)
    return numbers
