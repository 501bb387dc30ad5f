"""Any file or DataFrame as a Table."""

import gzip
import io
import json
import re
import zipfile
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import islice
from pathlib import Path
from typing import Any

import pandas as pd

from recdiv.data.options import spelt
from recdiv.data.sources import LIMITS, check_limit
from recdiv.data.tables import Table, Wanted, quoted
from recdiv.errors import RecdivError

SEPARATORS = ("::", "\t", "|", ";", ",")
HEADER_WITHIN = 50  # lines
ENCODINGS = "utf-8 utf-8-sig utf-16 cp1250 cp1251 cp1252 cp932 cp949 gb18030 big5"


def read_table(source: Any, label: str, wanted: Wanted, encoding: str | None = None) -> Table:
    """`source` is a path, or a DataFrame that messages call `label`."""
    if isinstance(source, str | Path | zipfile.Path):
        file = Path(source) if isinstance(source, str) else source
        with readable(file.name):
            table = _read_file(file, wanted, encoding)
    elif isinstance(source, pd.DataFrame):
        table = Table(label, _unindexed(source))
    else:
        raise RecdivError(f"{label} must be a file or a DataFrame, not {type(source).__name__}")
    return table.having(wanted)


@contextmanager
def readable(name: str) -> Iterator[None]:
    try:
        yield
    except (RecdivError, MemoryError):
        raise
    except Exception as error:  # every format has its own ways to be damaged
        detail = str(error).partition("\n")[0][:100]
        cause = getattr(error, "strerror", "") or f"it is damaged or of another kind ({detail})"
        raise RecdivError(f"cannot read {name}: {cause}") from error


def _unindexed(frame: pd.DataFrame) -> pd.DataFrame:
    named = any(name is not None and name not in frame for name in frame.index.names)
    return frame.reset_index() if named else frame  # such as a catalogue indexed by item


def _read_file(file: Path | zipfile.Path, wanted: Wanted, encoding: str | None) -> Table:
    name = file.name
    if isinstance(file, Path):
        file = file.expanduser()
        check_limit(name, file.stat().st_size, "bytes")
    else:
        check_limit(f"{name}, unpacked,", file.root.getinfo(file.at).file_size, "bytes")
    data = file.read_bytes()
    if name.lower().endswith(".gz"):  # which does not declare its size
        data = gzip.open(io.BytesIO(data)).read(LIMITS["bytes"] + 1)  # noqa: SIM115
        check_limit(f"{name}, partly unpacked,", len(data), "bytes")
    kind = Path(name.lower().removesuffix(".gz")).suffix
    if kind == ".xlsx":
        book = pd.read_excel(io.BytesIO(data), None, header=None, dtype=object, na_filter=False)
        tops = [(sheet, row) for sheet in book.values() for row in sheet.index[:HEADER_WITHIN]]
        sheet, top = max(tops, key=lambda top: wanted.named_in(top[0].loc[top[1]]))
        return Table(name, sheet[top + 1 :].set_axis(sheet.loc[top], axis=1), _from_one)
    if kind == ".parquet":
        cells = _unindexed(pd.read_parquet(io.BytesIO(data)))
        return Table(name, cells.reset_index(drop=True), _from_one)
    data = _as_utf8(data, name, encoding)
    if kind in (".jsonl", ".ndjson", ".json"):
        lines = filter(bytes.strip, data.splitlines())  # pandas's reader would guess at dates
        records = json.loads(data) if data[:1] == b"[" else list(map(json.loads, lines))
        return Table(name, pd.DataFrame(records), _from_one)
    return _read_text(data, name, wanted)


def _from_one(row: int) -> str:
    return f"row {row + 1}"


def _as_utf8(data: bytes, label: str, encoding: str | None) -> bytes:
    way_out = f"name its encoding, as in {spelt('encoding', 'cp1251')}"
    if encoding or not data.isascii():
        import chardet

        limits: dict[str, Any] = {"max_bytes": len(data), "include_encodings": ENCODINGS.split()}
        encoding = encoding or chardet.detect(data, **limits)["encoding"] or "utf-8"
        try:
            data = data.decode(encoding).removeprefix("\ufeff").encode()
        except (UnicodeError, LookupError):
            raise RecdivError(f"{label} is not text in {encoding}: {way_out}") from None
    if not data or data.isspace():
        raise RecdivError(f"{label} is empty")
    data = data.replace(b"\r\n", b"\n").replace(b"\r", b"\n") if b"\r" in data else data
    return data if data.endswith(b"\n") else data + b"\n"


