from dataclasses import replace

import numpy as np
import pytest

import made_up
import recdiv as rd

DATA = made_up.dataset(users=60, items=40)
MIXES = [0, 0.3, 0.6, 1]


def on_validation(metric, **options):
    """Each mix (rows) on each fold's validation part (columns)."""
    models = {str(mix): rd.Hybrid(mix) for mix in MIXES}
    results = rd.compare(models, DATA, validation=True, length=5, **options)
    return np.array([results.by_fold(name, metric) for name in models])


def tuned(metric="ndcg", data=DATA, **options):
    return rd.tune(rd.Hybrid(), {"mix": MIXES}, data, metric, length=5, **options)


@pytest.mark.parametrize("split", ["random", "last"])
@pytest.mark.parametrize(("metric", "best"), [("ndcg", np.argmax), ("popularity", np.argmin)])
def test_it_picks_the_best_candidate_on_validation_data(metric, best, split):
    model, scores = tuned(metric, split=split), on_validation(metric, split=split)
    assert model == rd.Hybrid(MIXES[best(scores.mean(axis=1))])
    assert model.tuning[metric].tolist() == pytest.approx(scores.mean(axis=1))
    assert model.tuning["folds_choosing"].tolist() == [sum(best(scores, 0) == n) for n in range(4)]
    assert not hasattr(model, "data")


def test_keep_rules_out_candidates_that_lose_too_much_of_another_metric():
    coverage, popularity = (on_validation(m).mean(axis=1) for m in ("coverage", "popularity"))
    assert (np.diff(popularity) > 0).all()
    assert (np.diff(coverage) < 0).all()

    def most_popular(**keep):
        return tuned("popularity", better="higher", keep=keep).mix

    assert most_popular() == 1
    assert most_popular(coverage=coverage[1] / coverage[0] - 1e-6) == 0.3
    assert most_popular(popularity=popularity[0] / popularity[2] - 1e-6) == 0.6  # lower is better


@pytest.mark.parametrize("first", [None, 2, 1])
@pytest.mark.parametrize("wrap", [lambda model: model, lambda model: rd.MMR(model, 0)])
def test_a_folds_test_ratings_have_no_say_in_the_model_that_meets_them(first, wrap):
    is_test, rng = rd.Protocol().parts(DATA, 0)[1], np.random.default_rng(0)
    lists, overall = set(), set()
    for _ in range(6):
        data = replace(DATA, rating=np.where(is_test, rng.integers(1, 6, len(DATA)), DATA.rating))
        model = tuned(data=data)
        overall.add(model.mix)
        lists.add(
            rd.compare({"it": wrap(model)}, data, length=5, first=first).lists("it").tobytes()
        )
    assert len(overall) > 1, "they do have a say in the other folds' choices"
    assert len(lists) == 1


def test_an_own_model_is_tuned_on_an_own_metric():
    class Near(rd.Model):
        def __init__(self, centre=0, sign=1):
            self.centre, self.sign = centre, sign

        def score(self, users):
            return np.tile(self.sign * abs(np.arange(40) - self.centre), (len(users), 1))

    own, start = {"miss": lambda lists, *_: abs(lists - 22).mean(axis=1)}, Near(sign=-1)
    start.seed = 4
    model = rd.tune(start, {"centre": range(0, 40, 10)}, DATA, "miss", better="lower", metrics=own)
    assert (model.centre, model.sign, model.seed) == (20, -1, 4)


def test_every_combination_is_tried_and_the_other_settings_stay():
    grid = {"strength": [0.1, 0.9], "pool": [10, 30]}
    model = rd.tune(rd.MMR(rd.EASE(5)), grid, DATA, "intra_list_diversity", length=5, first=1)
    assert model == rd.MMR(rd.EASE(5), 0.9, pool=30)
    assert len(model.tuning.drop_duplicates(list(grid))) == 4


@pytest.mark.parametrize(
    ("arguments", "named"),
    [
        ({"grid": {"l3": [1]}}, "l3"),
        ({"grid": {"l2": 5}}, "list of values"),
        ({"grid": {"l2": []}}, "list of values"),
        ({"grid": {"l2": [-1]}}, "l2"),
        ({"metric": "nDCG"}, "ndcg.*not 'nDCG'"),
        ({"metric": "mae"}, "mae"),
        ({"metric": "list_diversity"}, "better"),
        ({"keep": {"ndcg": 98}}, "keep"),
        ({"keep": 0.98}, "keep"),
        ({"model": rd.EASE}, "not a model"),
    ],
)
def test_bad_arguments_are_named(arguments, named):
    with pytest.raises(rd.RecdivError, match=named):
        rd.tune(**{"model": rd.EASE(), "grid": {"l2": [1, 9]}, "data": DATA} | arguments)
