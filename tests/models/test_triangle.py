import math
from collections import Counter
from dataclasses import replace
from itertools import pairwise

import numpy as np
import pandas as pd
import pytest
from sklearn.cluster import KMeans

import made_up
import recdiv as rd
from recdiv.errors import UnsuitableData
from recdiv.metrics.exposure import hamming_distance
from recdiv.models.triangle import chain, clusters, kmeans, sides


def all_scores(model):
    return model.checked_scores(np.arange(model.data.n_users))


def with_catalogue(data, **columns):
    return replace(data, catalogue=data.catalogue.assign(**columns))


def groups(data, attribute):
    members = sides.item_categories(data, attribute).toarray().T
    return sorted("".join(data.items[column > 0]) for column in members)


def plain_area(a, b, c, correction):
    x = 1
    if a + b <= c:
        x = abs(a - b) / c if c else 0
    elif c <= abs(a - b):
        x = (a + b) / c if c else 0
    if correction == "middle" and not abs(a - b) < c < a + b:
        c = max(a, b)
    s = (a + b + c) / 2
    found = math.sqrt(abs(s * (s - a) * (s - b) * (s - c)))
    return found if correction == "absolute" or x == 0 else found / x


def plain_scores(model, user):
    """Steps 2 to 7 as loops, from the cluster that step 1 found."""
    data, points = model.data, model.clusters(user)
    log = data.to_frame().sort_values("timestamp")
    histories = [list(log.item[log.user == u]) for u in [*points.user[points.with_target], user]]
    count = Counter(item for history in histories for item in history)
    moves = Counter(move for history in histories for move in pairwise(history))
    own = log[log.user == user]
    a = dict.fromkeys(data.items, 0) | dict(zip(own.item, own.rating, strict=True))
    for _ in range(model.steps):
        a = {y: sum(a[x] * moves[x, y] / count[x] for x in count) for y in a}
    if model.third is None:
        return list(a.values())
    kinds = {item: names.split("|") for item, names in data.catalogue.genres.items()}
    b = {i: log.rating[log.item == i].sum() / (data.n_users * len(kinds[i])) for i in a}
    per_kind = Counter(kind for item in own.item for kind in kinds[item])
    c = {i: sum(per_kind[kind] for kind in kinds[i]) / (len(own) * len(kinds[i])) for i in a}
    if model.rescale:
        a, b, c = ({i: side[i] / (max(side.values()) or 1) for i in side} for side in (a, b, c))
    scored = [i for i in a if a[i] or model.keep_unreached]
    return [plain_area(a[i], b[i], c[i], model.correction) if i in scored else 0 for i in a]


@pytest.mark.parametrize(
    "settings",
    [
        {},
        {"steps": 1},
        {"steps": 5, "n_clusters": 2},
        {"join": "together"},
        {"rescale": True},
        {"third": None},
        {"correction": "absolute"},
        {"correction": "absolute-divided"},
        {"correction": "absolute-divided", "keep_unreached": True},
    ],
    ids=str,
)
def test_scores_equal_the_plain_loops(settings):
    model = rd.Triangle(**settings).fit(made_up.dataset())
    for user, scores in zip(model.data.users[::5], all_scores(model)[::5], strict=True):
        np.testing.assert_allclose(scores, plain_scores(model, user), rtol=1e-6, atol=1e-7)


