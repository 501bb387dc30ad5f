"""No slip, count or mark for "not rated" moves the default threshold without a word."""

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

import recdiv as rd

STARS, TENS = [1, 2, 3, 3, 4, 4, 4, 5] * 20, [*range(1, 11)] * 10
COUNTS = [*range(20, 90), 150, 400, 9000]


def load(ratings, **options):
    table = {"user": range(len(ratings)), "item": 1, "rating": ratings, "genres": "A"}
    return rd.load(pd.DataFrame(table), **options)


@pytest.mark.parametrize(
    ("ratings", "stray", "times"),
    [
        *[(STARS, stray, 1) for stray in (45, 10, 0, -4)],
        *[(STARS, stray, 60) for stray in (-1, 9, 99, -999)],
        *[(TENS, stray, times) for stray, times in [(-1, 1), (-1, 50), (77, 1), (0, 200)]],
        ([4, 5], 45, 1),
        ([7, 9], -1, 1),
        ([*range(101)], 999, 20),
        ([*np.linspace(-10, 10, 81)], 99, 200),
    ],
)
def test_a_stray_is_refused_until_it_is_dropped_or_admitted(ratings, stray, times):
    mixed = ratings + [stray] * times
    message = rf"row {len(ratings)}: rating '{stray}(\.0)?' stands apart.*--unrated.*--scale"
    for options in ({}, {"threshold": 3}):
        with pytest.raises(rd.RecdivError, match=message):
            load(mixed, **options)
    assert load(mixed, unrated=str(stray)).checksum == load(ratings).checksum
    assert len(load(mixed, scale=(-999, 999))) == len(mixed)


@pytest.mark.parametrize(
    "ratings", [COUNTS, [3, 40, 250, 900], [1] * 90 + [2] * 9 + [3, 4], [*STARS, 6], [*TENS, 11]]
)
def test_counts_are_refused_until_they_are_declared(ratings):
    message = f"rating '{max(ratings)}' is far above.*--clicks.*--scale.*--threshold"
    with pytest.raises(rd.RecdivError, match=message):
        load(ratings)
    assert load(ratings, threshold=2).threshold == 2
    assert load(ratings, clicks=True).clicks


@pytest.mark.parametrize(
    "ratings",
    [[1, 5], [0, 1], [-1, 1], [-1, 0, 1], [0, 7, 10], [1, 2, 10], [20, 80], [1, 100], [-2.5, 3, 9]],
)
def test_a_few_ratings_load(ratings):
    assert load(ratings).scale == (ratings[0], ratings[-1])


@given(
    scale=st.sampled_from(
        [
            *[(0.5, 5, 0.5), (1, 5, 1), (1, 7, 1), (0, 10, 1), (1, 10, 1), (0, 20, 1)],
            *[(0, 100, 1), (0, 100, 10), (-10, 10, 0.01), (-2, 2, 1), (0, 1, 0.01), (0, 5, 0.5)],
        ]
    ),
    size=st.sampled_from([200, 2000]),
    seed=st.integers(0, 999),
)
def test_real_scales_load(scale, size, seed):
    low, high, step = scale
    shares = np.random.default_rng(seed).beta(2.5, 1.4, size)  # most people rate what they like
    ratings = [low, high, *(low + np.round(shares * (high - low) / step) * step)]
    assert load(ratings).scale == pytest.approx((low, high))


@pytest.mark.parametrize(("cell", "marker"), [("?", "?"), (None, ""), ("-1,0", -1)])
def test_other_marks_for_not_rated(cell, marker):
    assert load([1, cell, 5], unrated=marker).users.tolist() == [0, 2]


def test_equal_ratings_are_probably_clicks(folder):
    with pytest.raises(rd.RecdivError, match=r"every rating in ratings\.csv is 1.*--clicks"):
        rd.load(folder("user,item,rating\n1,10,1\n2,10,1"))
    ratings = pd.DataFrame({"user": [1, 2], "item": 1, "rating": 1})
    with pytest.raises(rd.RecdivError, match=r"every rating in ratings is 1.*--clicks"):
        rd.Dataset.from_frames(ratings, pd.DataFrame({"item": [1], "genres": "A"}))
