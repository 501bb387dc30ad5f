from statistics import fmean

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import literal
import made_up
import recdiv as rd
from recdiv.metrics.diversity import past_diversity
from recdiv.models.neighbours import nearness_rank

READINGS = [
    {},
    {"means": "common"},
    {"denominator": "absolute"},
    {"denominator": "positive"},
    {"neighbours": 3},
    {"neighbours": 1, "denominator": "absolute"},
    {"neighbours": 4, "nearest": "users"},
    {"item_similarity": "jaccard"},
]


def everyone(model):
    return np.arange(model.data.n_users)


def test_ann_and_film_d_by_hand():
    # Ann's deviations on A, B, C are 1, -1, 0; Bob's 1, -1, 2; Cat's on A, B are -2, 0.
    with_bob, with_cat = 2 / (2**0.5 * 6**0.5), -2 / (2**0.5 * 2)
    model = rd.UBCF().fit(rd.example())
    assert model.similarity(np.array([0]))[1:3, 0] == pytest.approx([with_bob, with_cat], rel=1e-6)
    # Bob, Cat and Eve deviate on D by -2, 1 and 0, and Eve shares nothing with Ann.
    expected = 4 + (-2 * with_bob + with_cat) / (with_bob + with_cat)
    assert model.predict(["Ann"], ["D"], clip=False) == pytest.approx([expected], rel=1e-5)
    assert expected > 18
    assert model.predict(["Ann"], ["D"]) == [5]


@pytest.mark.parametrize("reading", READINGS, ids=str)
@pytest.mark.parametrize("alpha", [0, 0.2, 1])
def test_pcf_equals_the_literal_equations(reading, alpha):
    data = made_up.dataset(3, users=24, items=14, density=0.55)
    model = rd.PCF(alpha, **reading).fit(data)
    ratings = literal.ratings_of(data)
    past = [literal.eq5(own, data.genres, model.item_similarity) for own in ratings.values()]
    similarity, scores = model.similarity(everyone(model)), model.score(everyone(model))
    tie_rank, compared = np.argsort(model.user_tie_order), 0
    for u, own in ratings.items():
        sim = [
            literal.eq8(alpha, literal.eq7(past[u], past[h]), literal.eq1(own, theirs, model.means))
            for h, theirs in ratings.items()
        ]
        assert similarity[:, u] == pytest.approx(sim, abs=1e-5)
        if model.denominator == "positive":
            sim = [max(s, 0) for s in sim]
        # Near ties are ordered by the model's own single-precision values.
        others = sorted(set(ratings) - {u}, key=lambda h: (-similarity[h, u], tie_rank[h]))
        if model.nearest == "users":
            others = others[: model.neighbours]
        for item in range(data.n_items):
            voters = [h for h in others if item in ratings[h]][: model.neighbours]
            top, bottom = literal.eq2_sums(
                ratings, voters, item, sim, model.denominator == "absolute"
            )
            if not 1e-9 < abs(bottom) < 0.01:
                expected = fmean(own.values()) + (top / bottom if abs(bottom) > 1e-9 else 0)
                assert scores[u, item] == pytest.approx(expected, rel=1e-3, abs=1e-3)
                compared += 1
    assert compared > 0.95 * scores.size


@given(st.integers(0, 10**6))
def test_pcf_at_alpha_zero_is_ubcf(seed):
    data = made_up.dataset(seed)
    pcf, ubcf = rd.PCF(0).fit(data), rd.UBCF().fit(data)
    np.testing.assert_array_equal(pcf.score(everyone(pcf)), ubcf.score(everyone(pcf)))


@given(st.integers(0, 10**6), st.sampled_from(["overall", "common"]))
def test_pearson_is_symmetric_and_within_one(seed, means):
    model = rd.UBCF(means=means).fit(made_up.dataset(seed))
    similarity = model.similarity(everyone(model))
    np.testing.assert_allclose(similarity, similarity.T, atol=1e-5)
    assert np.abs(similarity).max() <= 1 + 1e-5


def test_similarities_that_cancel_give_the_users_mean():
    # Two voters each share one item with u, and so correlate at exactly 1 and -1.
    rows = [("u", "a", 4.3), ("u", "b", 1.1), ("u", "c", 2.2), ("v", "a", 4.7), ("v", "x", 1.3)]
    data = made_up.from_rows([*rows, ("w", "b", 3.9), ("w", "x", 0.7)])
    assert rd.UBCF().fit(data).predict(["u"], ["x"], clip=False) == pytest.approx([7.6 / 3])


