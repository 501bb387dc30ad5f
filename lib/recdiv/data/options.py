"""The options of `load` and `Dataset.from_frames`."""

import json
import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from recdiv.errors import RecdivError, check_choice, check_number

COLUMNS = ("user", "item", "rating", "timestamp", "genres", "title")


@dataclass(frozen=True)
class Options:
    columns: Mapping[str, str | None] | None = None  # our name -> theirs; "" leaves a column out
    clicks: bool = False
    duplicates: str = "error"
    scale: Sequence[float] | None = None
    threshold: float | None = None
    dates: str | None = None
    genre_separator: str | None = None
    name: str | None = None


def check_options(**given: Any) -> Options:
    """The options, checked without reading any data. None stands for the default."""
    for name in given:
        check_choice("a data option", name, Options.__dataclass_fields__)
    options = Options(**{name: value for name, value in given.items() if value is not None})
    if not isinstance(options.columns or {}, Mapping):
        raise RecdivError(f"columns must map our names to yours, not be {options.columns!r}")
    for column in options.columns or {}:
        check_choice("a column to map", column, COLUMNS)
    check_choice("clicks", options.clicks, [True, False])
    check_choice("duplicates", options.duplicates, ["error", "latest"])
    if options.dates is not None:
        check_choice("dates", options.dates, ["day-first", "month-first"])
    if options.threshold is not None:
        check_number("threshold", options.threshold, -math.inf)
    if options.scale is not None:
        ends = list(options.scale) if hasattr(options.scale, "__len__") else []
        for end in ends:
            check_number("each end of scale", end, -math.inf)
        if len(ends) != 2 or not -math.inf < ends[0] < ends[1]:
            raise RecdivError(f"scale must be a low and a higher number, not {options.scale!r}")
    if options.clicks and (options.scale is not None or options.threshold is not None):
        raise RecdivError("clicks have no ratings, so they take no scale or threshold")
    return options


def spelt(option: str, value: str) -> str:
    """An option as both a Python caller and a command-line user write it."""
    typed = value if value[0].isalpha() else json.dumps(value)
    return f"{option}={json.dumps(value)} (--{option.replace('_', '-')} {typed})"


def spelt_column(column: str) -> str:
    return f'columns={{"{column}": "NAME"}} (--column {column}=NAME)'


CLICKS = "clicks=True (--clicks)"
