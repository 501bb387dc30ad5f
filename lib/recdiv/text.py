"""Numbers and tables as text that misleads nobody, and that a spreadsheet can open safely."""

import re
from collections.abc import Iterable

import numpy as np
import pandas as pd

# A spreadsheet runs a cell that starts like this, unless it is just a signed number.
_FORMULA = re.compile(r"(?![+-]\d*\.?\d+\Z)\s*[=+\-@]")
_CONTROL = re.compile(r"[\x00-\x1f\x7f-\x9f]")


def printable(text: str) -> str:
    """A title must not be able to move a terminal's cursor or start a line."""
    return _CONTROL.sub(" ", text)


def to_csv(frame: pd.DataFrame) -> str:
    """The frame as CSV, with an apostrophe before any text that would run as a formula.

    An index that holds labels becomes the first columns; plain row numbers are dropped.
    """
    if has_row_labels(frame):
        frame = frame.reset_index(allow_duplicates=True)
    frame = frame.copy()
    for position, dtype in enumerate(frame.dtypes):
        if not pd.api.types.is_numeric_dtype(dtype):
            codes, cells = pd.factorize(frame.iloc[:, position], use_na_sentinel=False)
            frame.isetitem(position, np.array([*map(_inert, cells), None], object)[codes])
    header = [_inert(_one_level(label)) for label in frame.columns]
    return frame.set_axis(header, axis=1).to_csv(index=False, lineterminator="\n")


def to_json(frame: pd.DataFrame) -> str:
    text = frame.to_json(orient="records", force_ascii=False, double_precision=15)
    return _CONTROL.sub(lambda mark: f"\\u{ord(mark[0]):04x}", text) + "\n"


def has_row_labels(frame: pd.DataFrame) -> bool:
    index = frame.index
    return any(index.names) or not (pd.api.types.is_integer_dtype(index) or index.empty)


def column_decimals(values: Iterable[float]) -> int:
    """Decimal places for three digits of a typical value, and of any above 0.1; two of the rest."""
    sizes = np.abs(np.array(list(values), float))
    powers = np.floor(np.log10(sizes[np.isfinite(sizes) & (sizes > 0)]))
    if not len(powers):
        return 0
    least = powers.min()
    return int(np.clip(max(2 - np.median(powers), min(2 - least, 3), 1 - least), 0, 5))


def interval(
    mean: float, low: float, high: float, places: int | None = None, kind: str = "f"
) -> str:
    """Such as "0.725 (0.720 to 0.731)". `kind` may be "%"."""
    if np.isnan(mean):
        return "undefined"
    if places is None and abs(mean) >= 1e7:
        return f"{interval(mean / 1e6, low / 1e6, high / 1e6)} million"
    if places is None:  # enough to show which side of 0 each end is on
        places = column_decimals(np.array([mean, low, high]) * (1000 if kind == "%" else 1))
    mean_text, low_text, high_text = (f"{x:z,.{places}{kind}}" for x in (mean, low, high))
    text = mean_text if np.isnan(low) or low == high else f"{mean_text} ({low_text} to {high_text})"
    return text.replace("-", "−")


def listing(parts: Iterable[object]) -> str:
    """ "a", "a and b", "a, b and c"."""
    *most, last = [str(part) for part in parts] or ["none"]
    return f"{', '.join(most)} and {last}" if most else last


def _one_level(label: object) -> object:
    return " ".join(map(str, label)).strip() if isinstance(label, tuple) else label


def _inert(cell: object) -> object:
    if not isinstance(cell, str):
        return cell
    return f"'{printable(cell)}" if _FORMULA.match(printable(cell)) else printable(cell)
