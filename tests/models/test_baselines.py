from math import sqrt

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import literal
import made_up
import recdiv as rd
from recdiv.models.ranking import top_items

DATA = made_up.dataset(2, users=20, items=15, density=0.5)
ITEMS_OF = {user: set(own) for user, own in literal.ratings_of(DATA).items()}
USERS_OF = {x: {u for u in ITEMS_OF if x in ITEMS_OF[u]} for x in range(DATA.n_items)}


def scores_of(model, data=DATA):
    return model.fit(data).score(np.arange(data.n_users))


def ra(x, y):
    return sum(1 / len(ITEMS_OF[u]) for u in USERS_OF[x] & USERS_OF[y])


def cosine(first, second):
    return len(first & second) / sqrt(len(first) * len(second))


def k(item):
    return len(USERS_OF[item])


@pytest.mark.parametrize(
    ("model", "weight"),
    [
        (rd.MassDiffusion(), lambda x, y: ra(x, y) / k(y)),
        (rd.HeatConduction(), lambda x, y: ra(x, y) / k(x)),
        (rd.CosRA(), lambda x, y: ra(x, y) / sqrt(k(x) * k(y))),
        (rd.Hybrid(0.3), lambda x, y: ra(x, y) / (k(x) ** 0.7 * k(y) ** 0.3)),
        (rd.ICF(), lambda x, y: cosine(USERS_OF[x], USERS_OF[y])),
    ],
)
def test_item_weights_are_the_literal_ones(model, weight):
    expected = [[sum(weight(x, y) for y in own) for x in USERS_OF] for own in ITEMS_OF.values()]
    np.testing.assert_allclose(scores_of(model), expected, rtol=1e-5)


def test_ucf_is_the_cosine_weighted_share_of_other_users():
    for user, row in enumerate(scores_of(rd.UCF())):
        sim = {v: cosine(ITEMS_OF[user], ITEMS_OF[v]) for v in ITEMS_OF if v != user}
        expected = [sum(sim.get(v, 0) for v in USERS_OF[x]) / sum(sim.values()) for x in USERS_OF]
        np.testing.assert_allclose(row, expected, rtol=1e-5)


def test_global_ranking_is_the_degree():
    assert scores_of(rd.GlobalRanking())[3].tolist() == [k(x) for x in USERS_OF]


@given(st.integers(0, 10**6))
def test_mass_is_conserved_and_heat_stays_below_one(seed):
    data = made_up.dataset(seed)
    np.testing.assert_allclose(
        scores_of(rd.MassDiffusion(), data).sum(1), data.user_degree, rtol=1e-5
    )
    assert scores_of(rd.HeatConduction(), data).max() <= 1 + 1e-6


def test_random_differs_by_user_and_by_seed():
    first, second = scores_of(rd.Random()), scores_of(rd.Random(seed=1))
    assert len(np.unique([first, second])) == 2 * first.size


@pytest.mark.parametrize("centred", [True, False])
def test_iicf_is_sarwars_adjusted_cosine_over_the_nearest_rated_items(centred):
    model = rd.IICF(3, centred).fit(DATA)
    ratings, scores, compared = literal.ratings_of(DATA), scores_of(model), 0

    def adjusted_cosine(i, j):
        x, y = (
            np.array([ratings[u][item] - DATA.user_mean[u] for u in USERS_OF[i] & USERS_OF[j]])
            for item in (i, j)
        )
        return x @ y / sqrt((x @ x) * (y @ y)) if x @ x and y @ y else 0

    for (user, item), score in np.ndenumerate(scores):
        sims = sorted(
            ((adjusted_cosine(item, j), j) for j in ratings[user] if j != item), reverse=True
        )
        if len(sims) > 3 and sims[2][0] - sims[3][0] < 1e-6:
            continue
        nearest = [(sim, j) for sim, j in sims[:3] if sim > 1e-6]
        mean = DATA.item_mean * centred
        total = sum(sim for sim, _ in nearest)
        voted = sum(sim * (ratings[user][j] - mean[j]) for sim, j in nearest)
        fallback = mean[item] if centred else DATA.user_mean[user]
        assert score == pytest.approx(mean[item] + voted / total if total else fallback, abs=1e-4)
        compared += 1
    assert compared > 0.8 * scores.size


@pytest.mark.parametrize("stretch", [1, 20])
def test_svd_recovers_planted_tastes_on_any_scale(stretch):
    rng = np.random.default_rng(0)
    truth = stretch * (3 + rng.choice([-1, 1], (150, 2)) @ rng.choice([-0.8, 0.8], (2, 80)))
    data = made_up.from_rows([(*cell, value) for cell, value in np.ndenumerate(truth)])
    table = rd.evaluate([rd.SVD()], data, first=1).set_index("metric")
    assert table.loc["rmse", "mean"] < 0.2 * truth.std()


@given(st.lists(st.sampled_from([-np.inf, 0.0, 1.0, 2.0]), min_size=1), st.integers(1, 12))
def test_top_items_is_a_stable_sort_of_the_candidates(scores, n):
    ties = np.random.default_rng(0).permutation(len(scores)).astype(np.uint32)
    expected = sorted((i for i in ties if scores[i] > -np.inf), key=lambda i: -scores[i])
    assert top_items(np.array([scores]), n, ties)[0].tolist() == (expected + [-1] * n)[:n]


@pytest.mark.parametrize("width", [31, 33, 255, 256, 257, 1000, 5000])
@pytest.mark.parametrize("n", [1, 20, 100, 300])
def test_top_items_is_a_stable_sort_of_wide_rows_with_many_ties(width, n):
    rng = np.random.default_rng(width)
    scores = np.array([rng.integers(levels, size=width) for levels in (1, 2, 5, 50, 10**6)] * 3)
    scores = scores.astype(np.float32) - 1
    scores[5:10][rng.random((5, width)) < 0.97] = -np.inf
    scores[10:, ::256] += 10**6  # the best all fall at one stride
    ties = rng.permutation(width).astype(np.uint32)
    for row, found in zip(scores, top_items(scores, n, ties), strict=True):
        expected = [i for i in ties[np.argsort(-row[ties], kind="stable")] if row[i] > -np.inf]
        assert found.tolist() == (expected + [-1] * n)[:n]


def test_ties_follow_the_seed_and_not_the_ids():
    data = made_up.from_rows([("u", 0, 5)], dict.fromkeys(range(50), "Drama"), scale=(1, 5))
    first, second = (
        rd.GlobalRanking(seed=s).fit(data).recommend(10)["item"].tolist() for s in (0, 1)
    )
    assert first != second
    assert first not in (sorted(first), sorted(first, reverse=True))


@pytest.mark.parametrize(
    ("scores", "message"), [(np.zeros(3), "shape"), (np.full((20, 15), np.nan), "NaN")]
)
def test_a_faulty_score_method_is_named(scores, message):
    class Faulty(rd.Model):
        def score(self, users):
            return scores

    with pytest.raises(rd.RecdivError, match=f"Faulty.score returned {message}"):
        Faulty().fit(DATA).recommend()
