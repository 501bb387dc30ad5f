"""The one rule that turns intervals into verdicts, and each claim on planted results."""

from dataclasses import replace

import numpy as np
import pytest
from pytest import approx

import made_up
import recdiv as rd
from recdiv.study.claims import CLAIMS, verdicts
from recdiv.study.claims.verdicts import Claim, Comparison, Measurements
from recdiv.study.statistics import Estimate

DATA = made_up.dataset(users=60, items=60)
ERROR = "personal_diversity_error"


def between(low, high):
    """An estimate from two folds that agree, with this interval."""
    return Estimate((low + high) / 2, np.repeat([low, high], 50), np.full(2, (low + high) / 2))


def planted(metrics, values):
    """Each model's value of each metric, without doubt."""
    rows = {model: np.broadcast_to(row, len(metrics)) for model, row in values.items()}
    exact = {m: [between(x, x) for x in row] for m, row in rows.items()}
    return Measurements(DATA, {m: dict(zip(metrics, exact[m], strict=True)) for m in exact})


# With a margin of 0.1. h: holds; r: is reversed; u: undecided.
INTERVALS = [(-0.3, -0.2), (-0.3, -0.05), (-0.05, 0.05), (0, 0), (0.01, 0.05), (0.05, 0.3)]
INTERVALS += [(0.2, 0.3), (-0.3, 0.3), (np.nan, np.nan)]
OUTCOMES = {
    ">": "rruuhhhuu",
    "<": "hhuurrruu",
    "≥": "ruhhhhhuu",
    "≤": "hhhhhuruu",
    "≈": "ruhhhuruu",
    "≉": "hurrruhuu",
}


@pytest.mark.parametrize("side", OUTCOMES)
def test_an_outcome_needs_the_whole_interval_and_more_than_one_fold(side):
    comparison, estimates = Comparison("a", side, "b", "mae", 0.1), [between(*x) for x in INTERVALS]
    assert "".join(comparison.outcome(each)[0] for each in estimates) == OUTCOMES[side]
    one_fold = [replace(each, folds=each.folds[:1]) for each in estimates]
    assert set(map(comparison.outcome, one_fold)) == {"undecided"}


@pytest.mark.parametrize(
    ("side", "second", "gap"),
    [(">", "b", -2), ("<", 1, 5), (">", ("b", "c"), 1), ("≈", "b", -0.25), ("≥", "c", 2)],
)
def test_what_a_comparison_estimates(side, second, gap):
    results = planted(["mae"], {"a": 6, "b": 8, "c": 2})
    assert Comparison("a", side, second, "mae").estimate(results).mean == approx(gap)


@pytest.mark.parametrize(
    ("rivals", "verdict"),
    [
        ([1, 1], "holds"),
        ([1, 1, 3], "partly holds"),
        ([1, 2, 2], "partly holds"),
        ([1, 3], "does not hold"),
        ([2, 2, 3], "does not hold"),
        ([2, 2], "inconclusive"),
        ([], "not tested"),
    ],
)
def test_a_verdict_counts_what_holds_and_what_is_reversed(rivals, verdict):
    claim = Claim("B9", "", "", "", [Comparison("2", ">", str(n), "mae") for n in rivals])
    (finding,) = claim.judge(planted(["mae"], {"1": 1, "2": 2, "3": 3}))
    row = finding.row()
    assert (row["verdict"], row["comparisons"]) == (verdict, len(rivals))
    assert (row["holding"], row["reversed"]) == (rivals.count(1), rivals.count(3))


def test_one_split_decides_no_verdict_however_clear():
    models = {"a": rd.HeatConduction(), "b": rd.GlobalRanking()}
    claim = Claim("B9", "", "", "", [Comparison("a", "<", "b", "popularity")])
    for options in {"first": 1}, {"split": "temporal"}, {"split": "last"}, {"first": 2}:
        (finding,) = claim.judge(rd.compare(models, DATA, length=3, **options))
        assert finding.evidence["high"][0] < 0
        assert finding.verdict == ("holds" if options == {"first": 2} else "inconclusive")


