import numpy as np
import pytest

import made_up
import recdiv as rd
from recdiv import blocks


def scores_of(model, data):
    return model.fit(data).score(np.arange(data.n_users))


@pytest.mark.parametrize("dislikes", ["ignore", "count"])
@pytest.mark.parametrize(
    ("users", "items", "density", "route"),
    [
        (40, 20, 0.35, "Items"),
        (60, 90, 0.03, "Items"),
        (15, 80, 0.25, "Users"),
        (400, 500, 0.008, "Items"),
        (300, 500, 0.02, "Users"),
    ],
)
def test_ease_is_its_closed_form_by_either_route(users, items, density, route, dislikes):
    data = made_up.dataset(users=users, items=items, density=density)
    x = data.matrix(data.rating / 5 * (data.rating >= 3 if dislikes == "ignore" else 1))
    x = x.toarray().astype(float)
    assert items == 20 or 1 in np.count_nonzero(x, axis=0), "some item has one user alone"
    p = np.linalg.inv(x.T @ x + 2 * np.eye(items))
    expected, model = x @ (np.eye(items) - p / np.diag(p)), rd.EASE(2, dislikes)
    liking = x.any(axis=1)
    np.testing.assert_allclose(scores_of(model, data)[liking], expected[liking], atol=1e-4)
    if dislikes == "ignore":
        assert route in type(model.solved).__name__


def two_camps(**own):
    """Fans of films 0 to 5, more fans of films 6 to 11, and some users of our own."""
    rows = [(f"fan {u}", i + 6 * (u >= 10), 5) for u in range(25) for i in range(6) if u % 6 != i]
    rows += [(name, *rating) for name, ratings in own.items() for rating in ratings.items()]
    return made_up.from_rows(rows, scale=(1, 5))


@pytest.mark.parametrize("model", [rd.EASE(), rd.DiversityMatched()])
def test_all_ones_and_all_fives_on_the_same_films_get_different_lists(model):
    data = two_camps(ones=dict.fromkeys(range(3), 1), fives=dict.fromkeys(range(3), 5))
    lists = model.fit(data).recommend(3).groupby("user")["item"].agg(set)
    assert lists["fives"] == {3, 4, 5}
    assert lists["ones"] <= set(range(6, 12))


def test_a_dislike_pulls_nothing_up():
    plain, disliking = two_camps(me={7: 4}), two_camps(me={7: 4, 0: 2})
    np.testing.assert_array_equal(scores_of(rd.EASE(), plain), scores_of(rd.EASE(), disliking))
    counted = rd.EASE(dislikes="count")
    assert scores_of(counted, disliking)[-1, 1] > scores_of(counted, plain)[-1, 1]


def test_ease_is_the_same_on_any_number_of_threads(monkeypatch):
    data, scores = made_up.dataset(users=700, items=650, density=0.1), []
    for threads in ("1", "3"):
        monkeypatch.setenv("RECDIV_THREADS", threads)
        scores.append(scores_of(rd.EASE(), data))
    np.testing.assert_array_equal(*scores)


@pytest.mark.parametrize(
    ("model", "way_out"), [(rd.EASE(), "use Hybrid"), (rd.IICF(lists="predicted"), "model_size")]
)
def test_a_model_too_large_for_memory_says_so_with_the_way_out(monkeypatch, model, way_out):
    monkeypatch.setattr(blocks, "available_memory", lambda: 10**8)
    data = made_up.from_rows(
        [(n, n + k, 4 + k) for n in range(20_000) for k in (0, 1)], scale=(1, 5)
    )
    with pytest.raises(rd.RecdivError, match=rf"{model.name} .* GB.*0\.1 GB is free.*{way_out}"):
        model.fit(data).recommend()