def test_eve_worked_by_hand():
    model = rd.Triangle().fit(rd.example())
    points = model.clusters("Eve")
    assert points.drop(columns="cluster").to_numpy().tolist() == [
        ["Ann", 0, 3, False],
        ["Bob", 1, 3, False],
        ["Cat", 2, 2, True],
        ["Dan", 2, 2, True],
    ]
    moves = model.transitions("Eve")  # from BDFA, ACEF and her own DFE
    assert list(moves["item"] + moves["next"]) == ["AC", "BD", "CE", "DF", "EF", "FA", "FE"]
    assert list(moves["count"]) == [1, 1, 1, 2, 1, 1, 1]
    np.testing.assert_allclose(moves.probability, [1 / 2, 1, 1, 1, 1 / 2, 1 / 3, 1 / 3])
    found = model.triangles("Eve").set_index("item")
    np.testing.assert_allclose(found.a, [2 / 9, 0, 2 / 3, 0, 8 / 9, 2 / 3])
    np.testing.assert_allclose(found.b, [16 / 5, 9 / 10, 13 / 5, 9 / 5, 6 / 10, 12 / 10])
    np.testing.assert_allclose(found.c, [0, 1 / 3, 0, 2 / 3, 1 / 2, 2 / 3])
    assert list(found.index[found.forms]) == ["E", "F"]
    assert list(found.index[found.seen]) == ["D", "E", "F"]
    # Both are isosceles: half the base times the height.
    assert found.area["F"] == pytest.approx(0.6 * math.sqrt(4 / 9 - 0.6**2))
    assert found.area["C"] == pytest.approx(math.sqrt(2.6**2 - 1 / 9) / 3)
    assert found.raw_area["C"] == pytest.approx((2.6**2 - 4 / 9) / 4)
    listed = model.recommend(users=["Eve"])
    assert list(listed["item"]) == ["C", "A", "B"]
    assert list(listed.score) == list(found.area[["C", "A", "B"]])


@pytest.mark.parametrize("k", [1, 7, 40])
def test_lloyd_equals_scikit_learns_from_the_same_start(k):
    rng = np.random.default_rng(k)
    x, y = rng.exponential(10, 600), np.sort(rng.exponential(80, 600))
    weight, points = rng.integers(1, 9, 600), np.column_stack([x, y])
    centres = points[rng.choice(600, k, replace=False)]
    peer = KMeans(k, init=centres.copy(), n_init=1, tol=0).fit(points, sample_weight=weight)
    np.testing.assert_array_equal(kmeans.lloyd(x, y, weight, centres), peer.labels_)
    np.testing.assert_allclose(centres, peer.cluster_centers_)


def test_weighted_distinct_points_cluster_as_the_users_would_one_by_one():
    rng = np.random.default_rng(0)
    points, draws = rng.geometric([0.3, 0.05], (500, 2)), rng.random(12)
    points = points[np.lexsort(points.T)]

    def distances(centres):
        return ((points[:, None] - np.array(centres)) ** 2).sum(axis=2)

    centres, odds = [], np.ones(len(points))
    for draw in draws:
        centres.append(points[np.searchsorted(odds.cumsum(), draw * odds.sum(), side="right")])
        odds = distances(centres).min(axis=1)
    for _ in range(100):
        expected = distances(centres).argmin(axis=1)
        centres = [points[expected == j].mean(axis=0) for j in range(len(draws))]
    found, found_centres = clusters.k_means(*points.T, draws)
    np.testing.assert_array_equal(found, expected)
    np.testing.assert_allclose(found_centres, centres)


@pytest.mark.parametrize("n_clusters", [None, 3, 10**6])
def test_points_cluster_count_and_the_targets_cluster(n_clusters):
    data = made_up.dataset(users=80)
    model = rd.Triangle(n_clusters=n_clusters).fit(data)
    items = data.to_frame().groupby("user")["item"].agg(set)
    for user in data.users[::16]:
        found = model.clusters(user)
        points = [(len(theirs & items[user]), len(theirs - items[user])) for theirs in items]
        own = points.pop(data.users.get_loc(user))
        assert list(zip(found.common, found.different, strict=True)) == points
        k = min(n_clusters or found.common.nunique(), len(set(points)))
        assert found.cluster.nunique() == k
        centres = found.groupby("cluster")[["common", "different"]].mean()
        nearest = ((centres - np.array(own)) ** 2).sum(axis=1).idxmin()
        assert found.with_target.equals(found.cluster == nearest)


