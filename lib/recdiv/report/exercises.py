"""The self-check under an exercise."""

from decimal import Decimal
from typing import Any

import numpy as np

from recdiv.report import show

REPLIES = {
    "untried": ("Replace `None` with your answer, and run this cell again.", "not tested"),
    "shape": ("Not yet: the answer should be {form}.", "does not hold"),
    "wrong": ("Not yet: the value differs.", "does not hold"),
    "close": ("Close, but not yet: check your working, or give more digits.", "inconclusive"),
    "correct": ("Correct.", "holds"),
}


def check(answer: Any, expected: Any) -> None:
    """Say whether an answer is right, without giving the right one away. None is no attempt."""
    wanted = np.asarray(expected)
    what = "number" if wanted.dtype.kind in "iuf" else "value"
    form = f"{' × '.join(map(str, wanted.shape))} {what}s" if wanted.shape else f"one {what}"
    reply, kind = REPLIES[mark(answer, expected)]
    show.note(f"**Self-check.** {reply.format(form=form)}", kind)


def mark(answer: Any, expected: Any) -> str:
    """A number is correct if it is right to the digits given: two decimals, or two digits."""
    if answer is None:
        return "untried"
    wanted = np.asarray(expected)
    numeric = wanted.dtype.kind in "iuf"
    try:
        given = np.asarray(answer, float if numeric else str)
    except (TypeError, ValueError):  # ragged, or not numbers
        return "shape"
    if given.shape != wanted.shape:
        return "shape"
    if not numeric:
        same = np.char.lower(np.char.strip(given)) == np.char.lower(wanted.astype(str))
        return "correct" if np.all(same) else "wrong"
    slack = 0 if wanted.dtype.kind != "f" else np.fmax(_half_unit(given), 1e-3 * np.abs(wanted))
    if np.isclose(given, wanted, 0, slack + 1e-9, equal_nan=True).all():
        return "correct"
    return "close" if np.isclose(given, wanted, 0.1, 1e-9, equal_nan=True).all() else "wrong"


@np.vectorize(otypes=[float])
def _half_unit(number: float) -> float:
    if number == 0 or not np.isfinite(number):
        return 0
    typed = 10.0 ** int(Decimal(str(number)).normalize().as_tuple().exponent)  # its last digit
    return min(typed, max(0.01, 10 ** (np.floor(np.log10(abs(number))) - 1))) / 2
