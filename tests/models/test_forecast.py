"""The default target of DiversityMatched, and its default strength."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from pandas.testing import assert_frame_equal
from pytest import approx

import literal
import made_up
import recdiv as rd
from recdiv.models.forecast import Forecast, median_regression

NARROW, BROAD = range(0, 1000, 5), range(1000)  # item i has the one genre i % 5


def from_histories(histories):
    rows = [
        (user, item, 4 + time % 2, 10**9 + time)
        for user, history in enumerate(histories)
        for time, item in enumerate(history)
    ]
    ratings = pd.DataFrame(rows, columns=["user", "item", "rating", "timestamp"])
    items = pd.DataFrame({"item": BROAD, "genres": made_up.GENRES * 200})
    return rd.Dataset.from_frames(ratings, items, scale=(1, 5))


def crowd(drifting):
    """Narrow, broad and middling users; if they drift, their first twenty choices tell nothing."""
    rng, tastes = np.random.default_rng(0), [NARROW, BROAD, [i for i in BROAD if i % 5 < 2]]
    for user in range(600):
        first = rng.choice(tastes[rng.integers(3) if drifting else user % 3], 20, replace=False)
        yield [*first, *rng.choice(np.setdiff1d(tastes[user % 3], first), 20, replace=False)]


def test_a_short_history_is_shrunk_towards_the_crowd():
    lengths = [1, 2, 5, 30]
    ours = [taste[:n] for taste in (NARROW, BROAD) for n in lengths]
    forecast = Forecast(from_histories([*ours, *crowd(drifting=False)]))
    narrow, broad = forecast.diversity[:8].reshape(2, 4)
    assert narrow[0] == broad[0] == approx(0.2, abs=0.03)  # one rating says nothing
    assert (np.diff(narrow) < 0).all()
    assert narrow[1] > 0.15
    assert narrow[-1] < 0.05
    assert broad[0] < broad[1] < 0.25 < broad[-1]


def test_recent_items_weigh_more_only_if_there_are_times():
    both = [*NARROW[100:115], *BROAD[:15]]
    data = from_histories([both, both[::-1], *crowd(drifting=True)])
    widening, narrowing = Forecast(data).diversity[:2]
    assert widening > narrowing + 0.1
    widening, narrowing = Forecast(replace(data, timestamp=None)).diversity[:2]
    assert widening == narrowing


def test_it_predicts_later_choices_better_than_the_history_or_one_number():
    train, test = next(rd.folds(from_histories(crowd(drifting=True)), split="temporal"))
    past, coming = (
        np.array([literal.distinct_pairs_diversity(h, part.genres) for h in histories[:90]])
        for part in (train, test)
        for histories in [list(literal.ratings_of(part).values())]
    )
    error = np.abs(Forecast(train).diversity[:90] - coming).mean()
    assert error < 0.7 * np.abs(past - coming).mean()
    assert error < 0.7 * np.abs(np.median(coming) - coming).mean()


def test_it_rehearses_on_each_users_last_fifth():
    data = from_histories([BROAD[:3], BROAD[:4], BROAD[:21]])
    assert data.item[Forecast(data).set_aside].tolist() == [2, 3, 17, 18, 19, 20]


def test_the_crowd_is_the_median_diversity_of_what_users_chose_last():
    endings = [[10, 15], [10, 15, 11], [10, 11]]
    data = from_histories([*NARROW[20 : 20 + 4 * len(last)], *last] for last in endings)
    assert Forecast(data).crowd == approx(literal.distinct_pairs_diversity(endings[1], data.genres))


def test_no_test_rating_has_a_say_in_a_matched_list():
    data = made_up.dataset(users=80, items=60)
    train, test = next(rd.folds(data, split="temporal"))
    alone = rd.Dataset.from_frames(train.to_frame(), made_up.frames(users=80, items=60)[1])
    expected = rd.DiversityMatched().fit(alone).ranked(np.arange(80), 5)[0]
    results = rd.compare({"it": rd.DiversityMatched()}, data, split="temporal", length=5)
    assert len(test)
    np.testing.assert_array_equal(results.lists("it"), expected)


def test_with_nothing_to_learn_from_the_base_models_lists_stay():
    data = from_histories([BROAD[n : n + 1 + n % 3] for n in range(20)])
    assert np.isnan(Forecast(data).diversity).all()
    matched = rd.DiversityMatched(strength=1).fit(data)
    assert_frame_equal(matched.recommend(5), rd.EASE().fit(data).recommend(5))


@given(
    st.lists(st.lists(st.integers(0, 12), max_size=7, unique=True), max_size=5),
    st.sampled_from(["matching", "jaccard"]),
)
def test_one_history_of_four_gives_everyone_a_possible_diversity(others, kind):
    forecast = Forecast(from_histories([[0, 5, 1, 2], *others]), kind)
    assert ((forecast.diversity > -0.1) & (forecast.diversity < 1.1)).all()
    assert forecast.error >= 0


def test_median_regression_ignores_outliers():
    rng = np.random.default_rng(0)
    x = np.column_stack([np.ones(3000), rng.normal(size=3000)])
    y = x @ [0.3, -2] + rng.laplace(0, 0.1, 3000) + 10 * (rng.random(3000) < 0.05)
    assert median_regression(x, y) == approx([0.3, -2], abs=0.05)


def shop():
    """Products of one category each. People buy things that go together, from several."""
    rng, rows = np.random.default_rng(0), []
    for user in range(1200):
        near = (rng.integers(300) + rng.normal(0, 9, 18).astype(int)) % 300
        rows += [(user, item, rng.integers(4, 6)) for item in set(near)]
    runs = np.repeat(np.arange(300), rng.geometric(0.12, 300))[:300]
    return made_up.from_rows(rows, dict(enumerate(f"aisle {run}" for run in runs)), scale=(1, 5))


def test_the_default_strength_keeps_the_accuracy_that_a_fixed_one_loses():
    models = {"EASE": rd.EASE(), "default": rd.DiversityMatched()}
    models["fixed"] = rd.DiversityMatched(strength=0.5)
    results = rd.compare(models, shop(), first=2, only="ndcg")
    assert results.ratio("default", "EASE", "ndcg").mean > 0.97
    assert results.ratio("fixed", "EASE", "ndcg").high < 0.96
    assert (results.lists("default") != results.lists("EASE")).any(axis=1).mean() > 0.3


@pytest.mark.parametrize(
    "setting", [{"target": "mine"}, {"target": 2}, {"strength": -1}, {"pool": 0}, {"base": "EASE"}]
)
def test_a_bad_setting_is_refused(setting):
    with pytest.raises(rd.RecdivError, match=repr(*setting.values())):
        rd.DiversityMatched(**setting)
