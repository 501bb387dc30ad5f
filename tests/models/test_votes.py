"""Lists by section 4.2.2 of the PCF paper, and their item-based twin."""

from collections import Counter
from dataclasses import replace

import numpy as np
import pytest
from pandas.testing import assert_frame_equal
from pytest import approx

import literal
import made_up
import recdiv as rd

DATA = made_up.dataset(1, users=60, items=50, density=0.4)
RATINGS = literal.ratings_of(DATA)
PAST = [literal.eq5(own, DATA.genres) for own in RATINGS.values()]


def similarities(model, u):
    def to(h):
        sim = literal.rating_similarity(RATINGS[u], RATINGS[h], model.by_ratings, model.min_common)
        if isinstance(model, rd.DivClust):
            return sim * (model.segment[u] == model.segment[h])
        return literal.eq8(getattr(model, "alpha", 0), literal.eq7(PAST[u], PAST[h]), sim)

    return {h: to(h) for h in RATINGS if h != u}


def check_list(model, user, votes):
    unseen = {i: vote for i, vote in enumerate(votes) if i not in RATINGS[user]}
    listed = model.recommend(10, [DATA.users[user]])
    best = approx(sorted(unseen.values(), reverse=True)[:10], abs=1e-4)
    assert [unseen[i] for i in DATA.item_positions(listed["item"])] == best
    assert listed["score"].tolist() == best


@pytest.mark.parametrize(
    "model",
    [
        rd.UBCF(),
        rd.UBCF(neighbours=5),
        rd.UBCF(neighbours=1000),
        rd.UBCF(min_common=9),
        rd.UBCF(by_ratings="weighted"),
        rd.PCF(),
        rd.PCF(0.8, by_ratings="weighted", min_common=9),
        rd.PCF(0.5, by_ratings="cosine", min_common=9),
        rd.DivClust(neighbours=10),
        rd.DivClust(3, on="genres"),
    ],
)
def test_a_list_holds_the_items_with_most_weighted_votes_of_the_nearest_users(model):
    model, compared = model.fit(DATA), 0
    for u in range(0, DATA.n_users, 5):
        sim = similarities(model, u)
        if nearest := literal.nearest(sim, model.neighbours or 40):
            check_list(model, u, [literal.votes(RATINGS, nearest, sim, i) for i in range(50)])
            compared += 1
    assert compared >= 10


@pytest.mark.parametrize("neighbours", [None, 3])
def test_iicf_sums_the_users_votes_among_an_items_own_nearest(neighbours):
    data = made_up.dataset(users=25, items=130)
    ratings = literal.ratings_of(data)
    found, compared = rd.IICF(neighbours).fit(data).list_scores(np.arange(data.n_users)), 0
    for item, cosines in enumerate(literal.adjusted_cosines(ratings, data.n_items)):
        positive = {j: cosine for j, cosine in enumerate(cosines) if j != item and cosine > 0}
        if nearest := literal.nearest(positive, neighbours or 40):
            votes = [sum(cosines[j] * own.get(j, 0) for j in nearest) for own in ratings.values()]
            assert found[:, item] == approx(votes, abs=1e-4)
            compared += len(positive) > 40
    assert compared > 100


@pytest.mark.parametrize("by_ratings", ["pearson", "weighted", "cosine"])
@pytest.mark.parametrize("min_common", [0, 50])
def test_each_similarity_on_either_side_of_fifty_common_items(by_ratings, min_common):
    data = made_up.dataset(users=12, items=100, density=0.7)
    ratings = literal.ratings_of(data).values()
    assert {49, 50, 51} <= {len(a.keys() & b.keys()) for a in ratings for b in ratings}
    expected = [
        [literal.rating_similarity(a, b, by_ratings, min_common) for a in ratings] for b in ratings
    ]
    model = rd.UBCF(by_ratings=by_ratings, min_common=min_common).fit(data)
    np.testing.assert_allclose(model.similarity(np.arange(12)), expected, atol=1e-5)


def test_the_seed_and_not_rounding_chooses_among_equally_near_users():
    # Each of them shares one item with the first, and so correlates with them at exactly 1.
    rows = [(0, "a", 4.7), (0, "b", 1.1)]
    rows += [row for u in range(1, 9) for row in [(u, "a", 3 + u / 7), (u, f"x{u}", 1)]]
    data = made_up.from_rows(rows)
    first = Counter(
        rd.UBCF(neighbours=1, seed=seed).fit(data).recommend(1, [0])["item"][0]
        for seed in range(60)
    )
    assert len(first) == 8


def test_div_clust_on_genres_parts_users_whom_diversity_cannot():
    genres = {f"{genre}{n}": genre for genre in "AB" for n in range(3)}
    rows = [(user, f"{'AB'[user % 2]}{n}", 1 + n) for user in range(10) for n in range(3)]
    rows += [(10, "A0", 1), (10, "A1", 2), (10, "B0", 3)]
    data = made_up.from_rows(rows, genres)
    assert len(set(rd.DivClust().fit(data).segment[:10])) == 1
    segment = rd.DivClust(on="genres").fit(data).segment
    assert (segment == segment[0]).tolist() == [True, False] * 5 + [True]


@pytest.mark.parametrize("kind", [rd.UBCF, rd.PCF, rd.DivClust, rd.IICF])
def test_the_list_rule_changes_lists_and_no_prediction(kind):
    votes, predicted = (kind(lists=rule).fit(DATA) for rule in ("votes", "predicted"))
    users = np.arange(DATA.n_users)
    np.testing.assert_array_equal(votes.score(users), predicted.score(users))
    best = np.where(DATA.seen.toarray(), -np.inf, predicted.score(users)).max(axis=1)
    assert predicted.recommend(1)["score"].tolist() == best.tolist()
    assert (votes.recommend(1)["item"] != predicted.recommend(1)["item"]).mean() > 0.5


@pytest.mark.parametrize("kind", [rd.PCF, rd.IICF])
def test_a_scale_from_zero_votes_as_one_from_one(kind):
    lowered = replace(DATA, rating=DATA.rating - 1, scale=(0, 4))
    assert_frame_equal(kind().fit(lowered).recommend(5), kind().fit(DATA).recommend(5))
