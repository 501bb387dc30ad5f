"""Delimited text as a table that can say on which line a bad value stands."""

import csv
import io
import re
import warnings
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from itertools import islice
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from recdiv.data.options import CLICKS, spelt_column
from recdiv.errors import RecdivError

# The headers that each column answers to, best first. Two of one rank are ambiguous.
HEADERS = {
    "user": ["userid", "user"],
    "item": ["itemid", "item", "movieid", "movie"],
    "rating": ["rating"],
    "timestamp": ["timestamp", "datetime", "date|time"],
    "genres": ["genres|genre"],
    "title": ["title", "name"],
}
SEPARATORS = ("::", "\t", ";", ",")
HEADER_WITHIN = 50  # lines


class Wanted(NamedTuple):
    """The columns to find in a table, and the headers that each answers to."""

    required: Sequence[str]
    headers: dict[str, list[str]]


@dataclass
class Table:
    label: str
    cells: pd.DataFrame  # columns by position
    header: Sequence[str]
    found: dict[str, int]  # our name -> position
    place: Callable[[Any], str]  # a label of `cells.index` -> "line 7"

    def __getitem__(self, column: str) -> pd.Series:
        return self.cells.iloc[:, self.found[column]]

    def where(self, row: int) -> str:
        return self.place(self.cells.index[row])

    def refuse(self, bad: ArrayLike, column: str, problem: str) -> None:
        """Stop at the first row that `bad` marks, if there is one."""
        if np.any(bad):
            row = int(np.argmax(bad))
            cell = f"{column} {quoted(self[column].iloc[row])}".removesuffix(" ''")
            raise RecdivError(f"{self.label}, {self.where(row)}: {cell} {problem}")


def quoted(value: object) -> str:
    text = "" if pd.isna(value) is True else str(value)
    return repr(text if len(text) <= 60 else text[:60] + "...")


def plain(header: object) -> str:
    return re.sub(r"[\W_]", "", str(header).casefold())


def from_frame(frame: pd.DataFrame, label: str, wanted: Wanted) -> Table:
    if not isinstance(frame, pd.DataFrame):
        raise RecdivError(f"{label} must be a pandas DataFrame, not {type(frame).__name__}")
    if any(name is not None and name not in frame for name in frame.index.names):
        frame = frame.reset_index()  # such as a catalogue indexed by item
    header = [str(name) for name in frame.columns]
    return _table(label, frame, header, _find(header, wanted, label), "row {}".format)


def from_bytes(data: bytes, label: str, wanted: Wanted, layout: Sequence[str] = ()) -> Table:
    """`layout` is the separator, then the columns, of a MovieLens file, which has no header."""
    data = _as_utf8(data, label)
    if not data or data.isspace():
        raise RecdivError(f"{label} is empty")
    if layout:
        above, separator, header = 0, layout[0], list(layout[1:])
    else:
        above, separator, header = _find_header(data, wanted)
    found = _find(header, wanted, f"{label}, line {above}")
    quoting: Any = csv.QUOTE_NONE if separator in ("::", "|") else csv.QUOTE_MINIMAL
    if separator == "::":  # the fast parser takes only one character
        data, separator = data.replace(b"::", b"\x1f"), "\x1f"
    dialect = {"delimiter": separator, "quoting": quoting, "skipinitialspace": True}

    def body() -> io.BytesIO:
        stream = io.BytesIO(data)
        for _ in range(above):
            stream.readline()
        return stream

    def rows() -> Iterator[tuple[int, list[str]]]:
        """The rows as pandas counts them, each with its first line. Slow, so kept for faults."""
        reader, line = csv.reader(map(bytes.decode, body()), **dialect), above + 1
        try:
            for row in reader:
                if len(row) > 1 or "".join(row).strip(" \t"):
                    yield line, row
                line = above + reader.line_num + 1
        except csv.Error:  # a field of over 128 kB
            yield line, []

    def parse(**more: Any) -> pd.DataFrame:
        time = found.get("timestamp")
        kinds = {i: object for i in range(len(header)) if i != time}  # "category" reads 007 as 7
        if layout and time and not _any_field_starts_with_zero(data):
            kinds = {}  # no leading zero to keep, and numbers are much quicker than text
        with warnings.catch_warnings():
            warnings.simplefilter("error", pd.errors.ParserWarning)
            warnings.simplefilter("ignore", pd.errors.DtypeWarning)
            gaps = {"keep_default_na": False, "na_values": {time: [""]}}
            names = {"header": None, "names": range(len(header)), "index_col": False}
            return pd.read_csv(body(), dtype=kinds, **gaps, **names, **dialect, **more)

    def check_widths() -> int:
        line = above
        for line, row in rows():
            if len(row) == 1 or "".join(row[len(header) :]).strip():
                text = quoted(separator.join(row).replace("\x1f", "::"))
                raise RecdivError(
                    f"{label}, line {line}: expected {len(header)} fields, found {len(row)} in "
                    f"{text}; look for a stray separator or quote"
                )
        return line

    try:
        cells = parse()
        if "genres" in found:  # where a stray line would pass for an item with no category
            check_widths()
    except (pd.errors.ParserError, pd.errors.ParserWarning):
        last = check_widths()
        try:
            cells = parse(usecols=range(len(header)))  # the surplus fields are all empty
        except pd.errors.ParserError:
            raise RecdivError(f"{label}, line {last}: a quote is never closed") from None

    if b'"' in data and above + len(cells) < data.count(b"\n") + (not data.endswith(b"\n")):
        _check_quotes(csv.reader(map(bytes.decode, body()), strict=True, **dialect), label, above)

    def place(row: int) -> str:
        line, _ = next(islice(rows(), row, None), (None, None))
        return f"line {line}" if line else f"row {row + 1}"

    return _table(label, cells, header, found, place)


