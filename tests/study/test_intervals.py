from statistics import fmean, stdev

import numpy as np
import pytest
from pytest import approx
from scipy import stats

import made_up
import recdiv as rd
from recdiv.study import statistics
from recdiv.study.statistics import Estimate

DATA = made_up.dataset(users=90, items=40)


def test_an_interval_adds_the_margins_of_users_and_folds_in_quadrature():
    results = rd.compare([rd.EASE(), rd.PCF()], DATA, length=5)
    gaps = results.per_user("EASE", "precision") - results.per_user("PCF", "precision")
    drawn = statistics.times_drawn(DATA.n_users, 0)[1:]
    ends = np.percentile([np.repeat(gaps, n, axis=1).mean() for n in drawn], [2.5, 97.5])
    by_split = stats.t.ppf(0.975, 4) * stdev(gaps.mean(axis=1)) / 5**0.5
    expected = gaps.mean() + [-1, 1] * np.sqrt((ends - gaps.mean()) ** 2 + by_split**2)
    assert results.difference("EASE", "PCF", "precision").interval == approx(expected)


@pytest.mark.parametrize("lists", ["predicted", "votes"])
def test_intervals_cover_the_mean_over_splits_where_resampling_users_does_not(ml_100k, lists):
    models, metric = [rd.PCF(lists=lists), rd.UBCF(lists=lists)], "intra_list_diversity"
    runs = [rd.compare(models, ml_100k, seed=seed, only=metric) for seed in range(30)]
    truth = fmean(run.difference("PCF", "UBCF", metric).mean for run in runs)
    for folds in (2, 5):
        gaps = [
            statistics.mean_of(run.per_user("PCF", metric)[:folds], seed)
            - statistics.mean_of(run.per_user("UBCF", metric)[:folds], seed)
            for seed, run in enumerate(runs)
        ]
        assert fmean(gap.low <= truth <= gap.high for gap in gaps) >= 0.9
        by_users = [Estimate(gap.mean, gap.draws) for gap in gaps]
        if lists == "predicted":  # whose lists share a few items that the split happens to favour
            assert fmean(gap.low <= truth <= gap.high for gap in by_users) < 0.85
    assert gaps[7].row() == approx(runs[7].difference("PCF", "UBCF", metric).row())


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


def test_arithmetic_is_done_draw_by_draw_and_fold_by_fold():
    a = Estimate(4, np.array([3.0, 6]), np.array([2.0, 6]))
    b = Estimate(2, np.array([1.0, 0]), np.array([1.0, 4]))
    found = (a * 2 + b - 1) / b
    assert (found.mean, *found.folds) == (4.5, 4, 3.75)
    np.testing.assert_array_equal(found.draws, [6, np.nan])


def test_an_estimate_prints_on_one_line():
    estimate = Estimate(-0.5, np.linspace(-1, 0, 1001))
    assert repr(estimate) == "Estimate(-0.5, low=-0.975, high=-0.025)"
    assert f"{estimate:.3f}" == "−0.500 (95% interval −0.975 to −0.025)"
    assert f"{Estimate.of_folds([0.25]):.2f}" == "0.25"
