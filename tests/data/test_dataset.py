"""Nothing that a model or a reader does to what a Dataset hands out can change it."""

import copy
import pickle
import tracemalloc
from contextlib import suppress
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

import made_up
import recdiv as rd

ARRAYS = "user item rating timestamp genres user_degree item_degree user_mean item_mean"
ROUTES = {
    "loaded": lambda data: data,
    "pickled": lambda data: pickle.loads(pickle.dumps(data, 4)),
    "pickled in buffers": lambda data: pickle.loads(pickle.dumps(data, 5)),
    "copied": copy.copy,
    "replaced": lambda data: replace(data, rating=data.rating + 1),
    "subset": lambda data: data.subset(data.rating > 2),
    "links": lambda data: data.links(5),
}


def contents(data):
    sparse = [matrix.toarray().tolist() for matrix in (data.seen, data.genre_matrix)]
    return replace(data).checksum, data.items.tolist(), data.users.name, data.items.name, sparse


@pytest.mark.parametrize("route", ROUTES)
def test_every_array_is_read_only(route):
    data = ROUTES[route](made_up.dataset())
    arrays = [getattr(data, name) for name in ARRAYS.split()]
    for matrix in (data.seen, data.genre_matrix):
        arrays += [matrix.data, matrix.indices, matrix.indptr]
    for values in arrays:
        with pytest.raises(ValueError, match="read-only"):
            values[0] = 0
        with pytest.raises(ValueError, match="WRITEABLE"):
            values.setflags(write=True)


@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize(
    "edit",
    [
        "data.seen.data = data.seen.data * 2",
        "data.seen.resize(2, 2)",
        "data.seen.setdiag(7)",
        "data.genre_matrix.indices = data.genre_matrix.indices * 0",
        "data.catalogue['title'] = 'x'",
        "data.catalogue.iloc[0, 0] = 'x'",
        "data.catalogue['title'].values[0] = 'x'",
        "data.catalogue.drop(columns='genres', inplace=True)",
        "data.catalogue.index.values[0] = data.items[1]",
        "data.catalogue.columns.values[0] = 'x'",
        "data.users.name = 'x'",
        "data.users.array[0] = data.users[1]",
        "data.items.values[0] = data.items[1]",
        "data.to_frame()['rating'].values[0] = 9",
    ],
)
@pytest.mark.parametrize("make", [made_up.dataset, rd.example])
def test_no_edit_reaches_the_data(make, edit):
    data = make()
    before = contents(data)
    with suppress(ValueError):
        exec(edit)
    assert contents(data) == before


def test_a_matrix_is_the_callers_own():
    data = made_up.dataset()
    before, values = contents(data), (data.rating - 3).astype(np.float32)
    matrix = data.matrix(values)
    matrix.eliminate_zeros()
    assert matrix.nnz == (data.rating != 3).sum() < len(data)
    assert contents(data) == before
    assert values.tolist() == (data.rating - 3).tolist()


def test_replace_leaves_the_callers_values_theirs():
    data = made_up.dataset()
    rating, catalogue = np.ones(len(data)), data.catalogue
    view = rating.view()
    view.flags.writeable = False
    changed = [replace(data, rating=values, catalogue=catalogue) for values in (rating, view)]
    rating[0], catalogue.iloc[0, 0] = 5, "x"
    assert [(d.rating[0], d.catalogue.iloc[0, 0]) for d in changed] == [(1, "Film 0 (1960)")] * 2


def test_the_sparse_matrices():
    data = rd.example()
    assert data.seen.toarray()[[0, 4]].tolist() == [[1, 1, 1, 0, 0, 0], [0, 0, 0, 1, 1, 1]]
    assert data.genre_matrix.toarray().tolist() == data.genres.tolist()
    for matrix in (data.seen, data.genre_matrix):
        assert (matrix.dtype, matrix.indices.dtype, matrix.indptr.dtype) == ("f4", "i4", "i4")
    assert np.shares_memory(data.seen.data, data.seen.data)


def test_subset_takes_only_a_mask():
    data = rd.example()
    mask = data.rating > 4
    assert len(data.subset(mask.tolist())) == len(data.subset(pd.Series(mask))) == 5
    for wrong in (np.flatnonzero(mask), mask.astype(int), mask[1:], mask[None], True, slice(3)):
        with pytest.raises(rd.RecdivError, match="True or False for each of the 18 ratings"):
            data.subset(wrong)


def test_a_wide_table_of_genres_is_never_copied():
    ratings = pd.DataFrame({"user": 1, "item": range(10_000), "rating": [4, 5] * 5_000})
    items = pd.DataFrame({"item": range(10_000), "genres": [f"g{i}" for i in range(2_000)] * 5})
    tracemalloc.start()
    data = rd.Dataset.from_frames(ratings, items, threshold=4)
    kept = [data.checksum, data.links(), data.genre_matrix, replace(data, name="x")]
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 1.7 * kept[1].genres.nbytes
