"""Each built-in re-ranker against its objective, written out in full."""

import tracemalloc
from itertools import combinations
from math import hypot, log, prod
from statistics import fmean

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from pandas.testing import assert_frame_equal

import literal
import made_up
import recdiv as rd

RERANKERS = [rd.DiversityMatched, rd.MMR, rd.Calibrated, rd.XQuAD, rd.DPP]
DATA = made_up.dataset()
GENRES, HISTORIES = DATA.genres, literal.ratings_of(DATA)


def cases(model, data, n):
    """Each user, their pool with its relevance, and their list."""
    pools = model.base.fit(data).recommend(max(model.pool, 2 * n))
    lists = model.fit(data).recommend(n)
    for user, pool in pools.groupby("user"):
        scores = pool["score"].to_numpy()
        stretched = (scores - scores.min()) / (np.ptp(scores) or 1)
        relevance = dict(zip(data.item_positions(pool["item"]), stretched, strict=True))
        listed = data.item_positions(lists.loc[lists["user"] == user, "item"]).tolist()
        yield data.user_positions([user])[0], relevance, listed


def matched_objective(model, data, user, relevance, n):
    kind, histories = model.item_similarity, literal.ratings_of(data).values()
    own = [literal.eq5(history, data.genres, kind) for history in histories]
    goal, doubt = {"own": own[user], "common": fmean(own)}.get(model.target, model.target), 0
    if model.target == "forecast":
        goal, doubt = model.forecast.diversity[user] * (n - 1) / n, model.forecast.error
    if model.target == "crowd":
        goal = model.forecast.crowd * (n - 1) / n

    def objective(items):
        miss = hypot(literal.eq5(items, data.genres, kind) - goal, doubt) / fmean(own)
        return (1 - model.strength) * fmean(map(relevance.get, items)) - model.strength * miss

    return objective


@pytest.mark.parametrize("kind", ["matching", "jaccard"])
@pytest.mark.parametrize("target", ["forecast", "own", "crowd", "common", 0.1])
@settings(max_examples=8)
@given(st.integers(0, 10**6), st.sampled_from([0.2, 0.7, 1]))
def test_no_single_swap_improves_a_matched_list(kind, target, seed, strength):
    data = made_up.dataset(seed, users=6)
    model = rd.DiversityMatched(rd.Random(), strength, pool=7, target=target, item_similarity=kind)
    for user, relevance, listed in cases(model, data, 3):
        objective = matched_objective(model, data, user, relevance, 3)
        one_swap = [c for c in combinations(relevance, 3) if len(set(c) - set(listed)) <= 1]
        assert objective(listed) == pytest.approx(max(map(objective, one_swap)), abs=1e-5)
        assert listed == sorted(listed, key=relevance.get, reverse=True)


def test_no_single_swap_improves_a_matched_list_when_few_items_are_left():
    data = made_up.dataset(users=150, items=16, density=0.3)
    model = rd.DiversityMatched(rd.Random(), 0.4, target="own")
    similarity = np.array([[literal.eq3(a, b) for a in data.genres] for b in data.genres])
    own = [
        1 - similarity[np.ix_(h, h)].mean() for h in map(list, literal.ratings_of(data).values())
    ]
    for user, relevance, listed in cases(model, data, 8):
        others = set(relevance) - set(listed)
        lists = [listed] + [[*listed[:i], j, *listed[i + 1 :]] for j in others for i in range(8)]
        miss = np.array([abs(1 - similarity[np.ix_(x, x)].mean() - own[user]) for x in lists])
        gain = np.array([fmean(map(relevance.get, items)) for items in lists])
        value = 0.6 * gain - 0.4 * miss / fmean(own)
        assert value[0] == pytest.approx(value.max(), abs=1e-6)


def test_matched_lists_are_mostly_the_brute_force_optimum():
    model, shortfalls = rd.DiversityMatched(rd.Random(), 0.7, pool=8, target="own"), []
    for user, relevance, listed in cases(model, DATA, 4):
        objective = matched_objective(model, DATA, user, relevance, 4)
        shortfalls.append(max(map(objective, combinations(relevance, 4))) - objective(listed))
    assert np.mean(np.array(shortfalls) < 1e-6) > 0.75
    assert np.mean(shortfalls) < 0.005


