"""Tables as text that a spreadsheet can open safely."""

import re

import pandas as pd

# A spreadsheet runs a cell that starts like this, unless it is just a signed number.
_FORMULA = re.compile(r"(?![+-]\d*\.?\d+\Z)(\s*[=+\-@]|[\t\n])")


def to_csv(frame: pd.DataFrame) -> str:
    """The frame as CSV, with an apostrophe before any text that would run as a formula.

    An index that holds labels becomes the first columns; plain row numbers are dropped.
    """
    if has_row_labels(frame):
        frame = frame.reset_index(allow_duplicates=True)
    frame = frame.copy()
    for position, dtype in enumerate(frame.dtypes):
        if not pd.api.types.is_numeric_dtype(dtype):
            column = frame.iloc[:, position]
            frame.isetitem(position, pd.array([_inert(cell) for cell in column], dtype=object))
    header = [_inert(_one_level(label)) for label in frame.columns]
    return frame.set_axis(header, axis=1).to_csv(index=False, lineterminator="\n")


def has_row_labels(frame: pd.DataFrame) -> bool:
    index = frame.index
    return any(index.names) or not (pd.api.types.is_integer_dtype(index) or index.empty)


def _one_level(label: object) -> object:
    return " ".join(map(str, label)).strip() if isinstance(label, tuple) else label


def _inert(cell: object) -> object:
    if not isinstance(cell, str):
        return cell
    # Older Pythons leave a lone carriage return unquoted, which would start a new row.
    cell = re.sub(r"\r\n?", "\n", cell)
    return f"'{cell}" if _FORMULA.match(cell) else cell
