"""The errors that recdiv raises on purpose, and the checks that many settings share."""

import math
from collections.abc import Collection
from numbers import Integral, Real


class RecdivError(ValueError):
    """Bad input or a bad setting. The message is one line, written for the person at fault."""


class UnsuitableData(RecdivError):
    """Sound data that a model cannot run on: no timestamps, no ratings, or too large."""


def check_choice(name: str, value: object, choices: Collection[object]) -> None:
    if value not in list(choices):
        raise RecdivError(f"{name} must be one of {', '.join(map(str, choices))}, not {value!r}")


def check_number(
    name: str, value: object, low: float = 0, high: float = math.inf, *, whole: bool = False
) -> None:
    is_number = isinstance(value, Integral if whole else Real) and not isinstance(value, bool)
    if not (is_number and low <= value <= high and value != math.inf):  # type: ignore[operator]
        span = f"of at least {low:g}" if high == math.inf else f"in [{low:g}, {high:g}]"
        raise RecdivError(f"{name} must be a {'whole ' * whole}number {span}, not {value!r}")