def test_a_target_clustered_with_the_others_can_be_left_alone():
    x, y, draws = np.array([1, 1, 2, 90]), np.array([5, 6, 5, 0]), np.array([0.5, 0.5])
    others, own = clusters.cluster_users(x, y, draws, "together")
    assert own not in others
    others, own = clusters.cluster_users(x, y, draws, "nearest")
    assert own in others


def test_two_dimensions_sum_their_areas():
    data, users = made_up.dataset(), np.arange(4)
    genre, decade, both = (
        rd.Triangle(t).fit(data) for t in ("genre", "decade", ("genre", "decade"))
    )
    np.testing.assert_array_equal(all_scores(both), all_scores(genre) + all_scores(decade))
    np.testing.assert_array_equal(both.sides(users), genre.sides(users))
    np.testing.assert_array_equal(both.sides(users, "decade"), decade.sides(users))
    assert not np.allclose(all_scores(genre), all_scores(decade))


def test_categories_come_from_titles_years_or_any_column():
    data = rd.example()
    assert groups(data, "decade") == ["AB", "CDE", "F"]
    titles = ["2001 (1968)", "Z (1999) (1961) ", "Soap (1977-1981)", "1984", None, "Q (1970)"]
    assert groups(with_catalogue(data, title=titles), "decade") == ["AB", "CF", "DE"]
    for year in [2001, None, 2009, 1950, 1950, 1959], ["2001", "", "2009-05-01", *["1950"] * 3]:
        assert groups(with_catalogue(data, year=year), "decade") == ["AC", "B", "DEF"]
    shops = ["x|y", "y | y", "", None, "x", "z"]
    assert groups(with_catalogue(data, shop=shops), "shop") == ["AB", "AE", "CD", "F"]
    assert sides.item_categories(with_catalogue(data, shop=shops), "shop").max() == 1


def test_an_item_with_no_genre_is_scored_as_one_in_a_genre_of_its_own():
    data = made_up.dataset()
    first = np.arange(data.n_items)[:, None] == 0
    without = replace(data, genres=data.genres & ~first)
    named = replace(data, genres=np.hstack([without.genres, first]))
    scores = all_scores(rd.Triangle().fit(without))
    np.testing.assert_array_equal(scores, all_scores(rd.Triangle().fit(named)))
    assert scores[:, 0].any()


def test_equal_times_fall_in_a_seeded_order_that_ignores_ids():
    data = made_up.dataset(users=100)
    data = replace(data, timestamp=np.zeros(len(data), np.int64))
    history = data.item[data.time_order(0)]
    np.testing.assert_array_equal(history[np.lexsort((history, data.user))], data.item)
    assert 0.45 < np.mean(np.diff(history)[np.diff(data.user) == 0] > 0) < 0.55
    np.testing.assert_array_equal(history, data.item[data.time_order(0)])
    assert (history != data.item[data.time_order(1)]).any()


def test_results_ignore_row_order_blocks_and_threads(monkeypatch):
    ratings, items = made_up.frames(users=150)
    ratings["timestamp"] //= 400
    model = rd.Triangle().fit(rd.Dataset.from_frames(ratings, items))
    some = np.array([140, 3, 77])
    np.testing.assert_array_equal(model.score(some), all_scores(model)[some])
    monkeypatch.setenv("RECDIV_THREADS", "1")
    expected = model.recommend(5)
    monkeypatch.setenv("RECDIV_THREADS", "3")
    shuffled = rd.Dataset.from_frames(ratings.sample(frac=1, random_state=0), items[::-1])
    pd.testing.assert_frame_equal(rd.Triangle().fit(shuffled).recommend(5), expected)


@pytest.mark.parametrize("settings", [{}, {"join": "together", "rescale": True}], ids=str)
@pytest.mark.parametrize("n_active", [0, 1, 2])
def test_users_without_links_score_zero_and_join_no_cluster(settings, n_active):
    data = rd.example()
    model = rd.Triangle(steps=1, **settings).fit(data.subset(data.user < n_active))
    assert list(all_scores(model).any(axis=1)) == [True] * n_active + [False] * (5 - n_active)
    assert list(model.clusters("Eve").user) == ["Ann", "Bob"][:n_active]
    assert len(model.transitions("Ann")) >= 2 * bool(n_active)
    assert model.score(np.arange(0)).shape == (0, 6)