@pytest.mark.parametrize("means", ["overall", "common"])
@pytest.mark.parametrize("step", [1, 0.5, 0.1])
def test_rounding_never_passes_for_a_denominator_on_sparse_data(means, step):
    ratings, items = made_up.frames(users=150, items=60, density=0.09, scale=(0, 10))
    data = rd.Dataset.from_frames(ratings.assign(rating=ratings["rating"] * step), items)
    scores, ratings = rd.UBCF(means=means).fit(data).score(np.arange(50)), literal.ratings_of(data)
    cancelled = 0
    for u in range(50):
        sim = [literal.eq1(ratings[u], theirs, means) for theirs in ratings.values()]
        for item in range(data.n_items):
            weights = [sim[h] for h in data.user[data.item == item] if h != u]
            if any(weights) and abs(sum(weights)) < 1e-9:
                assert scores[u, item] == pytest.approx(data.user_mean[u])
                cancelled += 1
    assert cancelled > 20


def test_all_equal_ratings_correlate_with_nobody():
    rows = [("flat", item, 0.1) for item in "abc"] + [("v", "a", 5), ("v", "b", 1), ("v", "c", 1)]
    model = rd.UBCF().fit(made_up.from_rows([*rows, ("v", "d", 5)]))
    assert model.similarity(np.array([0]))[1, 0] == 0


def test_controls_keep_the_size_of_eq_7_and_lose_its_meaning():
    data = made_up.dataset()
    real, shuffled, constant = (
        rd.PCF(1, control=control).fit(data).similarity(np.arange(data.n_users))
        for control in (None, "shuffled", "constant")
    )
    np.testing.assert_array_equal(np.sort(shuffled, axis=None), np.sort(real, axis=None))
    assert (shuffled != real).mean() > 0.8
    np.testing.assert_allclose(constant, real.mean(), rtol=1e-6)


def test_novelty_is_a_third_similarity_on_mean_surprise():
    data = made_up.dataset()
    taste = np.array(
        [
            fmean(np.log(data.n_users / data.item_degree[i]) / np.log(data.n_users) for i in own)
            for own in literal.ratings_of(data).values()
        ]
    )
    plain, third = (rd.PCF(novelty=w).fit(data).similarity(np.arange(5)) for w in (0, 0.3))
    np.testing.assert_allclose(
        third, 0.7 * plain + 0.3 * (1 - abs(taste[:, None] - taste[:5])), atol=1e-6
    )


def test_div_clust_is_ubcf_run_apart_in_each_segment():
    data = made_up.dataset(users=60, density=0.5)
    model = rd.DivClust(3, denominator="absolute").fit(data)
    diversity = past_diversity(data)
    centres = np.array([diversity[model.segment == s].mean() for s in range(3)])
    np.testing.assert_array_equal(model.segment, abs(diversity[:, None] - centres).argmin(axis=1))
    for segment in range(3):
        members = np.flatnonzero(model.segment == segment)
        alone = rd.UBCF(denominator="absolute").fit(data.subset(np.isin(data.user, members)))
        np.testing.assert_allclose(model.score(members), alone.score(members), atol=1e-5)


@given(st.lists(st.sampled_from([-3e38, -2.5, -1e-30, -0.0, 0.0, 1e-30, 0.5, 3.0]), min_size=1))
def test_nearness_rank_is_that_of_a_stable_descending_sort(values):
    ties = np.random.default_rng(0).permutation(len(values)).astype(np.uint32)
    rank = nearness_rank(np.array([values], np.float32).T.copy(), ties)
    assert np.argsort(rank[:, 0]).tolist() == sorted(ties, key=lambda i: -values[i])


@pytest.mark.parametrize("users", [127, 128, 40_000])
def test_nearest_voters_for_any_number_of_users(users):
    data = made_up.dataset(users=users, items=8, density=0.7)
    model, block = rd.PCF(neighbours=5).fit(data), np.arange(70)
    similarity, tie_rank = model.similarity(block)[:, 69], np.argsort(model.user_tie_order)
    voters = data.user[(data.item == 0) & (data.user != 69)]
    nearest = voters[np.lexsort((tie_rank[voters], -similarity[voters]))[:5]]
    assert model.sums(block)[1][0, 69] == pytest.approx(similarity[nearest].sum())


@pytest.mark.parametrize(
    "setting",
    [{"alpha": 1.1}, {"alpha": "0.2"}, {"alpha": np.nan}, {"means": "all"}, {"neighbours": 0}],
)
def test_a_bad_setting_is_named(setting):
    with pytest.raises(rd.RecdivError, match=next(iter(setting))):
        rd.PCF(**setting)