def _layout(data: bytes, label: str, wanted: Wanted) -> tuple[int, str, bool]:
    """The lines above the table, its separator, and whether it starts with a header."""
    lines = [line.decode()[:100_000] for line in islice(io.BytesIO(data), HEADER_WITHIN)]
    splits = [(n, mark, line.split(mark)) for n, line in enumerate(lines) for mark in SEPARATORS]
    above, separator, header = max(splits, key=lambda s: (wanted.named_in(s[2]), len(s[2])))
    first, mark, row = max(splits, key=lambda s: (bool(lines[s[0]].strip()), -s[0], len(s[2]) > 1))
    numbers = any(re.search(r'(?<![^\s"])\d[\d.,]*(?![^\s"])', cell) for cell in row)
    typed = wanted.order and not wanted.mappable  # by hand, so that a header is the exception
    if wanted.named_in(header) > numbers or not (numbers or typed):
        return above, separator, True
    # MovieLens has no headers, but any order of columns is likely in a .csv.
    if not wanted.order or (not typed and re.search(r"(?i)\.(csv|tsv|txt)", label)):
        names = ",".join(wanted.required)
        raise RecdivError(f"{label} has no header that names its columns, such as {names}: add one")
    return first, mark, False


def _read_text(data: bytes, label: str, wanted: Wanted) -> Table:
    import pyarrow as pa
    from pyarrow import csv

    above, separator, has_header = _layout(data, label, wanted)
    mark = b"\x1f" if separator == "::" else separator.encode()  # pyarrow takes one character
    data = data.split(b"\n", above)[-1].replace(separator.encode(), mark)

    def fault(position: int, problem: str) -> RecdivError:
        line = above + 1 + data.count(b"\n", 0, position)
        return RecdivError(f"{label}, line {line}: {problem}")

    # pyarrow lets a stray quote garble a field, or swallow the rows below it.
    quoting = b'"' in data
    if quoting:
        data = re.sub(rb'([%b]) +"(?!["%b\n])' % (mark, mark), rb'\1"', data)
        field = rb'"(?<![^%b\n]")[^"]*(?:""[^"]*)*(" *(?=[%b\n]))?' % (mark, mark)
        stray = next((match for match in re.finditer(field, data) if not match[1]), None)
        if stray and separator in ",;":
            raise fault(stray.start(), 'a stray quote; within quotes, write a quote as ""')
        quoting = not stray  # other separators are chosen so that nothing needs quoting
    ragged = []

    def skip_if_blank(row: Any) -> str:
        ragged.append(row)
        return "error" if row.text.strip(" \t,;") else "skip"

    read = csv.ReadOptions(use_threads=False, autogenerate_column_names=True)
    parse = csv.ParseOptions(
        delimiter=mark.decode(),
        quote_char=quoting and '"',
        newlines_in_values=quoting,
        ignore_empty_lines=False,
        invalid_row_handler=skip_if_blank,
    )
    text = {f"f{i}": pa.string() for i in range(data.count(mark, 0, data.find(b"\n")) + 1)}
    convert = csv.ConvertOptions(column_types=text)
    try:
        rows = csv.read_csv(pa.BufferReader(data), read, parse, convert, pa.system_memory_pool())
    except pa.ArrowInvalid:
        row = ragged[-1]
        raise fault(
            data.find(b"\n%b\n" % row.text.encode()) + 1,
            f"expected {row.expected_columns} fields, found {row.actual_columns} in "
            f"{quoted(row.text.replace(mark.decode(), separator))}; "
            f"keep empty fields, and put quotes round one that holds {separator!r}",
        ) from None
    cells = rows.to_pandas(types_mapper=pd.ArrowDtype)
    if b" " in data:
        cells = cells.apply(lambda column: column.str.strip(" "))
    cells.index = pd.RangeIndex(len(cells) + len(ragged)).delete([r.number - 1 for r in ragged])

    def place(row: int) -> str:
        breaks = sum(column.str.count("\n").sum() for _, column in cells.loc[: row - 1].items())
        return f"line {above + 1 + row + breaks}"

    header = cells.iloc[0].tolist() if has_header else [*wanted.order, *[""] * cells.shape[1]]
    body = cells.iloc[int(has_header) :].set_axis(header[: cells.shape[1]], axis=1)
    return Table(label, body, place)
