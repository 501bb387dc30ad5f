"""What every model promises."""

import numpy as np
import pandas as pd
import pytest
from pandas.testing import assert_frame_equal

import made_up
import recdiv as rd


class Own(rd.Model):
    """As a student writes one: no super().fit, and nothing returned."""

    def fit(self, data):
        self.counts = data.item_degree

    def score(self, users):
        return np.tile(self.counts, (len(users), 1))


MAKERS = {name: getattr(rd, name) for name in rd.MODELS} | {
    "own": Own,
    "nearest voters": lambda: rd.UBCF(neighbours=5),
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
    np.testing.assert_allclose(raw, lists["score"], rtol=1e-6)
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
    data = rd.Dataset.from_frames(ratings, pd.DataFrame({"item": [1, 2], "genres": ["X", ""]}))
    assert make().fit(data).recommend()["item"].tolist() == [2]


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
