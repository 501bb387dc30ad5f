from itertools import combinations

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from pandas.testing import assert_frame_equal

import literal
import made_up
import recdiv as rd


def cases(model, data, n):
    """Each user's history, pool with its relevance, and list."""
    pools = model.base.fit(data).recommend(max(model.pool, 2 * n))
    lists, ratings = model.fit(data).recommend(n), literal.ratings_of(data)
    for user, pool in pools.groupby("user"):
        scores = pool["score"].to_numpy()
        stretched = (scores - scores.min()) / (np.ptp(scores) or 1)
        relevance = dict(zip(data.item_positions(pool["item"]), stretched, strict=True))
        listed = data.item_positions(lists.loc[lists["user"] == user, "item"]).tolist()
        yield list(ratings[data.user_positions([user])[0]]), relevance, listed


def matched_objective(model, data, history, relevance):
    goal = literal.eq5(history, data.genres)

    def objective(items):
        error = abs(literal.eq5(items, data.genres) - goal) / model.typical
        return (1 - model.strength) * np.mean(
            [relevance[i] for i in items]
        ) - model.strength * error

    return objective


@given(st.integers(0, 10**6), st.sampled_from([0.2, 0.7, 1]))
def test_no_single_swap_improves_a_matched_list(seed, strength):
    data, model = made_up.dataset(seed, users=6), rd.DiversityMatched(rd.Random(), strength, pool=7)
    for history, relevance, listed in cases(model, data, 3):
        objective = matched_objective(model, data, history, relevance)
        one_swap = [c for c in combinations(relevance, 3) if len(set(c) - set(listed)) <= 1]
        assert objective(listed) == pytest.approx(max(map(objective, one_swap)), abs=1e-5)
        assert listed == sorted(listed, key=relevance.get, reverse=True)


def test_matched_lists_are_mostly_the_brute_force_optimum():
    data, model = made_up.dataset(users=40), rd.DiversityMatched(rd.Random(), 0.7, pool=8)
    shortfalls = []
    for history, relevance, listed in cases(model, data, 4):
        objective = matched_objective(model, data, history, relevance)
        shortfalls.append(max(map(objective, combinations(relevance, 4))) - objective(listed))
    assert np.mean(np.array(shortfalls) < 1e-6) > 0.75
    assert np.mean(shortfalls) < 0.005


def test_a_narrow_user_gets_a_narrow_list_and_a_broad_one_a_broad_list():
    genres = {f"{genre}{n}": genre for genre in "AB" for n in range(5)}
    rows = [("narrow", "A0", 5), ("narrow", "A1", 5), ("broad", "A0", 5), ("broad", "B0", 5)]
    lists = rd.DiversityMatched(rd.Random(), 1).fit(made_up.from_rows(rows, genres)).recommend(2)
    kinds = lists["item"].map(genres).groupby(lists["user"]).nunique()
    assert kinds.to_dict() == {"broad": 2, "narrow": 1}


def test_the_common_target_is_the_mean_of_everyones():
    data = made_up.dataset()
    own = [literal.eq5(history, data.genres) for history in literal.ratings_of(data).values()]
    np.testing.assert_allclose(rd.DiversityMatched(target="common").fit(data).goal, np.mean(own))


def test_mmr_takes_the_best_marginal_item_at_each_place():
    data = made_up.dataset()
    for _, relevance, listed in cases(rd.MMR(rd.Random(), 0.6, pool=10), data, 4):
        for place, chosen in enumerate(listed):
            before = listed[:place]
            value = {
                i: 0.4 * r
                - 0.6
                * max((literal.eq3(data.genres[i], data.genres[j]) for j in before), default=0)
                for i, r in relevance.items()
                if i not in before
            }
            assert value[chosen] == pytest.approx(max(value.values()), abs=1e-6)


def test_calibrated_takes_the_best_item_for_stecks_objective_at_each_place():
    data = made_up.dataset()
    for history, relevance, listed in cases(rd.Calibrated(rd.Random(), 0.8, pool=10), data, 4):
        for place, chosen in enumerate(listed):
            before = listed[:place]
            value = {
                i: 0.2 * r - 0.8 * literal.miscalibration(history, [*before, i], data.genres)
                for i, r in relevance.items()
                if i not in before
            }
            assert value[chosen] == pytest.approx(max(value.values()), abs=1e-5)


@pytest.mark.parametrize("reranker", [rd.DiversityMatched, rd.MMR, rd.Calibrated])
def test_strength_zero_keeps_the_base_models_lists(reranker):
    data = made_up.dataset()
    assert_frame_equal(
        reranker(rd.EASE(), 0).fit(data).recommend(5), rd.EASE().fit(data).recommend(5)
    )


def test_the_callers_base_model_is_left_as_it_was():
    first, base = made_up.dataset(1), rd.EASE()
    rd.MMR(base.fit(first)).fit(made_up.dataset(2))
    assert base.data is first
