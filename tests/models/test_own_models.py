"""Models and re-rankers as a student or a researcher writes them."""

from contextlib import suppress
from dataclasses import dataclass

import numpy as np
import pytest
from pandas.testing import assert_frame_equal

import made_up
import recdiv as rd
from recdiv.models import user_based

DATA = made_up.dataset(users=70, items=40)


class Popular(rd.Model):
    def score(self, users):
        return np.tile(self.data.item_degree, (len(users), 1))


@dataclass
class Damped(Popular):
    power: float = 1.0
    weights: np.ndarray | float = 1.0

    def score(self, users):
        return super().score(users) ** self.power * self.weights


class Plain(Popular):
    def __init__(self, k=10, label="x"):
        self.k, self.label = k, label


class Last(rd.Reranker):
    def choose(self, user, pool, relevance, n):
        return pool[-n:]


@dataclass
class Rare(rd.Reranker):
    at_most: int = 15

    def fit(self, data):
        self.degree = data.item_degree

    def choose(self, user, pool, relevance, n):
        return [item for item in pool if self.degree[item] <= self.at_most][:n]


def lists_of(model, n=5):
    return model.fit(DATA).recommend(n).groupby("user")["item"].agg(list)


def labels(*models):
    return rd.compare(models, DATA, first=1, only=[]).models


def test_a_model_that_writes_on_all_it_is_given_harms_no_other():
    class Vandal(Popular):
        def fit(self, data):
            centred = data.matrix(data.rating - 3)
            centred.eliminate_zeros()
            centred.indices[:] = 0
            catalogue = data.catalogue
            catalogue["title"] = "mine"
            arrays = data.rating, data.item, data.user_mean, data.genres, data.seen.data
            for array in (*arrays, data.item_degree, data.seen.indices):
                with suppress(ValueError):
                    array[::2] = 0
            with suppress(ValueError):
                seen = data.seen
                seen.data = 0 * seen.data
                seen.eliminate_zeros()

    others = {"UBCF": rd.UBCF(), "Matched": rd.DiversityMatched()}
    beside = rd.evaluate({"Vandal": Vandal()} | others, DATA, first=2)
    alone = rd.evaluate(others, made_up.dataset(users=70, items=40), first=2)
    assert_frame_equal(beside.query("model != 'Vandal'").reset_index(drop=True), alone)


def test_a_reranker_that_writes_on_its_base_harms_no_other():
    class Vandal(Last):
        def fit(self, data):
            self.scorer.x.data[:] = 0

    models = {"Vandal": Vandal(), "EASE": rd.EASE()}
    beside, alone = (rd.compare(m, DATA, first=1).lists("EASE") for m in (models, rd.EASE()))
    np.testing.assert_array_equal(beside, alone)


def test_scores_that_a_model_keeps_are_never_written_on():
    class Kept(rd.Model):
        def fit(self, data):
            self.table = np.ones((data.n_users, data.n_items), np.float32)

        def score(self, users):
            return self.table[users[0] : users[-1] + 1]

    model = Kept().fit(DATA)
    model.recommend()
    assert (model.table == 1).all()


def test_a_replaced_equation_takes_effect(monkeypatch):
    before = rd.evaluate({"it": rd.PCF()}, DATA, first=1)
    monkeypatch.setattr(user_based, "blend", lambda alpha, by_diversity, by_ratings: by_ratings)
    after = rd.evaluate({"it": rd.PCF()}, DATA, first=1)
    assert_frame_equal(after, rd.evaluate({"it": rd.UBCF()}, DATA, first=1))
    assert not after.equals(before)


def test_a_method_replaced_on_one_model_takes_effect_there_alone():
    changed = rd.PCF()
    changed.combine = lambda by_ratings, users: by_ratings
    results = rd.compare({"PCF": rd.PCF(), "changed": changed, "UBCF": rd.UBCF()}, DATA, first=1)
    np.testing.assert_array_equal(results.lists("changed"), results.lists("UBCF"))
    assert (results.lists("changed") != results.lists("PCF")).any()


def test_a_subclass_that_changes_the_scores_of_ubcf_is_ranked_by_them():
    class Contrary(rd.UBCF):
        def score(self, users):
            return -super().score(users)

    model = Contrary().fit(DATA)
    best = np.where(DATA.seen.toarray(), -np.inf, model.score(np.arange(70))).max(axis=1)
    assert model.recommend(1)["score"].tolist() == best.tolist()


def test_setting_a_base_model_takes_effect():
    model = rd.MMR().fit(DATA)
    model.base = rd.SVD()
    assert_frame_equal(
        rd.evaluate(model, DATA, first=1), rd.evaluate(rd.MMR(rd.SVD()), DATA, first=1)
    )
    assert lists_of(model).equals(lists_of(rd.MMR(rd.SVD())))


def test_a_fit_from_a_mixin_gets_the_bookkeeping():
    class Counting:
        def fit(self, data):
            self.counts = data.item_degree

    class Scoring(rd.Model):
        def score(self, users):
            return np.tile(self.counts, (len(users), 1))

    class Before(Counting, Scoring): ...

    class After(Scoring, Counting): ...

    assert lists_of(Before()).equals(lists_of(rd.GlobalRanking()))
    assert lists_of(After()).equals(lists_of(rd.GlobalRanking()))


def test_extra_arguments_of_fit_are_passed_on_or_asked_for():
    class Optional(Popular):
        def fit(self, data, epochs=3, *, loud=False):
            self.given = epochs, loud
            return super().fit(data)

    class Required(Popular):
        def fit(self, data, epochs): ...

    assert Optional().fit(DATA, 5, loud=True).given == (5, True)
    assert labels(Optional()) == ["Optional"]
    assert len(Required().fit(DATA, epochs=1).recommend(1)) == 70
    with pytest.raises(rd.RecdivError, match=r"Required.fit.*'epochs'.*setting"):
        labels(Required())


