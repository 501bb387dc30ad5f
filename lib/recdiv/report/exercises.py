"""The self-check under an exercise."""

from typing import Any

import numpy as np

from recdiv.report import show


def check(answer: Any, expected: Any) -> None:
    """Say whether an answer is right, without giving the right one away. None is no attempt."""
    if answer is None:
        show.note("Self-check: replace `None` with your answer and run this cell.", "not tested")
        return
    given, wanted = np.asarray(answer), np.asarray(expected)
    if given.shape != wanted.shape:
        shapes = f"your answer has shape {given.shape}, and should have {wanted.shape}"
        show.note(f"Self-check: not yet; {shapes}.", "does not hold")
        return
    numeric = given.dtype.kind in "biuf" and wanted.dtype.kind in "biuf"
    same = np.isclose(given, wanted, rtol=1e-3, equal_nan=True) if numeric else given == wanted
    if np.all(same):
        show.note("Self-check: correct.", "holds")
    else:
        show.note("Self-check: not yet; the value differs.", "does not hold")