def _check_quotes(reader: Any, label: str, above: int) -> None:
    """Two stray quotes would silently make one field of all the rows between them."""
    while True:
        first = reader.line_num + 1
        try:
            if next(reader, None) is None:
                return
        except csv.Error:
            if reader.line_num > first:
                raise RecdivError(
                    f"{label}, line {above + first}: a stray quote takes in every row up to line "
                    f"{above + reader.line_num}"
                ) from None


def _as_utf8(data: bytes, label: str) -> bytes:
    if not data.isascii():
        from charset_normalizer import from_bytes as decode

        encodings = ["utf_8", "utf_16", "cp1252"]
        # Sampling one byte makes validity decide; judged on looks, odd UTF-8 passes for cp1252.
        text = decode(data, 1, 1, cp_isolation=encodings, preemptive_behaviour=False).best()
        if text is None:
            raise RecdivError(f"{label} is not text in UTF-8, UTF-16 or Windows-1252")
        data = str(text).encode()
    return data.replace(b"\r\n", b"\n").replace(b"\r", b"\n") if b"\r" in data else data


def _any_field_starts_with_zero(data: bytes) -> bool:
    """For MovieLens ratings, in which every separator and line end is a control character."""
    byte = np.frombuffer(data, np.uint8)
    return data.startswith(b"0") or bool(np.any((byte[:-1] < ord(" ")) & (byte[1:] == ord("0"))))


def _find_header(data: bytes, wanted: Wanted) -> tuple[int, str, list[str]]:
    """The line and separator that name the most of our columns, or else give the most fields."""
    candidates = []
    for number, line in enumerate(islice(io.BytesIO(data), HEADER_WITHIN), start=1):
        text = line.decode()[:100_000].rstrip("\n")
        for separator in SEPARATORS:
            one = separator.replace("::", "\x1f")
            reader = csv.reader(
                [text.replace(separator, one)], delimiter=one, skipinitialspace=True
            )
            header = next(reader, [])
            known = sum(bool(_matches(header, ranks)) for ranks in wanted.headers.values())
            candidates.append(((known * (len(header) > 1), len(header)), number, separator, header))
    return max(candidates, key=lambda candidate: candidate[0])[1:]


def _matches(header: Sequence[str], ranks: list[str]) -> list[int]:
    names = [plain(name) for name in header]
    by_rank = ([i for i, name in enumerate(names) if name in rank.split("|")] for rank in ranks)
    return next(filter(None, by_rank), [])


def _find(header: Sequence[str], wanted: Wanted, where: str) -> dict[str, int]:
    found: dict[str, int] = {}
    for column, ranks in wanted.headers.items():
        matches = _matches(header, ranks)
        if len(matches) > 1:
            both = " and ".join(quoted(header[i]) for i in matches)
            raise RecdivError(
                f"{where}: {both} could each be the {column} column; "
                f"remove one, or choose with {spelt_column(column)}"
            )
        if matches and (column in wanted.required or matches[0] not in found.values()):
            found[column] = matches[0]
        elif column in wanted.required:
            other = f", or declare {CLICKS}" if column == "rating" else ""
            raise RecdivError(
                f"{where}: no {column} column among {', '.join(map(quoted, header[:20]))}; "
                f"name it with {spelt_column(column)}{other}"
            )
    return found


def _table(
    label: str, cells: pd.DataFrame, header: Sequence[str], found: dict[str, int], place: Any
) -> Table:
    blank = np.arange(len(cells))
    for position in range(cells.shape[1]):  # each column narrows the search
        column = cells.iloc[:, position] if position == 0 else cells.iloc[blank, position]
        empty = column.dtype.kind == "O" and column.isin([""])
        blank = blank[(column.isna() | empty).to_numpy(bool)]
    if len(blank) == len(cells):
        raise RecdivError(f"{label} has a header but no rows")
    if len(blank):
        cells = cells.iloc[np.delete(np.arange(len(cells)), blank)]
    return Table(label, cells, header, found, place)
