"""A table whose columns are found by name, and that can say where a bad value stands."""

import re
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field, replace
from functools import lru_cache
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from recdiv.data.options import CLICKS, COLUMNS, Options
from recdiv.errors import RecdivError

# The headers that each column answers to, best first. Two of one rank, "a|b", are ambiguous.
HEADERS = {
    "user": ["userid", "user"],
    "item": ["itemid", "item", "movieid", "movie"],
    "rating": ["rating"],
    "timestamp": ["timestamp", "datetime", "date|time"],
    "genres": ["genres|genre", "categories|category", "tags|tag", "class"],
    "title": ["title", "name", "movietitle"],
}


class Wanted(NamedTuple):
    """The columns to find in a table."""

    headers: dict[str, list[str]]
    required: Sequence[str]
    order: Sequence[str] = ()  # of the columns in a file that may have no header
    mappable: bool = False  # by the option `columns`

    def named_in(self, header: Iterable[Any]) -> int:
        return sum(bool(matches(header, ranks)) for ranks in self.headers.values())


def wanted_columns(kind: str, options: Options) -> Wanted:
    """The columns of a table of "items", "ratings" or "test" ratings, under the caller's names."""
    order = ["item", "title", "genres"] if kind == "items" else list(COLUMNS[:4])
    headers = {name: HEADERS[name] for name in order if not (options.clicks and name == "rating")}
    headers["item"] = HEADERS["item"] + ["id"] * (kind == "items")
    required = [name for name in headers if name not in ("title", "timestamp")]
    for ours, theirs in options.columns.items():
        if ours in headers:  # an item or test column may need mapping in one table but not another
            either = ours == "item" or kind == "test"
            headers[ours] = [theirs, *headers[ours] * either] if theirs else []
            required += [ours] * bool(theirs and not either and ours not in required)
    headers = dict(sorted(headers.items(), key=lambda header: header[0] not in required))
    return Wanted(headers, required, order, mappable=True)


@dataclass(frozen=True)
class Table:
    label: str
    cells: pd.DataFrame
    place: Callable[[Any], str] = "row {}".format  # of a label of `cells.index`
    found: dict[str, int] = field(default_factory=dict)  # our name -> position

    def __getitem__(self, column: str) -> pd.Series:
        return self.cells.iloc[:, self.found[column]]

    def where(self, row: Any) -> str:
        return self.place(self.cells.index[row])

    def without(self, rows: np.ndarray) -> "Table":
        return replace(self, cells=self.cells[~rows]) if rows.any() else self

    def refuse(self, bad: ArrayLike, column: str, problem: str) -> None:
        """Stop at the first row that `bad` marks, if there is one."""
        if np.any(bad):
            row = np.argmax(bad)
            cell = f"{column} {quoted(self[column].iloc[row])}".removesuffix(" ''")
            raise RecdivError(f"{self.label}, {self.where(row)}: {cell} {problem}")

    def having(self, wanted: Wanted) -> "Table":
        """The table with its columns found, and without its blank rows."""
        header, found = self.cells.columns, dict[str, int]()
        for column, ranks in wanted.headers.items():
            option = f'columns={{"{column}": "NAME"}} (--column {column}=NAME)'
            way_out = f"name it with {option}" if wanted.mappable else "correct the header"
            hits = matches(header, ranks)
            if len(hits) > 1:
                both = " and ".join(map(quoted, header[hits]))
                raise RecdivError(f"{self.label}: {both} could each be the {column}; {way_out}")
            if hits and (column in wanted.required or hits[0] not in found.values()):
                found[column] = hits[0]
            elif column in wanted.required:
                other = {"rating": CLICKS, "genres": 'items="FILE" (--items FILE)'}.get(column)
                raise RecdivError(
                    f"{self.label}: no {column} column among {', '.join(map(quoted, header[:20]))}"
                    f"; {way_out}{f', or give {other}' if other else ''}"
                )
        blank = np.ones(len(self.cells), bool)
        for position in range(len(header)):  # each column narrows the search
            cells = self.cells.iloc[blank if position else slice(None), position]
            blank[blank] = cells.isna() | (cells.dtype.kind in "OU" and cells.isin([""]))
        if blank.all():
            raise RecdivError(f"{self.label} has a header but no rows")
        return replace(self.without(blank), found=found)


def matches(header: Iterable[Any], ranks: list[str]) -> list[int]:
    """The positions of the headers of the best rank that occurs."""
    names = [plain(name) for name in header]
    by_rank = ({plain(name) for name in rank.split("|")} for rank in ranks)
    return next(filter(None, ([i for i, n in enumerate(names) if n in r] for r in by_rank)), [])


@lru_cache(maxsize=1024)
def plain(header: object, gap: str = "") -> str:
    """A header without its case, its punctuation, or the type that RecBole adds to it."""
    name = re.sub(r":(token|float)(_seq)?$", "", str(header).casefold())
    return re.sub(r"[\W_]+", gap, name).strip(gap)


def quoted(value: object) -> str:
    text = "" if pd.isna(value) is True else str(value)
    return repr(text if len(text) <= 60 else text[:60] + "...")
