"""What the chapters on PCF's results find on MovieLens 1M, on the first fold."""

import numpy as np
import pytest

import recdiv as rd
from recdiv.metrics.diversity import personal_diversity_error
from recdiv.metrics.exposure import novelty_taste
from recdiv.study.claims import mechanism, pcf, readings
from recdiv.study.claims.verdicts import FAILS, HOLDS
from recdiv.study.settings import Reading, Study
from recdiv.study.statistics import correlation

ERROR = "personal_diversity_error"


@pytest.fixture(scope="module", autouse=True)
def empty_result_cache(tmp_path_factory):
    """One cache for the module, because its tests share experiments as the chapters do."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("RECDIV_CACHE", str(tmp_path_factory.mktemp("cache")))
        yield


@pytest.fixture(scope="module")
def study(ml_1m):
    return readings.on_one_fold(Study(ml_1m), Reading())


@pytest.fixture(scope="module")
def insides(study):
    return [mechanism.dissect(study, model) for model in (rd.UBCF(), rd.PCF())]


def test_the_papers_alpha_comes_back_only_without_clipping(study):
    alphas = (0.1, 0.2, 0.3)
    assert pcf.p2(study, alphas).verdict == HOLDS
    assert pcf.alpha_sweep(study, alphas).difference("0.2", "0.1", "mae_clipped").low > 0


def test_pcf_is_second_to_iicf_and_div_clust_breaks_the_order(study):
    verdicts = pcf.p4(study).evidence.set_index("comparison")["verdict"]
    assert verdicts.pop("Div-Clust < UBCF") == FAILS
    assert list(verdicts) == [HOLDS] * 5


def test_as_printed_no_claim_about_lists_holds(study):
    assert [judge(study).verdict for judge in (pcf.p7, pcf.p8, pcf.p9, pcf.p10)] == [FAILS] * 4


def test_as_printed_pcfs_lists_lose_to_random_ones(study):
    results = study.compare([rd.PCF(), rd.Random()])
    assert results.difference("Random", "PCF", "precision").low > 0
    assert results.difference("PCF", "Random", ERROR).low > 0


def test_blind_terms_keep_the_gain(study):
    results = mechanism.controls(study)
    gain = results.difference("UBCF", "PCF", "mae")
    assert gain.low > 0.05
    for control in ("PCF, shuffled", "PCF, constant"):
        assert (results.difference("UBCF", control, "mae") / gain).mean > 0.9
    assert pcf.p6(study).verdict == FAILS


def test_the_gain_is_earned_where_the_denominator_was_near_zero(insides):
    near_zero, rest = mechanism.gain_by_weight(*insides, [0.03]).itertuples()
    assert near_zero.share < 0.03
    assert near_zero.gain > 0 > rest.gain


def test_the_term_does_harm_once_nothing_can_cancel(study):
    results = study.compare([rd.UBCF(denominator="positive"), rd.PCF(denominator="positive")])
    assert results.difference("PCF", "UBCF", "mae").low > 0


def test_lists_are_filled_with_items_that_few_have_rated(insides):
    _, inside = insides
    assert inside.listed["voters"].median() <= 5
    assert inside.tested["voters"].median() > 400
    assert inside.listed["overshoots"].mean() > 0.4


def test_among_the_nearest_users_the_term_does_personalise_lists(study):
    nearest = readings.on_one_fold(study, readings.NEAREST_USERS)
    results, past = mechanism.controls(nearest), pcf.past_by_fold(nearest)
    assert pcf.p8(nearest).verdict == HOLDS
    for blind in ("UBCF", "PCF, shuffled", "PCF, constant"):
        assert results.difference(blind, "PCF", ERROR).low > 0
    one_size = personal_diversity_error(past, np.nanmedian(past)).value
    assert results.estimate("PCF", ERROR).low > one_size


def test_novelty_adds_nothing_that_its_shuffled_copy_lacks(study):
    assert pcf.p11(study).verdict != HOLDS
    results = mechanism.novelty_controls(study)
    gap = results.difference("PCF, novelty", "PCF, novelty shuffled", "mae_clipped")
    assert abs(gap.mean) < 0.0005


def test_among_the_nearest_users_a_taste_for_novelty_reaches_the_lists(study):
    results = mechanism.novelty_controls(readings.on_one_fold(study, readings.NEAREST_USERS))
    true, shuffled = (
        correlation(novelty_taste(study.split()[0]), np.log1p(results.per_user(m, "popularity")), 0)
        for m in ("PCF, novelty", "PCF, novelty shuffled")
    )
    assert (true - shuffled).high < -0.2
