"""What every model promises."""

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from pandas.testing import assert_frame_equal

import made_up
import recdiv as rd


class Own(rd.Model):
    """As a student writes one: no super().fit, and nothing returned."""

    def fit(self, data):
        self.counts = data.item_degree

    def score(self, users):
        return np.tile(self.counts, (len(users), 1))


class Backwards(rd.Reranker):
    def choose(self, user, pool, relevance, n):
        return pool[::-1][:n]


MAKERS = {name: getattr(rd, name) for name in rd.MODELS} | {
    "own": Own,
    "nearest voters": lambda: rd.UBCF(neighbours=5),
    "predicted ratings": lambda: rd.PCF(lists="predicted"),
    "predicted by items": lambda: rd.IICF(lists="predicted"),
    "re-ranked votes": lambda: rd.XQuAD(rd.DivClust(on="genres"), adaptive=True),
    "own re-ranker": Backwards,
    "re-ranked ratings": lambda: rd.DiversityMatched(rd.SVD()),
    "twice re-ranked": lambda: rd.MMR(rd.Calibrated(Own())),
}
pytestmark = pytest.mark.parametrize("make", MAKERS.values(), ids=MAKERS)
FRAMES = made_up.frames(users=150, items=40, density=0.25)
DATA = rd.Dataset.from_frames(*FRAMES)


def test_lists_are_full_unseen_and_under_the_callers_ids(make):
    lists = make().fit(DATA).recommend(7)
    assert list(lists.columns) == ["user", "rank", "item", "score"]
    assert lists["rank"].tolist() == list(range(1, 8)) * DATA.n_users
    assert set(lists["user"]) == set(FRAMES[0]["user"])
    assert set(lists["item"]) <= set(FRAMES[1]["item"])
    assert not lists.duplicated(["user", "item"]).any()
    assert lists.merge(FRAMES[0]).empty


def test_predict_agrees_with_the_lists(make):
    model = make().fit(DATA)
    lists = model.recommend(5).sample(frac=1, random_state=0)
    raw = model.predict(lists["user"], lists["item"], clip=False)
    assert np.allclose(raw, lists["score"], rtol=1e-6) == model.ranks_by_score
    expected = raw.clip(1, 5) if model.predicts_ratings else raw
    np.testing.assert_array_equal(model.predict(lists["user"], lists["item"]), expected)


def test_one_users_list_is_the_same_alone(make):
    model = make().fit(DATA)
    whole = model.recommend(5).query("user == 170").reset_index(drop=True)
    assert_frame_equal(model.recommend(5, users=[170]), whole)
    assert model.recommend(5, users=[]).empty


def test_row_order_and_thread_count_change_nothing(make, monkeypatch):
    monkeypatch.setenv("RECDIV_THREADS", "1")
    first = make().fit(DATA).recommend()
    monkeypatch.setenv("RECDIV_THREADS", "3")
    shuffled = rd.Dataset.from_frames(*(frame.sample(frac=1, random_state=1) for frame in FRAMES))
    assert_frame_equal(make().fit(shuffled).recommend(), first, check_exact=True)


def test_a_second_fit_forgets_the_first(make):
    refitted = make().fit(made_up.dataset(5)).fit(DATA)
    assert_frame_equal(refitted.recommend(), make().fit(DATA).recommend(), check_exact=True)


def test_unknown_ids_and_unfitted_models_are_refused(make):
    with pytest.raises(rd.RecdivError, match="not fitted"):
        make().recommend()
    model = make().fit(DATA)
    with pytest.raises(rd.RecdivError, match="unknown user id '7'"):
        model.recommend(users=[7])
    with pytest.raises(rd.RecdivError, match="unknown item id 'x'"):
        model.predict([100], ["x"])


def test_awkward_shapes_have_defined_results(make):
    rows = [("all", item, 0) for item in "abcd"] + [("one", "a", 10), ("cold", "e", 3)]
    rows += [("two", "a", 7), ("two", "b", 0), ("done", "e", 5)] + [("done", i, 2) for i in "abcd"]
    ratings = pd.DataFrame(rows, columns=["user", "item", "rating"]).assign(timestamp=0)
    items = pd.DataFrame({"item": list("abcde"), "genres": ["X", "", "X|Y", "Y", ""]})
    data = rd.Dataset.from_frames(ratings, items)
    lists = make().fit(data.subset(data.users[data.user] != "cold")).recommend(20)
    assert lists.groupby("user").size().to_dict() == {"all": 1, "cold": 5, "one": 4, "two": 3}
    assert np.isfinite(lists["score"]).all()


