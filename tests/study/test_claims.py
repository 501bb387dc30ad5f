"""Verdict rules, and each of the PCF paper's claims on cases whose answer is known."""

from dataclasses import replace
from functools import partial

import numpy as np
import pandas as pd
import pytest

import made_up
import recdiv as rd
from recdiv.metrics.diversity import past_diversity
from recdiv.study.claims import cost, mechanism, pcf, readings
from recdiv.study.claims.verdicts import (
    FAILS,
    HOLDS,
    INCONCLUSIVE,
    NOT_TESTED,
    above_zero,
    all_of,
    beats,
    tally,
)
from recdiv.study.measures import METRICS, Measured, Tally
from recdiv.study.protocol import Protocol
from recdiv.study.results import Results
from recdiv.study.settings import Reading, Study
from recdiv.study.statistics import Estimate

USERS = 200
DATA = made_up.dataset(users=USERS)
HARDNESS = np.random.default_rng(0).random(USERS)  # users differ far more than models do
WOBBLE = np.resize([0.5, -0.5], USERS)  # adds doubt to a model, and nothing to its mean
ONE_FOLD = Reading(protocol={"first": 1})
FOUR = ("IICF", "PCF", "Div-Clust", "UBCF")


def planted(values, **by_metric):
    """Results in which each model scores the given values, on every metric not named."""

    def run(model):
        terms = {m: by_metric.get(m, values)[model] + np.zeros(USERS) for m in METRICS}
        tallies = {m: Tally(t, np.ones(USERS, int), False, 0) for m, t in terms.items()}
        return Measured(tallies, np.empty((USERS, 0), int))

    return Results({model: [run(model)] for model in values}, DATA, Protocol(first=1))


def levels(names, *offsets):
    return {name: HARDNESS + offset for name, offset in zip(names, offsets, strict=True)}


@pytest.fixture
def finding(monkeypatch):
    """A study whose every experiment comes out as planted."""

    def plant(values, **by_metric):
        def compare(self, models, **changes):
            assert set(models) == set(values)
            return planted({name: values[name] for name in models}, **by_metric)

        monkeypatch.setattr(Study, "compare", compare)
        return Study(DATA, reading=ONE_FOLD)

    return plant


@pytest.mark.parametrize(
    ("low", "high", "verdict"),
    [
        (1, 2, HOLDS),
        (-2, -1, FAILS),
        (-1, 2, INCONCLUSIVE),
        (0, 0, INCONCLUSIVE),
        (np.nan, np.nan, INCONCLUSIVE),
    ],
)
def test_a_verdict_needs_the_whole_interval_on_one_side(low, high, verdict):
    estimate = Estimate((low + high) / 2, np.linspace(low, high, 100))
    assert above_zero(estimate) == pcf.side(estimate, HOLDS, FAILS, INCONCLUSIVE) == verdict


def test_one_reversed_part_sinks_a_claim_and_one_doubt_suspends_it():
    assert all_of([HOLDS, HOLDS]) == HOLDS
    assert all_of([HOLDS, INCONCLUSIVE]) == all_of([]) == INCONCLUSIVE
    assert all_of([HOLDS, INCONCLUSIVE, FAILS]) == FAILS


def test_comparisons_are_paired_and_know_which_way_is_better():
    results = planted(levels("ab", 0, 0.001))
    assert results.estimate("a", "mae").high > results.estimate("b", "mae").low
    evidence = beats(results, [("a", "b")], "mae", "precision")
    assert list(evidence["comparison"]) == ["a < b", "a > b"]
    assert list(evidence["verdict"]) == [HOLDS, FAILS]
    assert list(evidence["mean"]) == pytest.approx([-0.001, -0.001])
    assert tally(evidence) == "Of 2 comparisons, 1 holds and 1 is reversed."


def histories(chosen):
    """Item i has genre i % 5 alone."""
    rows = [(user, item, 1 + item % 4) for user, items in enumerate(chosen) for item in items]
    items = pd.DataFrame({"item": range(200), "genres": made_up.GENRES * 40})
    ratings = pd.DataFrame(rows, columns=["user", "item", "rating"])
    return Study(rd.Dataset.from_frames(ratings, items))