def test_own_models_keep_their_settings_in_their_labels():
    assert labels(Damped(0.5), Plain(5), Rare(at_most=3), rd.MMR(Plain(5))) == [
        "Damped(power=0.5)",
        "Plain(k=5)",
        "Rare(EASE)(at_most=3)",
        "MMR(Plain(k=5))",
    ]
    assert labels(Damped(), Plain(), Rare(), Last(Plain())) == [
        "Damped",
        "Plain",
        "Rare(EASE)",
        "Last(Plain)",
    ]
    assert labels(Plain(), Plain(5, "y")) == ["Plain(k=10, label='x')", "Plain(k=5, label='y')"]


def test_models_that_differ_only_deep_in_an_array_are_both_run():
    models = Damped(weights=np.ones(40)), Damped(weights=np.where(np.arange(40) == 20, 0, 1.0))
    results = rd.compare(models, DATA, first=1)
    assert [(results.lists(name) == 20).any() for name in results.models] == [True, False]
    assert all(len(name) < 70 and "\n" not in name for name in results.models)


def test_a_reranker_chooses_from_the_base_models_best_unseen_items():
    pools = lists_of(rd.EASE(), 12)
    assert lists_of(Last(pool=12)).equals(pools.map(lambda pool: pool[-5:]))


def test_choose_is_told_the_user_and_the_relevance():
    told = {}

    class Spy(rd.Reranker):
        def choose(self, user, pool, relevance, n):
            told[user] = pool.copy(), relevance.copy(), n
            return pool[::-1][:n]

    listed = Spy(pool=12, resort=False).fit(DATA).recommend(3, [107])
    ((user, (pool, relevance, n)),) = told.items()
    scores = rd.EASE().fit(DATA).score(np.array([7]))[0, pool]
    assert (user, n, len(pool)) == (7, 3, 12)
    assert relevance == pytest.approx((scores - scores[-1]) / (scores[0] - scores[-1]), abs=1e-6)
    assert listed["item"].tolist() == DATA.items[pool[::-1][:3]].tolist()


def test_a_reranker_with_its_own_fit_may_give_short_lists():
    results = rd.compare({"it": Rare(at_most=9)}, DATA, first=1)
    lists, (train, _) = results.lists("it"), next(rd.folds(DATA))
    assert (lists[:, -1] == -1).all()
    assert train.item_degree[lists[lists >= 0]].max() == 9


def test_a_plain_reranker_may_have_a_constructor_of_its_own():
    class Passing(Last):
        def __init__(self, k=12):
            super().__init__(pool=k)

    class Forgetful(Last):
        def __init__(self, pool):
            self.pool = pool

    for model in Passing(), Forgetful(12):
        assert lists_of(model).equals(lists_of(Last(pool=12)))
    assert labels(Forgetful(12)) == ["Forgetful(EASE)(pool=12)"]


def test_a_class_attribute_that_the_constructor_would_overrule_is_refused():
    class Narrow(Last):
        pool = 12

    @dataclass
    class Declared(Last):
        pool: int = 12

    with pytest.raises(rd.RecdivError, match=r"Narrow.pool .*@dataclass"):
        lists_of(Narrow())
    assert lists_of(Declared()).equals(lists_of(Narrow(pool=12)))


@pytest.mark.parametrize("collect", [list, tuple, set, iter, np.array, dict.fromkeys])
def test_choose_may_return_any_collection(collect):
    class Collecting(rd.Reranker):
        def choose(self, user, pool, relevance, n):
            return collect(pool[-n:])

    assert lists_of(Collecting()).equals(lists_of(Last()))


@pytest.mark.parametrize(
    "wrong",
    [
        lambda pool, n: None,
        lambda pool, n: pool,
        lambda pool, n: pool[[0, 0]],
        lambda pool, n: pool[:n] + 500,
        lambda pool, n: [-1],
        lambda pool, n: [pool[:1], pool[1:3]],
    ],
)
def test_a_faulty_choose_is_named(wrong):
    class Faulty(rd.Reranker):
        def choose(self, user, pool, relevance, n):
            return wrong(pool, n)

    with pytest.raises(
        rd.RecdivError, match=r"Faulty.*choose must give up to n different pool items"
    ):
        lists_of(Faulty())


@pytest.mark.parametrize(("kind", "method"), [(rd.Model, "score"), (rd.Reranker, "choose")])
def test_a_missing_method_is_named(kind, method):
    with pytest.raises(rd.RecdivError, match=rf"has no {method}\("):
        lists_of(type("Empty", (kind,), {})())


def test_a_wrapped_reranker_is_never_reported_as_its_base():
    class First(rd.Reranker):
        def choose(self, user, pool, relevance, n):
            return pool[:n]

    class Wrapper(rd.Model):
        def fit(self, data):
            self.inner = Last().fit(data)

        def score(self, users):
            return self.inner.score(users)

    models = {"inner": Last(), "outer": First(First(Last())), "base": rd.EASE()}
    results = rd.compare(models, DATA, first=2, length=5)
    np.testing.assert_array_equal(results.lists("outer", 1), results.lists("inner", 1))
    assert (results.lists("outer", 1) != results.lists("base", 1)).all()
    with pytest.raises(rd.RecdivError, match="no scores of its own"):
        lists_of(Wrapper())


def test_a_reranker_keeps_its_base_models_errors():
    results = rd.compare({"base": rd.PCF(), "it": Last(rd.PCF())}, DATA, first=1)
    assert results.difference("it", "base", "mae").mean == 0
