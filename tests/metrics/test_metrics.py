from dataclasses import replace
from itertools import combinations, permutations, product
from math import log2, sqrt
from statistics import fmean

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from pytest import approx

import literal
import made_up
import recdiv as rd
from recdiv.metrics import accuracy, diversity, exposure

DATA = made_up.dataset(4, users=8, items=12, density=0.5)
HISTORIES = literal.ratings_of(DATA)
any_lists = st.lists(
    st.lists(st.integers(0, 11), min_size=2, max_size=5, unique=True), min_size=8, max_size=8
)


def padded(lists):
    return np.array([items + [-1] * (5 - len(items)) for items in lists])


def test_errors_by_hand():
    actual, predicted = np.array([5.0, 3, 1, 2]), np.array([4.0, 3, 4, 2])
    assert accuracy.mae(actual, predicted).value == 1
    assert accuracy.rmse(actual, predicted).value == approx(sqrt(10 / 4))


def test_diversity_by_hand():
    data = rd.example()
    # Ann's A and C are Action and B is Action|Comedy: 4 of 9 ordered pairs differ, in 1 genre of 4.
    assert diversity.past_diversity(data)[0] == approx(1 / 9)
    assert diversity.past_diversity(data, "jaccard")[0] == approx(2 / 9)
    with_a = diversity.item_similarity(data.genres, data.genres)[0]
    assert with_a.tolist() == [1, 0.75, 1, 0.5, 0.25, 0.25]


@given(st.integers(0, 10**6), st.sampled_from(diversity.ITEM_SIMILARITIES))
def test_eqs_3_and_5_are_the_literal_double_sum(seed, kind):
    data = made_up.dataset(seed, users=6, items=10)
    data = replace(data, genres=data.genres & (np.arange(10) > 0)[:, None])
    expected = [[literal.eq3(a, b, kind) for b in data.genres] for a in data.genres]
    np.testing.assert_allclose(
        diversity.item_similarity(data.genres, data.genres, kind), expected, atol=1e-6
    )
    past = [literal.eq5(own, data.genres, kind) for own in literal.ratings_of(data).values()]
    assert diversity.past_diversity(data, kind) == approx(past, abs=1e-6)


@given(any_lists)
def test_eqs_4_6_11_and_12(lists):
    listed, length = (
        diversity.list_diversity(padded(lists), DATA),
        np.array([*map(len, lists)]),
    )
    eq6 = [literal.eq5(items, DATA.genres) for items in lists]
    assert listed == approx(eq6)
    eq4 = fmean(abs(literal.eq5(HISTORIES[u], DATA.genres) - eq6[u]) for u in HISTORIES)
    assert diversity.personal_diversity_error(
        diversity.past_diversity(DATA), listed
    ).value == approx(eq4)
    ils = [literal.eq11(items, DATA.genres) for items in lists]
    assert diversity.intra_list_similarity(listed, length) == approx(ils)
    eq12 = fmean(
        1 - s / len(list(combinations(items, 2))) for s, items in zip(ils, lists, strict=True)
    )
    assert diversity.intra_list_diversity(np.array(ils), length).value == approx(eq12)


@given(any_lists)
def test_eqs_13_to_15_map_and_ndcg(lists):
    wanted = accuracy.relevant(DATA, 4)
    hits = accuracy.true_positives(padded(lists), wanted)
    good = [{i for i, r in HISTORIES[u].items() if r > 4} for u in HISTORIES]
    ranks = [[n for n, i in enumerate(lists[u], 1) if i in good[u]] for u in HISTORIES]
    some = [(r, len(g)) for r, g in zip(ranks, good, strict=True) if g]
    assert 0 < len(some) < len(good)
    assert accuracy.precision(hits).value == approx(fmean(len(r) / 5 for r in ranks))
    assert accuracy.recall(hits, wanted.user_degree).value == approx(
        fmean(len(r) / n for r, n in some)
    )
    average_precision = [sum(s / rank for s, rank in enumerate(r, 1)) / n for r, n in some]
    assert accuracy.mean_average_precision(hits, wanted.user_degree).value == approx(
        fmean(average_precision)
    )

    def dcg(places):
        return sum(1 / log2(place + 1) for place in places)

    gains = [dcg(r) / dcg(range(1, min(n, 5) + 1)) for r, n in some]
    assert accuracy.ndcg(hits, wanted.user_degree).value == approx(fmean(gains))