FOUR = {"PCF": 4, "UBCF": 1, "Div-Clust": 2, "IICF": 3}
ORDER = {"IICF": 1, "PCF": 2, "Div-Clust": 3, "UBCF": 4}
SEVEN = ["auc", "map", "precision", "recall", "hamming", "intra_similarity", "popularity"]
TRIANGLE = dict.fromkeys(["GR", "UCF", "ICF", "MD", "CosRA"], 1) | {
    "TR": [0.5, 0.7, 0.7, 0.7, 2.0, 0.50, 0.50],
    "HC": [0.7, 0.5, 0.5, 0.5, 1.9, 0.52, 0.48],
}
UNLIKE = ["hamming", "intra_similarity"]
# What the statement says, in numbers; then one change that goes against it.
AS_CLAIMED = {
    "P1": (["correlation"], {"Two halves of a history": 0.4}, {"Two halves of a history": -0.1}),
    "P2": (["mae"], {f"α = {n / 10:g}": 1 + abs(n - 2) for n in range(11)}, {"α = 1": 0.5}),
    "P3": (
        ["operations", "seconds"],
        {"UBCF": 1, "PCF": 1.2, "IICF": 2, "Div-Clust": 4, "SVD": 3},
        {"PCF": [1.2, 1.3]},
    ),
    "P4": (["mae"], ORDER, {"UBCF": 2.5}),
    "P5": (["rmse"], ORDER, {"IICF": 2.5}),
    "P6": (["mae"], {"UBCF": 2, "PCF": 1, "PCF, shuffled": 1.6}, {"PCF, shuffled": 1.4}),
    "P7": (["intra_list_diversity"], FOUR, {"IICF": 5}),
    "P8": (["diversity_correlation"], {"PCF": 0.3, "UBCF": 0.1}, {"UBCF": 0.4}),
    "P9": (["precision", "recall"], FOUR, {"UBCF": [1, 5]}),
    "P10": ([ERROR], {name: 5 - x for name, x in FOUR.items()}, {"Div-Clust": 0.5}),
    "P11": (
        ["mae"],
        {"PCF": 3, "PCF, novelty": 1, "PCF, novelty shuffled": 2},
        {"PCF, novelty shuffled": 0.9},
    ),
    "P12": (
        [ERROR, "mae", "precision"],
        {"PCF": [0.9, 1.04, 0.96], "Div-Clust": 1},
        {"PCF": [0.9, 1.04, 0.94]},
    ),
    "T1": (["links"], {"Our count": 82_520, "The paper's": 82_520}, {"Our count": 82_521}),
    "T2": (SEVEN, TRIANGLE, {"MD": [1, 1, 1, 1, 1, 1, 0.49]}),
    "T3": (SEVEN, TRIANGLE, {"GR": [1, 1, 0.6, 1, 1, 1, 1]}),
    "T4": (SEVEN, TRIANGLE, {"TR": [0.8, 0.7, 0.7, 0.7, 2.0, 0.5, 0.5]}),
    "T5": (SEVEN, TRIANGLE, {"TR": [0.5, 0.52, 0.7, 0.7, 2.0, 0.5, 0.5]}),
    "T6": (UNLIKE, {"TR": [2, 1], "Side a alone": [1, 2]}, {"TR": [2, 3]}),
    "T7": (UNLIKE, {"TR": 1, "TR, with decades": [1.04, 0.96]}, {"TR, with decades": [1.06, 1]}),
    "T8": (
        UNLIKE,
        {"TR": 1, "TR, 1 step": 1.04, "TR, 5 steps": 0.96, "TR, another seed": 1},
        {"TR, another seed": [1, 0.9]},
    ),
    "T9": (SEVEN, TRIANGLE, {"ICF": [0.6, 1, 1, 1, 1, 1, 1]}),
    "B1": (
        [ERROR, "precision"],
        {"PCF, repaired": [0.5, 0.96], "UBCF, repaired": 1, "PCF, repaired and shuffled": 1},
        {"PCF, repaired and shuffled": 0.4},
    ),
    "B2": (
        ["held_out_diversity_error", "ndcg"],
        {"Matched": [0.5, 0.98], "EASE": 1, "Matched, one target": 0.7},
        {"Matched": [0.5, 0.9]},
    ),
}


@pytest.mark.parametrize("key", CLAIMS)
def test_each_claim_holds_on_what_it_states_and_notices_one_exception(key, monkeypatch):
    metrics, values, against = AS_CLAIMED[key]
    monkeypatch.setattr(verdicts, "release", lambda data: CLAIMS[key].release)
    (finding,) = CLAIMS[key].judge(planted(metrics, values))
    assert finding.verdict == "holds"
    (finding,) = CLAIMS[key].judge(planted(metrics, values | against))
    assert finding.verdict != "holds"
    assert finding.counts["reversed"] == 1


def test_each_reading_is_judged_on_its_own_models_and_every_data_set():
    values = FOUR | {"PCF, equations": 0, "PCF, prose": 9}
    first = planted(["intra_list_diversity"], values)
    findings = CLAIMS["P7"].judge(first, replace(first, data=replace(DATA, name="second")))
    assert {f.reading: f.verdict for f in findings} == {
        "equations": "does not hold",
        "prose": "holds",
    }
    assert findings[1].evidence["data"].tolist() == [DATA.name] * 3 + ["second"] * 3


def test_a_finding_about_lists_names_the_models_that_are_no_better_than_random():
    results = planted(["precision", "recall", "mae"], FOUR | {"Random": 2})
    assert CLAIMS["P9"].judge(results)[0].no_better_than_random == ("UBCF", "Div-Clust")
    assert CLAIMS["P4"].judge(results)[0].no_better_than_random == ()


def test_a_missing_model_is_named():
    with pytest.raises(rd.RecdivError, match="P7 needs a model called 'UBCF'"):
        CLAIMS["P7"].judge(planted(["intra_list_diversity"], {"PCF": 1}))


def test_a_release_is_known_by_its_content_and_not_its_name(ml_100k):
    assert verdicts.release(replace(ml_100k, name="mine")) == "MovieLens 100K"
    assert verdicts.release(ml_100k.links()) == "MovieLens 100K"
    assert verdicts.release(replace(DATA, name="ml-100k")) is None
    assert verdicts.release(replace(ml_100k, threshold=4)) is None