def test_p1_finds_specialists_among_omnivores():
    assert pcf.p1(histories([range(0, 100, 5), range(20)] * 50)).verdict == HOLDS


def test_p1_is_not_fooled_by_the_length_of_a_history():
    rng = np.random.default_rng(0)
    study = histories(rng.choice(200, size, replace=False) for size in [4, 100] * 150)
    assert np.corrcoef(study.data.user_degree, past_diversity(study.data))[0, 1] > 0.5
    assert pcf.p1(study).verdict == INCONCLUSIVE


def test_p1_fails_when_one_half_is_varied_only_if_the_other_is_not():
    assert pcf.p1(histories([[0, 5, 10, 1]] * 60)).verdict == FAILS


ALPHAS = (0, 0.1, 0.2, 0.3)


@pytest.mark.parametrize(
    ("curve", "verdict", "words"),
    [
        ((3, 2, 1, 2), HOLDS, "α = 0.2 (clear of every other value)"),
        ((3, 2, 1, 1.001 + WOBBLE), HOLDS, "α = 0.2 (0.3 cannot be told from it)"),
        ((3, 2, 1.001 + WOBBLE, 1), INCONCLUSIVE, "α = 0.3 (0.2 cannot be told from it)"),
        ((3, 1, 2, 3), FAILS, "α = 0.1 (clear"),
        ((1, 1, 1, 1), INCONCLUSIVE, "No value of α"),
        ((1.001 + WOBBLE,) * 2 + (1, 1.001 + WOBBLE), INCONCLUSIVE, "No value of α"),
    ],
)
def test_p2_wants_the_lowest_point_of_a_curve(finding, curve, verdict, words):
    claim = pcf.p2(finding(levels(map(str, ALPHAS), *curve)), ALPHAS)
    assert claim.verdict == verdict
    assert words in claim.reason


def test_errors_are_judged_unclipped_unless_the_reading_clips(finding):
    names = list(map(str, ALPHAS))
    study = finding(levels(names, 3, 2, 1, 2), mae_clipped=levels(names, 2, 1, 2, 3))
    assert pcf.p2(study, ALPHAS).verdict == HOLDS
    assert pcf.p2(study, ALPHAS).reason.endswith("once clipped, at α = 0.1.")
    assert pcf.p2(study.under(Reading(clipped=True)), ALPHAS).verdict == FAILS


AS_CLAIMED = {"UBCF": 1, "PCF": 1.1, "IICF": 2, "Div-Clust": 3, "SVD": 4}


@pytest.mark.parametrize(
    ("operations", "seconds", "verdict"),
    [
        ({}, {}, HOLDS),
        ({"PCF": 1.9}, {"PCF": 1.9}, FAILS),
        ({"SVD": 0.5}, {"SVD": 0.5}, FAILS),
        ({}, {"SVD": 0.5}, INCONCLUSIVE),
    ],
)
def test_p3_needs_counts_and_timings_to_agree(monkeypatch, operations, seconds, verdict):
    def table(changes, column):
        return lambda study: pd.DataFrame((AS_CLAIMED | changes).items(), columns=["model", column])

    monkeypatch.setattr(cost, "operation_counts", table(operations, "total"))
    monkeypatch.setattr(cost, "timings", table(seconds, "seconds"))
    assert cost.p3(Study(DATA)).verdict == verdict


@pytest.mark.parametrize(("judge", "metric"), [(pcf.p4, "mae"), (pcf.p5, "rmse")])
@pytest.mark.parametrize(
    ("errors", "verdict", "order"),
    [
        ((1, 2, 3, 4), HOLDS, "IICF < PCF < Div-Clust < UBCF"),
        ((1, 2, 4, 3), FAILS, "IICF < PCF < UBCF < Div-Clust"),
        ((1, 2, 3, 3), INCONCLUSIVE, "IICF < PCF < UBCF = Div-Clust"),
    ],
)
def test_p4_and_p5_need_all_six_pairs(finding, judge, metric, errors, verdict, order):
    claim = judge(finding(levels(FOUR, 4, 3, 2, 1), **{metric: levels(FOUR, *errors)}))
    assert (claim.verdict, len(claim.evidence)) == (verdict, 6)
    assert claim.reason.startswith(f"We find {order}, and UBCF < Div-Clust < PCF < IICF once")