@given(any_lists)
def test_exposure_metrics(lists):
    array, audience = (
        padded(lists),
        [{u for u in HISTORIES if i in HISTORIES[u]} for i in range(12)],
    )
    hamming = fmean(1 - len(set(a) & set(b)) / 5 for a, b in permutations(lists, 2))
    assert exposure.hamming_distance(array, 12) == approx(hamming)

    def cosine(i, j):
        return len(audience[i] & audience[j]) / (sqrt(len(audience[i]) * len(audience[j])) or 1)

    intra = [fmean(cosine(*pair) for pair in permutations(items, 2)) for items in lists]
    assert exposure.intra_similarity(array, DATA).terms == approx(intra, abs=1e-5)
    degree = [fmean(len(audience[i]) for i in items) for items in lists]
    assert exposure.popularity(array, DATA.item_degree).terms == approx(degree)
    count = [sum(i in items for items in lists) for i in range(12)]
    assert exposure.coverage(array, 12) == approx(fmean(c > 0 for c in count))
    assert exposure.gini(array, 12) == approx(
        fmean(abs(a - b) for a in count for b in count) / (2 * fmean(count))
    )
    divergences = [literal.miscalibration(HISTORIES[u], lists[u], DATA.genres) for u in HISTORIES]
    assert diversity.miscalibration(array, DATA).terms == approx(divergences, abs=1e-5)


@given(st.lists(st.integers(0, 4), min_size=1), st.lists(st.integers(0, 4), min_size=1))
def test_auc_counts_wins_and_half_the_ties(test, absent):
    expected = fmean((t > a) + (t == a) / 2 for t in test for a in absent)
    test, absent = np.array(test, np.float32), np.array(absent, np.float32)
    assert accuracy.auc(test, absent).value == approx(expected)
    with_links = np.append(absent, np.float32(-np.inf))[None]
    assert accuracy.wins_within_user(
        test, np.zeros(len(test), np.int32), with_links
    ).mean() == approx(expected)


@pytest.mark.parametrize("kind", diversity.ITEM_SIMILARITIES)
def test_an_empty_list_has_no_diversity_and_one_item_has_none(kind):
    listed = diversity.list_diversity(padded([[], [3]]), DATA, kind)
    np.testing.assert_array_equal(listed, [np.nan, 0])


@given(any_lists, st.sampled_from([3, 64, 65, 150]))
def test_jaccard_list_diversity_for_any_number_of_genres(lists, n_genres):
    data = replace(DATA, genres=np.random.default_rng(0).random((12, n_genres)) < 0.2)
    expected = [literal.eq5(items, data.genres, "jaccard") for items in lists]
    assert diversity.list_diversity(padded(lists), data, "jaccard") == approx(expected)


@pytest.mark.parametrize("held_out", [2, 4])
def test_the_noise_floor_is_the_mean_gap_over_every_possible_draw(held_out):
    genres = {0: "A", 1: "A|B", 2: "C", 3: "B|C"}
    data = made_up.from_rows([(u, i, 1 + i) for u in range(4000) for i in genres], genres)
    truth, draws = literal.eq5(genres, data.genres), product(genres, repeat=held_out)
    gap = fmean(abs(literal.distinct_pairs_diversity(d, data.genres) - truth) for d in draws)
    floor = diversity.noise_floor(data, np.full(4000, held_out), length=5)
    assert floor.value == approx(gap * 4 / 5, rel=0.04)


def test_the_noise_floor_leaves_out_users_with_no_pair_or_no_history():
    data = DATA.subset(DATA.user != 7)
    floor = diversity.noise_floor(data, np.array([0, 1, 2, 2, 3, 3, 9, 2]), 20)
    assert np.flatnonzero(np.isnan(floor.terms)).tolist() == [0, 1, 7]
