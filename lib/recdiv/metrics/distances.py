"""One minus Eq. 3 inside compiled loops, with each item's genres packed into bits."""

from typing import Any, NamedTuple

import numpy as np
from numba.extending import intrinsic

from recdiv.arrays import FloatArray, IntArray, Sparse
from recdiv.blocks import map_blocks
from recdiv.compiling import compiled
from recdiv.data.dataset import Dataset
from recdiv.products import Cells, cells


class GenreBits(NamedTuple):
    words: IntArray  # a row for each 64 genres, and a column for each item
    size: FloatArray  # how many genres each item has
    n_genres: int
    jaccard: bool

    @staticmethod
    def of(data: Dataset, kind: str = "matching") -> "GenreBits":
        packed = np.packbits(data.genres, axis=1)
        packed = np.ascontiguousarray(np.pad(packed, [(0, 0), (0, -packed.shape[1] % 8)]))
        size = np.diff(data.genre_matrix.indptr).astype(float)
        words = packed.view(np.uint64).T.copy()
        return GenreBits(words, size, data.genres.shape[1], kind == "jaccard")


@intrinsic
def _bit_count(_: Any, word: Any) -> Any:
    return word(word), lambda context, builder, signature, arguments: builder.ctpop(arguments[0])


@compiled
def distances(genres: GenreBits, item: int, others: IntArray, out: FloatArray) -> None:
    """Fill `out` with the item's distance to each of the others."""
    for j in range(len(others)):
        out[j] = 0
    for word in range(len(genres.words)):
        own = genres.words[word, item]
        for j in range(len(others)):
            out[j] += _bit_count(own ^ genres.words[word, others[j]])  # type: ignore[call-arg]
    if genres.jaccard:
        for j in range(len(others)):
            out[j] /= max((genres.size[item] + genres.size[others[j]] + out[j]) / 2, 1)
    else:
        for j in range(len(others)):
            out[j] *= 1 / genres.n_genres


def pool_distances(genres: GenreBits, items: IntArray, pool: IntArray) -> FloatArray:
    """The distance from each row's one item to the items in its row of `pool`."""
    out = np.empty(pool.shape)
    _pool_distances(genres, items.astype(np.uint32), pool, out)
    return out


@compiled
def _pool_distances(genres: GenreBits, items: IntArray, pool: IntArray, out: FloatArray) -> None:
    for row in range(len(pool)):
        distances(genres, items[row], pool[row], out[row])


def distance_sums(sets: Sparse, genres: GenreBits) -> FloatArray:
    """For each row, the weighted sum of distances over all ordered pairs of its items."""
    starts, items, weights = cells(sets)
    matrix, sums = (starts, items.copy(), weights), np.zeros(sets.shape[0])

    def add_up(rows: IntArray) -> None:
        _distance_sums(genres, matrix, rows, np.empty(sets.shape[1]), sums)

    map_blocks(add_up, np.arange(len(sums)), 1024)
    return sums


@compiled(fastmath={"reassoc"})
def _distance_sums(
    genres: GenreBits, matrix: Cells, rows: IntArray, distance: FloatArray, sums: FloatArray
) -> None:
    starts, items, weights = matrix
    for row in rows:
        for cell in range(starts[row], starts[row + 1]):
            earlier, total = weights[starts[row] : cell], 0.0
            distances(genres, items[cell], items[starts[row] : cell], distance)
            for j in range(len(earlier)):
                total += earlier[j] * distance[j]
            sums[row] += 2 * weights[cell] * total
