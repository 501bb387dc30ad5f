from statistics import fmean

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from pandas.testing import assert_frame_equal
from pytest import approx
from scipy import stats

import literal
import made_up
import recdiv as rd
from recdiv.study import statistics
from recdiv.study.settings import Study

FRAMES = made_up.frames(users=90, items=40)
DATA = rd.Dataset.from_frames(*FRAMES)


@given(st.integers(0, 10**6), st.integers(2, 10))
def test_every_rating_is_held_out_exactly_once(seed, folds):
    held = np.array([rd.Protocol(folds, seed=seed).held_out(DATA, fold) for fold in range(folds)])
    assert (held.sum(axis=0) == 1).all()
    assert np.ptp(held.sum(axis=1)) <= 1


def test_validation_never_touches_the_test_set():
    train, _ = rd.Protocol().train_test(DATA, 2)
    parts = [part.to_frame() for part in rd.Protocol(validation=True).train_test(DATA, 2)]
    assert_frame_equal(
        pd.concat(parts).sort_values(["user", "item"], ignore_index=True), train.to_frame()
    )


def test_the_temporal_split_holds_out_each_users_latest_fifth():
    train, test = (
        part.to_frame().groupby("user") for part in rd.Protocol(split="temporal").train_test(DATA)
    )
    first_test = test["timestamp"].min()
    assert (train["timestamp"].max()[first_test.index] < first_test).all()
    assert test.size().tolist() == [n // 5 for n in DATA.user_degree if n >= 5]


def test_evaluate_equals_a_loop_over_folds_through_the_public_methods():
    errors, precisions, among_test, recalls = [], [], [], []
    for fold in range(5):
        train, test = rd.Protocol().train_test(DATA, fold)
        model, test = rd.PCF().fit(train), test.to_frame()
        test["predicted"] = model.predict(test["user"], test["item"], clip=False)
        errors.append(test)
        lists = model.recommend(4)
        for user in DATA.users:
            own = test[test["user"] == user]
            wanted = set(own.loc[own["rating"] > 3, "item"])
            hits = len(wanted & set(lists.loc[lists["user"] == user, "item"]))
            precisions.append(hits / 4)
            among_test.append((own.nlargest(4, "predicted")["rating"] > 3).sum() / 4)
            recalls += [hits / len(wanted)] if wanted else []
    tested = pd.concat(errors)
    error, clipped = (
        tested["rating"] - p for p in (tested["predicted"], tested["predicted"].clip(1, 5))
    )
    table = rd.evaluate([rd.PCF()], DATA, length=4).set_index("metric")
    expected = {
        "mae": error.abs().mean(),
        "rmse": (error**2).mean() ** 0.5,
        "mae_clipped": clipped.abs().mean(),
        "precision": fmean(precisions),
        "precision_test_items": fmean(among_test),
        "recall": fmean(recalls),
    }
    assert table["mean"][list(expected)].to_dict() == approx(expected)
    assert table.loc["recall", "note"].endswith(f"{450 - len(recalls)} of 450 cases")
    only_test = rd.compare([rd.PCF()], DATA, length=4, candidates="test")
    assert only_test.estimate("PCF", "precision").mean == approx(fmean(among_test))


def test_both_aucs_equal_all_pairs_of_test_and_absent_links():
    results = rd.compare([rd.CosRA()], DATA, "triangle", first=1)
    train, test = results.protocol.train_test(results.data)
    assert len(train) + len(test) == (DATA.rating >= 3).sum()
    scores, absent = (
        rd.CosRA().fit(train).score(np.arange(train.n_users)),
        results.data.seen.toarray() == 0,
    )

    def wins(score, others):
        return np.mean((score > others) + (score == others) / 2)

    links = list(zip(test.user, test.item, strict=True))
    assert results.estimate("CosRA", "auc").mean == approx(
        fmean(wins(scores[x], scores[absent]) for x in links)
    )
    within = fmean(wins(scores[u, i], scores[u][absent[u]]) for u, i in links)
    assert results.estimate("CosRA", "auc_within_user").mean == approx(within)


def test_held_out_diversity_is_that_of_distinct_pairs_on_a_lists_footing():
    results = rd.compare([rd.EASE()], DATA, first=1, length=4)
    test = literal.ratings_of(results.protocol.train_test(DATA)[1])
    user = next(u for u, own in test.items() if len(own) == 3)
    held_out = (1 - literal.eq11(test[user], DATA.genres) / 3) * 3 / 4
    listed = literal.eq5(results.lists("EASE")[user], DATA.genres)
    assert results.per_user("EASE", "held_out_diversity_error")[0, user] == approx(
        abs(held_out - listed)
    )


def test_resampling_recomputes_the_metric_over_ratings_with_users_as_clusters():
    results = rd.compare([rd.SVD()], DATA, first=1)
    train, test = results.protocol.train_test(DATA)
    error = test.rating - rd.SVD().fit(train).score(np.arange(DATA.n_users))[test.user, test.item]
    drawn = statistics.times_drawn(DATA.n_users, 0)[1:]
    draws = [np.sqrt(np.mean(np.repeat(error**2, counts[test.user]))) for counts in drawn]
    assert results.estimate("SVD", "rmse").interval == approx(np.percentile(draws, [2.5, 97.5]))
    assert (drawn.sum(axis=1) == DATA.n_users).all()


def test_differences_are_paired():
    results = rd.compare({"a": rd.EASE(), "b": rd.EASE()}, DATA)
    assert results.estimate("a", "precision").low < results.estimate("a", "precision").high
    assert results.difference("a", "b", "precision").interval == (0, 0)


def test_metrics_of_all_lists_get_a_t_interval_across_folds():
    results = rd.compare([rd.EASE()], DATA, length=5)
    expected = stats.ttest_1samp(results.by_fold("EASE", "hamming"), 0).confidence_interval()
    assert results.estimate("EASE", "hamming").interval == approx(tuple(expected))


def test_intervals_cover_the_truth_about_95_times_in_100():
    samples = np.random.default_rng(0).normal(size=(300, 200))
    covered = [(e := statistics.mean_of(sample, 0)).low < 0 < e.high for sample in samples]
    assert 0.91 < fmean(covered) < 0.98


def test_correlation_is_pearsons_and_undefined_for_a_constant():
    x, y = np.random.default_rng(0).normal(size=(2, 50)).cumsum(axis=0)
    x[0] = np.nan
    assert statistics.correlation(x, y, 0).mean == approx(np.corrcoef(x[1:], y[1:])[0, 1])
    assert np.isnan(statistics.correlation(np.full(50, 0.1), y, 0).mean)


def test_only_the_seed_changes_the_numbers(monkeypatch, tmp_path):
    models = [rd.PCF(), rd.SVD(), rd.DiversityMatched()]
    first = rd.evaluate(models, DATA)
    monkeypatch.setenv("RECDIV_CACHE", str(tmp_path))
    monkeypatch.setenv("RECDIV_THREADS", "5")
    shuffled = rd.Dataset.from_frames(*(frame.sample(frac=1, random_state=0) for frame in FRAMES))
    assert_frame_equal(rd.evaluate(models, shuffled), first, check_exact=True)
    assert (rd.evaluate(models, DATA, seed=1)["mean"] != first["mean"]).mean() > 0.7
    assert not hasattr(models[0], "data")


def test_an_own_split_may_hold_new_users_and_counts_them():
    ratings, items = FRAMES
    is_test = (np.arange(len(ratings)) % 4 == 0) | (ratings["user"] == 100)
    train, test = rd.Dataset.from_frames(ratings[~is_test], items), ratings[is_test]
    table = rd.evaluate([rd.UBCF()], train, test=test).set_index("metric")
    known = test["user"].isin(train.users)
    predicted = rd.UBCF().fit(train).predict(test["user"][known], test["item"][known])
    errors = [*abs(test["rating"][known] - predicted), *abs(test["rating"][~known] - train.mean)]
    assert table.loc["mae_clipped", "mean"] == approx(fmean(errors), rel=1e-5)
    assert table.loc["personal_diversity_error", "note"].endswith("1 of 90 cases")
    assert (table.loc[table.isna().any(axis=1), "note"] != "").all()
    linked = rd.compare([rd.CosRA()], train, "triangle", test=test)
    assert linked.runs["CosRA"][0].metrics["auc"].count.sum() == (test["rating"] >= 3).sum()


def test_a_rating_of_zero_is_a_rating_and_the_threshold_follows_the_scale():
    data = made_up.dataset(scale=(0, 10))
    results = rd.compare([rd.UBCF()], data, length=25, candidates="test")
    assert results.estimate("UBCF", "precision").mean * 25 * 5 * data.n_users == approx(
        (data.rating > 5).sum()
    )
    assert sum(run.metrics["mae"].count.sum() for run in results.runs["UBCF"]) == len(data)


def test_models_that_share_a_class_are_named_by_what_differs():
    results = rd.compare([rd.PCF(0.1), rd.PCF(), rd.MMR(), rd.UBCF(), rd.UBCF()], DATA, first=1)
    assert results.models == ["PCF(alpha=0.1)", "PCF(alpha=0.2)", "MMR(EASE)", "UBCF #1", "UBCF #2"]


def test_a_studys_seed_reaches_wrapped_models():
    assert Study(DATA, seed=4).seeded(rd.MMR(rd.Random())) == rd.MMR(rd.Random(seed=4), seed=4)


@pytest.mark.parametrize(
    ("arguments", "named"),
    [
        ({"protocol": "pfc"}, "pfc"),
        ({"lenght": 5}, "lenght"),
        ({"folds": 1}, "folds"),
        ({"models": [rd.PCF]}, "not a model"),
    ],
)
def test_bad_arguments_are_named(arguments, named):
    with pytest.raises(rd.RecdivError, match=named):
        rd.evaluate(**{"models": [rd.PCF()], "data": DATA} | arguments)