@pytest.mark.parametrize(
    ("judge", "names"),
    [(pcf.p6, ("UBCF", "PCF", "shuffled")), (pcf.p11, ("PCF", "PCF + novelty", "shuffled"))],
)
@pytest.mark.parametrize(
    ("errors", "verdict", "words"),
    [
        ((2, 1, 1.6), HOLDS, "keeps 40%"),
        ((2, 1, 1.4), INCONCLUSIVE, "keeps 60%"),
        ((2, 1, 1.11), INCONCLUSIVE, "keeps 89%"),
        ((2, 1, 1.09), FAILS, "keeps 91%"),
        ((2, 1, 1.6 + 100 * WOBBLE), INCONCLUSIVE, "keeps 40%"),
        ((1, 2, 3), FAILS, "it does harm"),
        ((1, 1, 1), INCONCLUSIVE, "no gain is shown"),
    ],
)
def test_p6_and_p11_need_a_gain_that_shuffling_loses(finding, judge, names, errors, verdict, words):
    claim = judge(finding(levels(names, *errors)))
    assert claim.verdict == verdict
    assert words in claim.reason


def test_p6_has_nothing_to_test_at_alpha_0():
    assert pcf.p6(Study(DATA, alpha=0)).verdict == NOT_TESTED


@pytest.mark.parametrize(
    ("judge", "metrics", "better"),
    [
        (pcf.p7, ["intra_list_diversity"], 1),
        (pcf.p9, ["precision", "recall"], 1),
        (pcf.p10, ["personal_diversity_error"], -1),
    ],
)
@pytest.mark.parametrize(("lead", "verdict"), [(4, HOLDS), (3, INCONCLUSIVE), (2.5, FAILS)])
def test_pcf_is_best_only_if_it_beats_every_rival(finding, judge, metrics, better, lead, verdict):
    scores = levels(FOUR, *(better * np.array([1, lead, 2, 3])))
    study = finding(levels(FOUR, 0, 0, 0, 0), **dict.fromkeys(metrics, scores))
    assert judge(study).verdict == verdict


def test_p9_needs_recall_as_well_as_precision(finding):
    study = finding(levels(FOUR, 1, 4, 2, 3), recall=levels(FOUR, 1, 0, 2, 3))
    assert pcf.p9(study).verdict == FAILS


def test_reasons_write_tiny_and_undefined_scores_in_words_and_digits(finding):
    claim = pcf.p9(finding(dict(zip(FOUR, (np.nan, 0.0000123, 0.5, 0.25), strict=True))))
    assert "Div-Clust 0.500, UBCF 0.250, PCF 0.0000123, IICF undefined." in claim.reason


@pytest.mark.parametrize(
    ("of_pcf", "of_ubcf", "verdict"),
    [(100, 0, HOLDS), (-10, -100, FAILS), (10, 100, FAILS), (100, 100, INCONCLUSIVE)],
)
def test_p8_needs_a_slope_that_ubcf_lacks(finding, of_pcf, of_ubcf, verdict):
    past = np.nan_to_num(past_diversity(Study(DATA).split()[0]))
    assert pcf.p8(finding(levels(FOUR, 0, of_pcf * past, 0, of_ubcf * past))).verdict == verdict


