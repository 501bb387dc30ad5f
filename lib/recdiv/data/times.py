"""Reading epoch numbers and written dates as seconds since 1970."""

import re

import numpy as np
import pandas as pd

from recdiv.arrays import FloatArray
from recdiv.data.options import spelt
from recdiv.data.tables import Table
from recdiv.data.values import as_numbers, distinct, matching

SPREADSHEET_1970, SPREADSHEET_2100 = 25_569, 73_051  # spreadsheets count days from 1900
YEAR_LAST = re.compile(r"(\d\d?)[./-] ?(\d\d?)[./-] ?(\d{4}|\d\d),?((?: .*)?)")
# pandas would complete "10:30" from today's date, and ignore a zone such as EST.
NO_ZONE_NAME = r"(?!.*:\d\d.*\b(?!GMT)[A-Z]{1,4}T\b)"
WHOLE_DATE = r"\d{4}\D.*|\d{8}|\d{14}|(?=.*[A-Za-z]{3})(.*\b\d{4}\b.*|\d\d?-[A-Za-z]{3}-\d\d\b.*)"
ORDERS = f"say {spelt('dates', 'day-first')} or {spelt('dates', 'month-first')}"


def read_times(table: Table, dates: str | None) -> FloatArray | None:
    """Each row's time, with its fraction of a second; None if the table gives no times."""
    if "timestamp" not in table.found:
        return None
    cells = table["timestamp"]
    if cells.dtype.kind == "M":
        seconds = _seconds(cells)
    elif np.isfinite(as_numbers(cells.iloc[:1000])).mean() >= 0.5:
        seconds = _from_numbers(table, as_numbers(cells), dates)
    else:
        seconds = _from_text(table, cells, dates)
    if np.isnan(seconds).all() and not any(distinct(cells)[1]):
        return None
    without = 'columns={"timestamp": ""} (--column timestamp=)'
    table.refuse(~np.isfinite(seconds), "timestamp", f"is not a date; {without} leaves times out")
    return seconds


def _seconds(moments: pd.Series) -> FloatArray:
    times = pd.to_datetime(moments, format="mixed", errors="coerce", utc=True)
    return (times - pd.Timestamp(0, unit="s", tz="UTC")).dt.total_seconds().to_numpy(float)


def _from_numbers(table: Table, numbers: FloatArray, dates: str | None) -> FloatArray:
    """The unit follows from the size, since no rating dates from the year 5000."""
    low, high = numbers.min(), numbers.max()
    if not np.isfinite(high - abs(low)):
        return numbers
    if low >= SPREADSHEET_1970 and high < SPREADSHEET_2100:
        return np.round((numbers - SPREADSHEET_1970) * 86_400)
    if low > 1e6 and high < 1e8 and np.mean(abs(numbers % 10_000 - 2000) < 100) > 0.5:
        table.refuse(
            dates is None, "timestamp", f"looks like a date that ends in its year: {ORDERS}"
        )
        digits = pd.Series(numbers.astype(int)).astype(str)
        return _from_text(table, digits.str.replace(r"(..)(....)$", r"/\1/\2", regex=True), dates)
    if any(low > 1900 * size and high < 2100 * size for size in (1e4, 1e10)):  # 20240131[120000]
        return _from_text(table, pd.Series(numbers.astype(np.int64)), dates)
    unit = 1.0
    while max(high, -low) / unit >= 1e11:
        unit *= 1000
    seconds = numbers / unit
    if unit > 1:
        early = (seconds > 0) & (seconds < 1e8)
        table.refuse(early, "timestamp", f"is in another unit than the largest, {high:.0f}")
    elif high < 1e8:  # steps 1, 2, 3 keep their order in whole seconds, but fractions would not
        table.refuse(seconds % 1 > 0, "timestamp", "is neither a date nor a whole number")
    return seconds


def _from_text(table: Table, cells: pd.Series, dates: str | None) -> FloatArray:
    """31/01/2024 and 1/31/24 are read as 2024-01-31, with one order for the whole column."""
    codes, texts = distinct(cells)
    parts = [YEAR_LAST.fullmatch(text) for text in texts]
    first, second, year = np.array([p.groups()[:3] if p else [0, 0, 0] for p in parts], int).T
    if dates is None and (second > 12).any():
        dates = "month-first"
    elif dates is None and not ((first > 12) & (year > 99)).any():  # 24/01/31 may be year first
        problem = f"could be read either way: {ORDERS}, or write it as YYYY-MM-DD"
        table.refuse((first != second)[codes], "timestamp", problem)
    month, day = (first, second) if dates == "month-first" else (second, first)
    table.refuse((month > 12)[codes], "timestamp", f"is not a {dates or 'day-first'} date")
    year = np.where(year > 99, year, 1969 + (year - 69) % 100)
    for i, part in enumerate(parts):
        if part:
            texts[i] = f"{year[i]}-{month[i]:02}-{day[i]:02}{part[4]}"
    # The parser takes GMT+1 for an hour behind, as POSIX does, but a bare +1 as people mean it.
    written = pd.Series(texts).str.replace(r"(?:GMT|UTC) ?([-+]\d)|\(.*\)$", r"\1", regex=True)
    return _seconds(written.where(matching(f"{NO_ZONE_NAME}({WHOLE_DATE})", written)))[codes]
