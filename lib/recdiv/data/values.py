"""Reading ids, ratings and categories from a table's cells, each distinct value once."""

import ast
import re
import unicodedata
from collections import Counter
from collections.abc import Iterable
from contextlib import suppress
from typing import Any

import numpy as np
import pandas as pd

from recdiv.arrays import BoolArray, FloatArray, IntArray
from recdiv.data.options import spelt
from recdiv.data.sources import check_limit
from recdiv.data.tables import Table

WHOLE = re.compile(r"(0|-?[1-9][0-9]{0,18})(?:\.0+)?")  # spreadsheets and pandas write 7 as 7.0
NUMBER = re.compile(r"[-+]?(\d+[.,]?\d*|[.,]\d+)([eE][-+]?\d{1,2})?")
NO_CATEGORY = {"", "(no genres listed)", "-", "na", "n/a", "#n/a", "nan", "none", "null", r"\n"}
RECORD = re.compile(r"""\[?\{['"][^'"]+['"]:.*""")
BRACKETED = re.compile(r"""\[.*\]|\{.*\}|\(['"].*\)""")
MEMBER = re.compile(r"""'(?:\\.|[^'\\])*'|"(?:\\.|[^"\\])*"|[^ ,|\[\]{}][^,|\[\]{}]*""")


def as_text(cell: Any) -> str:
    if not isinstance(cell, str):
        if isinstance(cell, (list, tuple, set, frozenset, np.ndarray)):
            return "|".join(sorted(map(as_text, cell)))
        cell = "" if pd.isna(cell) else str(cell)
    return " ".join(unicodedata.normalize("NFC", cell).split())


def distinct(cells: pd.Series) -> tuple[IntArray, list[str]]:
    """A column's distinct values as text, and the position among them of each row's."""
    codes, values = pd.factorize(cells)
    texts = [as_text(value) for value in values.tolist()]
    return codes, [*texts, ""] if codes.min() < 0 else texts  # a gap has position -1


def matching(pattern: str | re.Pattern[str], texts: Iterable[str]) -> BoolArray:
    matches = re.compile(pattern).fullmatch
    return np.array([matches(text) is not None for text in texts], bool)


def as_integer(text: str) -> int | str:
    """The number that an id spells exactly, or else the text: 007 is not 7."""
    whole = WHOLE.fullmatch(text)
    return int(whole[1]) if whole and abs(int(whole[1])) < 2**63 else text


def read_ids(table: Table, column: str) -> tuple[IntArray, list[str]]:
    codes, texts = distinct(table[column])
    check_limit(table.label, len(texts), f"{column}s")
    table.refuse(matching("", texts)[codes], column, "is missing")
    rounded = matching(r"\d[.,]\d+[Ee]\+\d+", texts)[codes]
    table.refuse(rounded, column, "has lost digits to a spreadsheet; export the column as text")
    return codes, texts


def typed_ids(texts: list[str]) -> pd.Index:
    """Integers if every id is one; otherwise text."""
    numbers = [as_integer(text) for text in texts]
    return pd.Index(numbers if all(isinstance(number, int) for number in numbers) else texts)


def read_ratings(table: Table) -> FloatArray:
    cells = table["rating"]
    if cells.dtype.kind in "iuf":
        rating = cells.to_numpy(float, na_value=np.nan)
    else:
        codes, texts = distinct(cells)
        texts = [text.replace("−", "-") for text in texts]
        grouped = matching(r"-?[1-9]\d{0,2},\d{3}", texts)
        if not matching(r".*,.*", texts)[~grouped].any():
            problem = "could hold a decimal comma or a thousands comma; write it with no comma"
            table.refuse(grouped[codes], "rating", problem)
        numbers = [text.replace(",", ".") if NUMBER.fullmatch(text) else "nan" for text in texts]
        rating = np.array([float(number) for number in numbers])[codes]
    table.refuse(~np.isfinite(rating), "rating", "is not a number")
    return rating + 0.0  # -0.0 would change the checksum


def read_genres(table: Table, separator: str | None) -> list[list[str]]:
    """Each row's categories, in one spelling and in alphabetical order."""
    cells = [_unlisted(cell) for cell in table["genres"]]
    texts = [as_text(cell) for cell in cells]
    table.refuse(matching(RECORD, texts), "genres", "holds records; keep only the names, as in A|B")
    listed = any("|" in text for text in texts) or any(map(pd.api.types.is_list_like, cells))
    for mark in ";," if separator is None and not listed else "":
        problem = (
            f"could be one category or several: split it with {spelt('genre_separator', mark)}, "
            f"or keep it whole with {spelt('genre_separator', '|')}"
        )
        table.refuse([mark in text for text in texts], "genres", problem)
    rows = [{name.strip() for name in t.replace(separator or "|", "|").split("|")} for t in texts]
    uses = Counter(name for row in rows for name in row if name.casefold() not in NO_CATEGORY)
    # "Drama" beats "drama" and "DRAMA"; after that the commoner spelling wins.
    ranked = sorted(uses, key=lambda n: (n[0].isupper() and not n.isupper(), uses[n], n))
    spelling = {name.casefold(): name for name in ranked}
    check_limit(table.label, len(spelling), "categories")
    keys = ({name.casefold() for name in row} - NO_CATEGORY for row in rows)
    return [[spelling[key] for key in sorted(row)] for row in keys]


def _unlisted(cell: Any) -> Any:
    """Programs save a list as text such as ['A', 'B'], ['A' 'B'], [A, B] or {A,B}."""
    if not isinstance(cell, str) or not BRACKETED.fullmatch(text := as_text(cell)):
        return cell
    if not (RECORD.fullmatch(text) or MEMBER.sub("", text[1:-1]).strip(", ")):
        with suppress(SyntaxError, ValueError):
            return [ast.literal_eval(n) if n[0] in "'\"" else n for n in MEMBER.findall(text[1:-1])]
    return cell
