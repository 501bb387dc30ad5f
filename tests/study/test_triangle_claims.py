from dataclasses import replace

import numpy as np
import pytest

import made_up
import recdiv as rd
from recdiv.models.triangle.area import corrected_area
from recdiv.study.claims import triangle, triangle_sides
from recdiv.study.claims.verdicts import FAILS, HOLDS, INCONCLUSIVE, NOT_TESTED
from recdiv.study.measures import Measured
from recdiv.study.results import Results
from recdiv.study.settings import Reading, Study

METRICS = triangle.ACCURACY + triangle.VARIETY
WOBBLE = np.array([0.999, 1, 1.001])


@pytest.fixture(scope="module")
def data():
    return made_up.dataset(users=25, items=90, density=0.3)


def planted(data, values):
    """Results in which each model has the given value of each metric, fold by fold."""
    runs = {
        model: [Measured(dict(zip(METRICS, fold, strict=True)), None) for fold in folds]
        for model, folds in values.items()
    }
    return Results(runs, data, rd.Protocol.named("triangle", first=3))


def plant(monkeypatch, data, release, **changed):
    """The five rivals score 1 everywhere; TR and HC follow the paper unless changed."""
    values = dict.fromkeys(triangle.FIVE, [1] * 7)
    values |= {
        "TR": [0.5, 0.7, 0.7, 0.7, 2.0, 0.50, 0.50],
        "HC": [0.7, 0.5, 0.5, 0.5, 1.9, 0.52, 0.48],
    }
    folds = {model: np.outer(WOBBLE, row) for model, row in (values | changed).items()}
    monkeypatch.setattr(triangle, "main_results", lambda *_: planted(data, folds))
    monkeypatch.setattr(triangle, "release", lambda _: release)


@pytest.mark.parametrize(
    ("claim", "release", "comparisons", "model", "spoilt"),
    [
        (triangle.t2, None, 15, "TR", [0.5, 0.7, 0.7, 0.7, 2.0, 0.5, 1.1]),
        (triangle.t3, None, 20, "TR", [0.5, 0.7, 1.1, 0.7, 2.0, 0.5, 0.5]),
        (triangle.t4, "MovieLens 100K", 7, "TR", [0.8, 0.7, 0.7, 0.7, 2.0, 0.5, 0.5]),
        (triangle.t5, "MovieLens 1M", 7, "TR", [0.5, 0.7, 0.7, 0.7, 2.2, 0.5, 0.5]),
        (triangle.t5, "MovieLens 1M", 7, "TR", [0.5, 0.52, 0.7, 0.7, 2.0, 0.5, 0.5]),
        (triangle.t9, None, 35, "HC", [0.7, 0.5, 0.5, 0.5, 0.9, 0.52, 0.48]),
    ],
)
def test_the_papers_pattern_holds_and_one_wrong_metric_sinks_it(
    monkeypatch, data, claim, release, comparisons, model, spoilt
):
    plant(monkeypatch, data, release)
    judged = claim(Study(data))
    assert (judged.verdict, len(judged.evidence)) == (HOLDS, comparisons)
    assert ("reconstruction" in judged.reason) == (claim is not triangle.t9)
    plant(monkeypatch, data, release, **{model: spoilt})
    assert claim(Study(data)).verdict == FAILS


@pytest.mark.parametrize(
    ("ratios", "close", "apart"),
    [
        ([1.02, 1.021, 1.019], HOLDS, FAILS),
        ([0.8, 0.801, 0.799], FAILS, HOLDS),
        ([1.2, 1.201, 1.199], FAILS, HOLDS),
        ([0.9, 1.0, 1.1], INCONCLUSIVE, INCONCLUSIVE),
        ([np.nan] * 3, INCONCLUSIVE, INCONCLUSIVE),
    ],
)
def test_a_margin_needs_the_whole_interval(data, ratios, close, apart):
    results = planted(data, {"base": np.full((3, 7), 40), "new": np.outer(ratios, [40] * 7)})
    for is_apart, verdict in (False, close), (True, apart):
        (row,) = triangle.relative_gaps(
            results, ["new"], "base", ("hamming",), 0.05, is_apart
        ).itertuples()
        assert row.verdict == verdict
        assert row.mean == pytest.approx(np.mean(ratios) - 1, nan_ok=True)


def test_a_name_does_not_make_a_release(data):
    study = Study(replace(data, name="ml-100k"), second=replace(data, name="ml-1m"))
    for claim in triangle.t1, triangle.t4, triangle.t5:
        assert claim(study).verdict == NOT_TESTED


