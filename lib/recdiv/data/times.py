"""Reading epoch numbers and written dates as seconds since 1970."""

import re
import warnings

import numpy as np
import pandas as pd

from recdiv.arrays import FloatArray, IntArray
from recdiv.data.options import spelt
from recdiv.data.tables import Table
from recdiv.data.values import distinct, matching

DAY = 86_400
SPREADSHEET_1970, SPREADSHEET_2100 = 25_569, 73_051  # spreadsheets count days from 1900
YEAR_LAST = re.compile(r"(\d\d?)[./-] ?(\d\d?)[./-] ?(\d{4}|\d\d),?((?: .*)?)")
WITH_WORDS = r"(?=.*[A-Za-z]{2})(.*\b\d{4}\b.*|\d\d?-[A-Za-z]{3}-\d\d\b.*)"


def read_times(table: Table, dates: str | None) -> FloatArray | None:
    """Each row's time, with its fraction of a second; None if the table gives no times."""
    if "timestamp" not in table.found or table["timestamp"].isna().all():
        return None
    cells = table["timestamp"]
    if cells.dtype.kind == "M":
        seconds = _seconds(pd.to_datetime(cells, utc=True))
    elif cells.dtype.kind in "iuf":
        seconds = _from_numbers(table, cells.to_numpy(float, na_value=np.nan))
    else:
        codes, texts = distinct(cells)
        if not any(texts):
            return None
        numbers = pd.to_numeric(pd.Series(texts).str.replace(",", "."), errors="coerce")
        if numbers.notna().to_numpy()[codes].mean() >= 0.5:
            seconds = _from_numbers(table, numbers.to_numpy(float)[codes])
        else:
            seconds = _from_dates(_year_first(table, codes, texts, dates))[codes]
    without = 'columns={"timestamp": ""} (--column timestamp=)'
    table.refuse(~np.isfinite(seconds), "timestamp", f"is not a date; {without} leaves times out")
    return seconds


def _seconds(times: pd.Series) -> FloatArray:
    return (times - pd.Timestamp(0, unit="s", tz="UTC")).dt.total_seconds().to_numpy(float)


def _from_numbers(table: Table, numbers: FloatArray) -> FloatArray:
    """The unit follows from the size, since no rating dates from the year 5000."""
    low, high = numbers.min(), numbers.max()
    if not np.isfinite(high - abs(low)):
        return numbers
    if low >= SPREADSHEET_1970 and high < SPREADSHEET_2100:
        return np.round((numbers - SPREADSHEET_1970) * DAY)
    for size, form in [(1e4, "%Y%m%d"), (1e10, "%Y%m%d%H%M%S")]:
        if low > 1900 * size and high < 2100 * size:
            digits = pd.Series(numbers.astype(np.int64)).astype(str)
            return _seconds(pd.to_datetime(digits, format=form, errors="coerce", utc=True))
    unit = 1.0
    while max(high, -low) / unit >= 1e11:
        unit *= 1000
    seconds = numbers / unit
    if unit > 1:
        early = (seconds > 0) & (seconds < 1e8)
        problem = f"is in another unit than the largest, {high:.0f}"
        table.refuse(early, "timestamp", problem)
    elif high < 1e8:  # steps 1, 2, 3 keep their order in whole seconds, but fractions would not
        table.refuse(seconds % 1 > 0, "timestamp", "is neither a date nor a whole number")
    return seconds


def _year_first(table: Table, codes: IntArray, texts: list[str], dates: str | None) -> list[str]:
    """Rewrite 31/01/2024 and 1/31/24 as 2024-01-31, with one order for the whole column."""
    parts = [YEAR_LAST.fullmatch(text) for text in texts]
    first, second, year = np.array(
        [[int(number) for number in part.groups()[:3]] if part else [0, 0, 0] for part in parts]
    ).T
    if dates is None and (second > 12).any():
        dates = "month-first"
    elif dates is None and not ((first > 12) & (year > 99)).any():  # 24/01/31 may be year first
        problem = (
            f"could be read either way: say {spelt('dates', 'day-first')} or "
            f"{spelt('dates', 'month-first')}, or write it as YYYY-MM-DD"
        )
        table.refuse((first != second)[codes], "timestamp", problem)
    month, day = (first, second) if dates == "month-first" else (second, first)
    table.refuse((month > 12)[codes], "timestamp", f"is not a {dates or 'day-first'} date")
    year = np.where(year > 99, year, 1969 + (year - 69) % 100)
    return [
        f"{y}-{m:02}-{d:02}{part[4]}" if part else text
        for text, part, y, m, d in zip(texts, parts, year, month, day, strict=True)
    ]


def _from_dates(texts: list[str]) -> FloatArray:
    """The patterns keep out what pandas would complete from today's date, such as "10:30"."""
    seconds = np.full(len(texts), np.nan)
    for pattern, form in [(r"\d{4}\D.*", "ISO8601"), (WITH_WORDS, "mixed")]:
        todo = np.isnan(seconds)
        todo[todo] = matching(pattern, np.array(texts, object)[todo])
        with warnings.catch_warnings(action="ignore"):
            times = pd.to_datetime(pd.Series(texts)[todo], format=form, errors="coerce", utc=True)
        seconds[todo] = _seconds(times)
    return seconds
