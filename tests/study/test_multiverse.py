import numpy as np
import pytest
from pytest import approx

import made_up
import recdiv as rd
from recdiv.study.claims.verdicts import Measurements
from recdiv.study.multiverse import Multiverse, combinations, pcf_multiverse
from recdiv.study.statistics import Estimate

DATA = made_up.dataset(users=70, items=60, density=0.4)
CHOICES = {
    "neighbours": [20, 3, 60, 500, "all"],
    "min_common": [1, 7],
    "lists": ["predicted", "votes"],
    "denominator": ["signed", "absolute", "positive"],
    "candidates": ["unseen", "test"],
    "on": ["diversity", "genres"],
    "split": ["random", "rolling"],
}
READINGS = combinations(CHOICES)


@pytest.fixture(scope="module")
def shared():
    return pcf_multiverse(DATA, CHOICES, alpha=0.3, seed=2)


@pytest.mark.parametrize("name", list(READINGS)[::23])
def test_the_shared_work_gives_what_each_model_would_alone(shared, name):
    settings = dict(READINGS[name], nearest="users")
    on, split, candidates = (settings.pop(key) for key in ("on", "split", "candidates"))
    if settings["neighbours"] == "all":
        settings["neighbours"] = DATA.n_users
    models = {
        "UBCF": rd.UBCF(**settings),
        "PCF": rd.PCF(0.3, **settings),
        "PCF, shuffled": rd.PCF(0.3, control="shuffled", **settings),
        "Div-Clust": rd.DivClust(on=on, **settings),
        "IICF": rd.IICF(lists=settings["lists"]),
        "Random": rd.Random(),
    }
    metrics = shared.estimates[f"PCF, {name}"]
    alone = rd.compare(models, DATA, split=split, candidates=candidates, seed=2, only=metrics)
    table = alone.table()
    assert len(table) == 6 * 7 - 2
    for row in table.itertuples():
        found = shared.estimate(f"{row.model}, {name}", row.metric)
        rounding = 0.02 if row.metric in ("mae", "rmse") else 1e-3  # near-zero denominators
        expected = approx((row.mean, row.low, row.high), abs=rounding * abs(row.high - row.low))
        assert (found.mean, *found.interval) == expected


def test_a_wrong_choice_is_named():
    with pytest.raises(rd.RecdivError, match="voted"):
        pcf_multiverse(DATA, CHOICES | {"lists": ["voted"]})


def planted():
    """PCF's correlation is 0.3 higher with a = None and 0.1 with b = "y"; its precision varies."""
    choices, estimates = {"a": [1, None], "b": ["x", "y"]}, {}
    for model in ("UBCF", "Div-Clust", "IICF", "Random"):
        estimates[model] = {"diversity_correlation": 0.2, "precision": 2, "recall": 2}
    readings = zip(combinations(choices).items(), [1, 6, 3, 3], [3, 3, 3, 2], strict=True)
    for (name, reading), precision, recall in readings:
        correlation = 0.05 + 0.3 * (reading["a"] is None) + 0.1 * (reading["b"] == "y")
        estimates[f"PCF, {name}"] = dict(
            diversity_correlation=correlation, precision=precision, recall=recall
        )
    exact = {m: {k: Estimate.of_folds([x, x]) for k, x in v.items()} for m, v in estimates.items()}
    effects = {"P8": ("PCF", "UBCF", "diversity_correlation"), "P9": ("PCF", "UBCF", "precision")}
    return Multiverse(Measurements(DATA, exact), choices, "PCF", ["P8", "P9", "T4"], effects)


def test_every_reading_has_its_verdicts_and_effects():
    multiverse = planted()
    table, effects = multiverse.table, multiverse.effects.groupby("effect")["mean"].agg(list)
    assert table["reading"].tolist() == ["a=1; b=x", "a=1; b=y", "a=None; b=x", "a=None; b=y"]
    assert multiverse.claims == ["P8", "P9"]
    assert table["P8"].tolist() == ["does not hold", "does not hold", "holds", "holds"]
    assert table["P9"].tolist() == ["does not hold", "holds", "holds", "partly holds"]
    assert table["beats_random"].tolist() == [False, True, True, True]
    assert effects["P8"] == approx([-0.15, -0.05, 0.15, 0.25])
    assert effects["P9"] == approx([-1 / 1.5, 4 / 4, 1 / 2.5, 1 / 2.5])


def test_a_choice_explains_its_share_of_the_variance():
    explained = planted().explained()
    assert explained.loc["P8"].to_dict() == approx({"a": 0.9, "b": 0.1})
    effect = np.array([[-1 / 1.5, 1], [0.4, 0.4]])
    assert explained.loc["P9", "b"] == approx(effect.mean(axis=0).var() / effect.var())


def test_the_nearest_reading_has_most_claims_and_then_most_comparisons():
    nearest = planted().nearest(3)
    assert nearest["reading"].tolist() == ["a=None; b=x", "a=1; b=y", "a=None; b=y"]
    assert nearest["comparisons_holding"].tolist() == [8, 7, 5]
