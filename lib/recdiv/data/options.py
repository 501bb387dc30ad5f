"""The options of `load` and `Dataset.from_frames`."""

import json
import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from recdiv.errors import RecdivError, check_choice, check_number

COLUMNS = ("user", "item", "rating", "timestamp", "genres", "title")
CLICKS, SCALE = "clicks=True (--clicks)", "scale=(LOW, HIGH) (--scale LOW HIGH)"


@dataclass(frozen=True)
class Options:
    items: Any = None  # the file or DataFrame that holds the items' categories
    columns: Mapping[str, str | None] = field(default_factory=dict)  # our name -> theirs, or ""
    clicks: bool = False
    duplicates: str = "error"
    unknown_items: str = "error"
    unrated: float | str | None = None
    scale: Sequence[float] | None = None
    threshold: float | None = None
    dates: str | None = None
    encoding: str | None = None
    genre_separator: str | None = None
    min_ratings: int | None = None
    top_genres: int | None = None
    name: str | None = None


def check_options(**given: Any) -> Options:
    """The options, checked without reading any data. None stands for the default."""
    for name in given:
        check_choice("a data option", name, Options.__dataclass_fields__)
    given = {name: value for name, value in given.items() if value is not None}
    options = Options(**given)
    if not isinstance(options.columns, Mapping):
        raise RecdivError(f"columns must map our names to yours, not be {options.columns!r}")
    for column in options.columns:
        check_choice("a column to map", column, COLUMNS)
    check_choice("clicks", options.clicks, [True, False])
    check_choice("duplicates", options.duplicates, ["error", "latest"])
    check_choice("unknown_items", options.unknown_items, ["error", "drop"])
    check_choice("dates", given.get("dates", "day-first"), ["day-first", "month-first"])
    check_number("threshold", given.get("threshold", 0), -math.inf)
    for name in ("min_ratings", "top_genres"):
        check_number(name, given.get(name, 1), 1, whole=True)
    if options.scale is not None:
        ends = list(options.scale) if hasattr(options.scale, "__len__") else []
        for end in ends:
            check_number("each end of scale", end, -math.inf)
        if len(ends) != 2 or not -math.inf < ends[0] < ends[1]:
            raise RecdivError(f"scale must be a low and a higher number, not {options.scale!r}")
    if options.clicks and given.keys() & {"scale", "threshold", "unrated"}:
        raise RecdivError("clicks have no ratings, so they take no scale, threshold or unrated")
    return options


def spelt(option: str, value: str) -> str:
    """An option as both a Python caller and a command-line user write it."""
    typed = value if value[0].isalpha() else json.dumps(value)
    return f"{option}={json.dumps(value)} (--{option.replace('_', '-')} {typed})"