def test_a_narrow_user_gets_a_narrow_list_and_a_broad_one_a_broad_list():
    genres = {f"{genre}{n}": genre for genre in "AB" for n in range(5)}
    rows = [("narrow", "A0", 5), ("narrow", "A1", 4), ("broad", "A0", 5), ("broad", "B0", 5)]
    model = rd.DiversityMatched(rd.Random(), 1, target="own")
    lists = model.fit(made_up.from_rows(rows, genres)).recommend(2)
    kinds = lists["item"].map(genres).groupby(lists["user"]).nunique()
    assert kinds.to_dict() == {"broad": 2, "narrow": 1}


def mmr(user, relevance, before, item):
    return -max((literal.eq3(GENRES[item], GENRES[j]) for j in before), default=0)


def calibration(user, relevance, before, item):
    return -literal.miscalibration(HISTORIES[user], [*before, item], GENRES)


def log_determinant(user, relevance, before, item):
    items = [*before, item]
    kernel = [[literal.eq3(GENRES[i], GENRES[j]) + 0.01 * (i == j) for j in items] for i in items]
    return log(np.linalg.det(kernel))


def xquad(user, relevance, before, item):
    def serves(i, genre):
        return relevance[i] * GENRES[i][genre]

    return sum(
        interest * serves(item, genre) * prod(1 - serves(j, genre) for j in before)
        for genre, interest in enumerate(literal.genre_mix(HISTORIES[user], GENRES))
    )


def propensity(user):
    mixes = [literal.genre_mix(history, GENRES) for history in HISTORIES.values()]
    entropy = [-sum(p * log(p) for p in mix if p) for mix in mixes]
    return fmean(other <= entropy[user] + 1e-9 for other in entropy)


@pytest.mark.parametrize(
    ("kind", "strength", "more", "reward"),
    [
        (rd.MMR, 0.6, {}, mmr),
        (rd.Calibrated, 0.8, {}, calibration),
        (rd.DPP, 0.2, {}, log_determinant),
        (rd.XQuAD, 0.8, {}, xquad),
        (rd.XQuAD, 0.9, {"adaptive": True}, xquad),
    ],
)
def test_a_greedy_reranker_takes_the_best_item_at_each_place(kind, strength, more, reward):
    model, moved = kind(rd.Random(), strength, pool=15, resort=False, **more), 0
    for user, relevance, listed in cases(model, DATA, 7):
        weight = strength * (propensity(user) if more else 1)
        for place, chosen in enumerate(listed):
            value = {
                i: (1 - weight) * r + weight * reward(user, relevance, listed[:place], i)
                for i, r in relevance.items()
                if i not in listed[:place]
            }
            assert value[chosen] == pytest.approx(max(value.values()), abs=1e-4)
        moved += listed != list(relevance)[:7]
    assert moved > DATA.n_users / 2


@pytest.mark.parametrize("kind", RERANKERS)
def test_by_default_the_chosen_items_keep_the_base_models_order(kind):
    chosen, resorted = (
        kind(rd.EASE(), 0.8, resort=r).fit(DATA).recommend(5) for r in (False, True)
    )
    expected = chosen.sort_values(["user", "score"], ascending=[True, False])
    assert resorted["item"].tolist() == expected["item"].tolist() != chosen["item"].tolist()


@pytest.mark.parametrize("kind", RERANKERS)
@pytest.mark.parametrize("base", [rd.EASE(), rd.PCF(), rd.Triangle(), rd.MMR(rd.EASE(), 0.9)])
def test_strength_zero_keeps_the_base_models_lists(kind, base):
    expected = base.fit(DATA).recommend(5)
    assert_frame_equal(kind(base, 0, resort=False).fit(DATA).recommend(5), expected)


def test_the_callers_base_model_is_left_as_it_was():
    first, base = made_up.dataset(1), rd.EASE()
    rd.MMR(base.fit(first)).fit(made_up.dataset(2))
    assert base.data is first


@pytest.mark.parametrize("kind", RERANKERS)
def test_memory_does_not_grow_with_the_square_of_a_lists_length(kind, monkeypatch):
    monkeypatch.setenv("RECDIV_THREADS", "1")
    data = made_up.dataset(users=40, items=1100, density=0.01)
    model = kind(rd.Random(), 0.01).fit(data)
    model.recommend(2)  # compiling takes memory too
    tracemalloc.start()
    try:
        assert len(model.recommend(500)) == 500 * data.n_users
        peak = tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()
    assert peak < 40e6  # a table of users x places x pool would be twice that