def test_a_scale_from_zero_weighs_as_one_from_one():
    data = made_up.dataset()
    lowered = replace(data, rating=data.rating - 1, scale=(0, 4))
    expected = all_scores(rd.Triangle().fit(data))
    np.testing.assert_array_equal(all_scores(rd.Triangle().fit(lowered)), expected)


def test_unsuitable_data_is_refused_with_the_cause():
    data = rd.example()
    for third, lacking, cause in [
        ("genre", replace(data, timestamp=None), "no timestamps"),
        ("genre", replace(data, genres=data.genres[:, :0]), "items' genre"),
        ("decade", with_catalogue(data, title="Undated"), "items' decade"),
        (("genre", "seller"), data, "no 'seller'"),
    ]:
        with pytest.raises(UnsuitableData, match=cause):
            rd.Triangle(third).fit(lacking)


@pytest.mark.parametrize(
    ("name", "value"),
    [
        ("third", ("genre",)),
        ("third", 3),
        ("steps", 0),
        ("steps", 1.5),
        ("n_clusters", 0),
        ("join", "near"),
        ("rescale", "no"),
        ("correction", None),
        ("keep_unreached", "no"),
    ],
)
def test_bad_settings_are_named(name, value):
    with pytest.raises(rd.RecdivError, match=name):
        rd.Triangle(**{name: value})


def test_inspection_says_what_it_cannot_show():
    for model, user, cause in [
        (rd.Triangle(), "Ann", "not fitted"),
        (rd.Triangle().fit(rd.example()), "Zed", "unknown user"),
        (rd.Triangle(None).fit(rd.example()), "Ann", "no triangles"),
    ]:
        with pytest.raises(rd.RecdivError, match=cause):
            model.triangles(user)


@pytest.mark.parametrize("fill", ["own", "shared"])
def test_unscored_items_fill_a_list_in_each_users_own_order_or_in_one(fill):
    data = made_up.dataset(users=60, items=400, density=0.01)
    model = rd.Triangle(fill=fill).fit(data)
    lists, scores = model.ranked(np.arange(data.n_users), 40)
    unseen = np.where(data.seen.toarray(), -1, all_scores(model))
    np.testing.assert_array_equal(scores, -np.sort(-unseen)[:, :40])
    assert (scores[:, -1] == 0).all()
    assert (hamming_distance(lists, 400) > 0.8) == (fill == "own")
    assert (hamming_distance(lists, 400) < 0.3) == (fill == "shared")
    np.testing.assert_array_equal(model.ranked(np.array([9]), 30)[0][0], lists[9, :30])


def test_readings_share_a_walk_only_if_it_is_the_same_one(monkeypatch):
    same = [{}, {"correction": "absolute"}, {"third": None}, {"rescale": True}, {"fill": "shared"}]
    others = [{"steps": 1}, {"join": "together"}, {"n_clusters": 2}, {"seed": 1}]
    in_turn = same[:1] + [each for pair in zip(same[1:], others, strict=True) for each in pair]
    models = {str(n): rd.Triangle(**settings) for n, settings in enumerate(in_turn)}
    data, walks, walk = made_up.dataset(users=70), [], chain.walk
    monkeypatch.setattr(chain, "walk", lambda *given: walks.append(1) or walk(*given))
    together = rd.compare(models, data, "triangle", first=2, length=8)
    assert len(walks) == 2 * together.data.n_users * (len(models) - 1)  # the first two share
    for name, model in models.items():
        alone = rd.compare({name: model}, data, "triangle", first=2, length=8)
        np.testing.assert_array_equal(together.lists(name, 1), alone.lists(name, 1))
        assert together.estimate(name, "auc").mean == alone.estimate(name, "auc").mean