def test_a_single_rating(make):
    ratings = pd.DataFrame({"user": [1], "item": [1], "rating": [4], "timestamp": [0]})
    items = pd.DataFrame({"item": [1, 2], "genres": ["X", ""]})
    data = rd.Dataset.from_frames(ratings, items, scale=(1, 5))
    assert make().fit(data).recommend()["item"].tolist() == [2]


def test_a_new_user_gets_the_list_of_one_who_was_always_there(make):
    history = {503: 5, "film 7": 4, 512: 1}
    rows = {"user": 999, "item": [503, 507, 512], "rating": [5, 4, 1]}
    rows = pd.DataFrame(rows).assign(timestamp=DATA.timestamp.max() + np.arange(1, 4))
    always = rd.Dataset.from_frames(pd.concat([FRAMES[0], rows]), FRAMES[1])
    lists = [
        make().fit(data).recommend(5, [999]) for data in (DATA.with_user(999, history), always)
    ]
    assert_frame_equal(*lists)
    assert len(lists[0]) == 5


def test_clicks_suit_all_but_rating_predictors(make):
    clicks = rd.Dataset.from_frames(FRAMES[0].drop(columns="rating"), FRAMES[1], clicks=True)
    if make().predicts_ratings:
        with pytest.raises(rd.RecdivError, match="only clicks"):
            make().fit(clicks)
    else:
        assert len(make().fit(clicks).recommend(3)) == 3 * DATA.n_users


@pytest.mark.parametrize("protocol", ["pcf", "triangle"])
def test_it_gets_every_list_metric_under_either_protocol(make, protocol):
    table = rd.evaluate([make()], DATA, protocol, first=2, length=5)
    assert {"precision", "hamming", "personal_diversity_error"} <= set(table["metric"])
    assert np.isfinite(table[["mean", "low", "high"]]).all(axis=None)


@st.composite
def sparse_data(draw):
    """Most users have a rating or two, scores tie, and many items have the same genres or none."""
    rng = np.random.default_rng(draw(st.integers(0, 10**6)))
    users, items = draw(st.sampled_from([2, 9, 70])), draw(st.sampled_from([6, 30, 130]))
    degree = np.minimum(rng.zipf(1.8, users), items)
    degree[0] = 5
    user = np.repeat(np.arange(users), degree)
    item = np.concatenate([rng.choice(items, n, replace=False) for n in degree])
    scale = draw(st.sampled_from([(1, 5), (0, 10), (-1, 1)]))
    rating, time = rng.integers(*scale, len(user), endpoint=True), rng.integers(1, 9, len(user))
    rating[:5] = scale[1]
    ratings = pd.DataFrame({"user": user, "item": item, "rating": rating, "timestamp": time})
    has = rng.random((items, draw(st.sampled_from([1, 3, 7, 70])))) < 0.3
    has[0, 0] = True
    genres = ["|".join(f"g{genre}" for genre in np.flatnonzero(row)) for row in has]
    catalogue = pd.DataFrame({"item": range(items), "genres": genres})
    return rd.Dataset.from_frames(ratings, catalogue, scale=scale)


def check_lists(lists, train):
    for user, row in enumerate(lists):
        full = min(len(row), train.n_items - train.user_degree[user])
        assert (row[full:] == -1).all()
        assert len(set(row[:full]) - {-1, *train.item[train.user == user]}) == full


@settings(max_examples=10)
@given(sparse_data(), st.sampled_from([1, 3, 20, 60]), st.sampled_from(["pcf", "triangle"]))
def test_on_sparse_data_it_ends_with_valid_lists_and_numbers(make, data, n, protocol):
    model = make().fit(data)
    check_lists(model.ranked(np.arange(data.n_users), n)[0], data)
    assert np.isfinite(model.recommend(n)["score"]).all()
    results = rd.compare({"it": make()}, data, protocol, folds=2, length=n)
    for fold, (train, _) in enumerate(rd.folds(data, protocol, folds=2)):
        check_lists(results.lists("it", fold), train)
    table = results.table().set_index("metric")
    assert np.isfinite(table["mean"].filter(regex="^(precision|mae|rmse|coverage)")).all()
    assert (table.loc[~np.isfinite(table["mean"]), "note"] != "").all()
