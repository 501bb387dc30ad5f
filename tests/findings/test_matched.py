"""What the chapter on matched lists finds on MovieLens 1M, with default settings."""

import pytest

from recdiv.study.claims import matched
from recdiv.study.claims.matched import CONTROL, HELD_OUT
from recdiv.study.settings import Study


@pytest.fixture(scope="module")
def results(ml_1m, tmp_path_factory):
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("RECDIV_CACHE", str(tmp_path_factory.mktemp("cache")))
        return matched.main_results(Study(ml_1m))


def test_matching_removes_the_error_and_keeps_the_precision(results):
    protocol, ratios = results.protocol, matched.headline(results)
    assert (protocol.n_runs, protocol.length, protocol.candidates) == (5, 20, "unseen")
    assert ratios["error / EASE"].mean <= 1 / 25
    assert ratios["error / PCF"].mean <= 1 / 100
    assert ratios["precision / EASE"].mean >= 0.98
    assert results.estimate("Matched", "precision").mean >= 0.235


def test_the_gain_on_held_out_items_is_real_but_modest(results):
    assert matched.held_out_verdict(results) == "holds"
    ratios = matched.headline(results)
    for ratio in (ratios["held-out error / EASE"], ratios["held-out error / control"]):
        assert 0.5 < ratio.low < ratio.high < 1


def test_the_personal_target_beats_the_common_one_at_every_level_of_activity(results):
    groups = matched.activity_groups(results.data)
    assert len(groups) == 4
    assert (sum(groups.values()) == 1).all()
    for users in groups.values():
        own, common = (results.estimate(model, HELD_OUT, users) for model in ("Matched", CONTROL))
        assert (common - own).low > 0


def test_ease_and_most_popular_agree_with_dacrema_et_al(ml_1m):
    results = matched.outside_check(Study(ml_1m))
    for model, published in matched.PUBLISHED.items():
        assert results.estimate(model, "precision").mean == pytest.approx(published, abs=0.01)