def test_without_timestamps_only_heat_conduction_is_judged(data):
    study = Study(replace(data, timestamp=None), reading=Reading(protocol={"first": 2}))
    claims = {claim.id: claim for claim in triangle.claims(study)}
    assert list(claims) == [f"T{n}" for n in range(1, 10)]
    assert [name for name, claim in claims.items() if claim.verdict != NOT_TESTED] == ["T9"]
    assert all("no timestamps" in claims[name].reason for name in ("T2", "T3", "T6", "T7", "T8"))
    assert triangle.main_results(study, study.data).models == list(triangle.baselines())
    assert triangle.claims_by_reading(study) == {}


def test_without_years_the_fourth_dimension_is_not_tested():
    ratings, items = made_up.frames()
    study = Study(rd.Dataset.from_frames(ratings, items.assign(title="A book")))
    assert triangle.t7(study).verdict == NOT_TESTED
    assert "decade" in triangle.t7(study).reason
    assert triangle.t6(study).verdict != NOT_TESTED


def test_sensitivity_runs_take_the_smallest_data_that_suits(data):
    smaller = replace(made_up.dataset(), name="smaller")
    assert triangle.small(Study(data, second=smaller)).data is smaller
    assert triangle.small(Study(data, second=replace(smaller, timestamp=None))).data is data


def test_a_claim_is_judged_on_both_data_sets(monkeypatch, data):
    plant(monkeypatch, data, None)
    evidence = triangle.t2(Study(data, second=replace(data, name="second"))).evidence
    assert evidence["data"].value_counts().to_dict() == {data.name: 15, "second": 15}


def test_another_seed_changes_the_model_and_not_the_folds(data):
    results = triangle.settings_results(Study(data, seed=3))
    by_hand = rd.compare(rd.Triangle(seed=4), data, "triangle", seed=3, first=1)
    np.testing.assert_array_equal(results.lists("another seed"), by_hand.lists("Triangle"))
    assert (results.lists("another seed") != results.lists("TR")).any()


def test_each_reading_is_judged_on_its_own_model(monkeypatch, data):
    monkeypatch.setattr(triangle, "READINGS", triangle.READINGS[:3:2])
    by_reading = triangle.claims_by_reading(Study(data))
    assert list(by_reading) == ["Default", "1 step"]
    models = {"TR": rd.Triangle(steps=1), "a": rd.Triangle(None, steps=1), "GR": rd.GlobalRanking()}
    by_hand = rd.compare(models, data, "triangle", first=triangle.FEW_FOLDS)
    t2, t3, t6 = by_reading["1 step"]
    assert t2.evidence["mean"][0] == pytest.approx(by_hand.difference("TR", "GR", "hamming").mean)
    assert t3.evidence["mean"][0] == pytest.approx(by_hand.difference("GR", "TR", "auc").mean)
    assert t6.evidence["mean"][0] == pytest.approx(by_hand.difference("TR", "a", "hamming").mean)


def test_candidates_are_the_reached_items_and_listed_ones_are_the_models_list(data):
    model = rd.Triangle().fit(data.links())
    rows = triangle_sides.candidates(model, 5)
    for position, user in enumerate(model.data.users):
        own, found = rows[rows["user"] == position], model.triangles(user).query("a > 0 and ~seen")
        assert list(own["case"] == "forms") == list(found["forms"])
        assert list(own["case"] == "shrinks") == list(
            ~found["forms"] & (found.c > found.a) & (found.c > found.b)
        )
        listed = corrected_area(*own.loc[own["listed"], ["a", "b", "c"]].T.to_numpy())
        np.testing.assert_allclose(
            np.sort(listed)[::-1], model.recommend(5, [user])["score"][: len(own)]
        )


def test_a_side_that_decides_everything_gets_the_whole_share(data):
    model = rd.Triangle().fit(data.links())
    rows = triangle_sides.candidates(model, 5).assign(a=1.0, c=1.0)
    rows["b"] = np.random.default_rng(0).uniform(0.1, 1, len(rows))  # the area rises with b
    rows["listed"] = rows.groupby("user")["b"].rank(ascending=False) <= 5
    kept = triangle_sides.side_shares(model, rows, 5).mean()
    assert kept["alone", "b"] == kept["shuffled", "a"] == kept["shuffled", "c"] == 1
    assert max(kept["shuffled", "b"], kept["alone", "a"], kept["chance", ""]) < 0.5
