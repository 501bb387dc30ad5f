import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from recdiv.report.exercises import check, mark


@pytest.mark.parametrize(
    ("answer", "expected"),
    [
        (0.05, 0.0467),
        (0.54, 0.5357),
        (0.536, 0.5357),
        (0.1, 0.1032),  # typed as 0.10
        ([0.33, 0.67, 1.4], [1 / 3, 2 / 3, 2**0.5]),
        (-0.0041, -0.00407),
        (18, 18.35),
        (np.float32(1 / 3), 1 / 3),
        (pd.Series([1.0, np.nan]), [1.0, np.nan]),
        (3.0, 3),
        (0, 1e-12),
        (" ann ", "Ann"),
        (True, np.True_),
        (168_000, 168_169.0),
    ],
)
def test_an_answer_that_is_right_to_its_digits_passes(answer, expected):
    assert mark(answer, expected) == "correct"


@given(st.floats(1e-6, 1e6), st.sampled_from([1, -1]), st.integers(3, 12))
def test_any_value_passes_when_rounded_to_three_digits_or_more(size, sign, digits):
    assert mark(float(f"{sign * size:.{digits}g}"), sign * size) == "correct"


@pytest.mark.parametrize(
    ("answer", "expected", "reply"),
    [
        (0.5, 0.5357, "close"),  # too few digits
        (1, 1.467, "wrong"),
        (0, 0.004, "wrong"),
        (100, 148.0, "wrong"),
        (0.53, 0.5357, "close"),  # rounded the wrong way
        (0.540001, 0.5357, "close"),
        (1001, 1000, "close"),  # a count must be exact
        ([0.33, 0.7], [1 / 3, 2 / 3], "close"),
        ([0.67, 0.33], [1 / 3, 2 / 3], "wrong"),
        (-0.54, 0.5357, "wrong"),
        (np.nan, 0.5, "wrong"),
        (np.inf, 0.5, "wrong"),
        ("Bob", "Ann", "wrong"),
        (False, True, "wrong"),
    ],
)
def test_any_other_answer_is_close_or_wrong(answer, expected, reply):
    assert mark(answer, expected) == reply


@pytest.mark.parametrize("expected", [[0.25, 0.75], ["Ann", "Bob"]])
@pytest.mark.parametrize(
    "answer", [[[1, 2], [3]], [1, [2]], 0.25, [], [1, 2, 3], "text", {"a": 1}, {1, 2}, ..., len]
)
def test_an_answer_of_another_form_is_told_the_form(answer, expected, shown):
    check(answer, expected)
    assert "Not yet: the answer should be 2 " in shown[0]["text/markdown"]


@pytest.mark.parametrize(
    ("answer", "reply"),
    [(None, "Replace `None`"), (99, "Not yet"), (0.85, "Close, but not yet"), (0.88, "Correct.")],
)
def test_the_reply_never_gives_the_value(answer, reply, shown):
    check(answer, 0.8765)
    assert reply in shown[0]["text/markdown"]
    assert "0.87" not in shown[0]["text/markdown"]
    assert "0.88" not in shown[0]["text/markdown"]