def test_p6_holds_on_ratings_in_which_diversity_does_tell_taste():
    """Specialists and omnivores disagree about every item, and rate too few for a sure Eq. 1."""
    rng, rows = np.random.default_rng(0), []
    genres = [f"g{n}" for n in range(8)]
    items = pd.DataFrame(
        {"item": range(120), "genres": ["|".join(genres[:4]), "|".join(genres[4:])] * 60}
    )
    for user in range(600):
        omnivore = user % 2
        pool = np.arange(120) if omnivore else np.arange(user // 2 % 2, 120, 2)
        for item in rng.choice(pool, 10, replace=False):
            rows.append((user, item, rng.integers(1, 4) + (item // 2 % 2 == omnivore) * 2))
    data = rd.Dataset.from_frames(pd.DataFrame(rows, columns=["user", "item", "rating"]), items)
    reading = replace(ONE_FOLD, model={"neighbours": 15})
    assert pcf.p6(Study(data, alpha=1, reading=reading)).verdict == HOLDS


@pytest.mark.parametrize(("alpha", "scale"), [(0, (1, 5)), (1, (3, 3))])
def test_every_claim_has_a_readable_verdict_on_next_to_no_data(alpha, scale):
    study = Study(made_up.dataset(users=5, items=6, scale=scale), alpha, reading=ONE_FOLD)
    for judge in (pcf.p1, partial(pcf.p2, alphas=(0, 0.2)), *readings.CLAIMS[1:]):
        claim = judge(study)
        assert claim.verdict in (HOLDS, FAILS, INCONCLUSIVE, NOT_TESTED)
        assert "nan" not in claim.reason


def test_each_reading_changes_the_results_and_runs_on_one_fold():
    study = Study(made_up.dataset(users=150, items=60, density=0.5))
    found = [each.compare({"PCF": pcf.pcf(each, alpha=0.01)}) for each in readings.studies(study)]
    assert [results.protocol.n_runs for results in found] == [1] * len(readings.READINGS)
    assert len({results.lists("PCF").tobytes() for results in found}) == len(found)


def test_readings_leave_out_the_temporal_split_without_timestamps(monkeypatch):
    monkeypatch.setattr(readings, "CLAIMS", (pcf.p1,))
    study = Study(replace(made_up.dataset(), timestamp=None))
    table = readings.verdicts(readings.claims_by_reading(study))
    assert list(table["reading"]) == [r.name for r in readings.READINGS[:-1]]


def test_a_dissection_shows_the_very_predictions_and_lists_that_were_judged():
    study = Study(DATA, seed=3)
    results = mechanism.controls(study)
    inside = mechanism.dissect(study, pcf.pcf(study, control="shuffled"))
    assert inside.tested["error"].mean() == pytest.approx(
        results.by_fold("PCF, shuffled", "mae")[0]
    )
    lists = results.lists("PCF, shuffled")
    assert list(inside.listed["item"]) == list(lists[lists >= 0])


def test_a_dissection_of_anns_eighteen_stars(monkeypatch):
    example = rd.example()
    monkeypatch.setattr(Study, "split", lambda self: (example, example))
    first = mechanism.dissect(Study(example), rd.UBCF()).listed.iloc[0]
    assert (example.items[first["item"]], first["voters"], first["overshoots"]) == ("D", 3, True)
    assert first["weight"] == pytest.approx((1 / np.sqrt(3) - 1 / np.sqrt(2)) / 3, abs=1e-6)


def test_only_weights_of_mixed_signs_overshoot():
    signed, positive = (
        mechanism.dissect(Study(DATA), rd.UBCF(denominator=kind)).listed["overshoots"]
        for kind in ("signed", "positive")
    )
    assert signed.any()
    assert not positive.any()


def test_the_bands_of_weight_add_up_to_the_whole_gain():
    study = Study(made_up.dataset(density=0.1))
    plain, blended = (mechanism.dissect(study, model) for model in (rd.UBCF(), rd.PCF()))
    gain = plain.tested["error"].mean() - blended.tested["error"].mean()
    assert plain.tested["weight"].isna().any()
    assert mechanism.gain_by_weight(plain, blended, [0.1])["gain"].sum() == pytest.approx(gain)


def test_groups_by_trait_keep_equal_users_together_and_leave_out_the_unknown():
    trait = np.repeat([1.0, 5.0, np.nan], [120, 60, 20])
    results = planted({"a": np.nan_to_num(2 * trait, nan=99)})
    groups = mechanism.by_trait(results, "mae", trait[None])
    assert groups[["trait", "mean"]].to_numpy().tolist() == [[1, 2], [5, 10]]
