"""How alike two users are by their ratings, or two items: every row against a block of rows."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from recdiv.arrays import FloatArray, IntArray, Sparse, divide
from recdiv.compiling import compiled
from recdiv.data.dataset import Dataset
from recdiv.products import LANES, by_panel, cells, columns, padded, product, registers


@dataclass
class Votes:
    """Ratings minus a mean, in the forms that the matrix products need."""

    deviation: Sparse

    @classmethod
    def around(cls, mean: FloatArray, data: Dataset) -> "Votes":
        # Rounded, so that all-equal ratings have no spread at all. A zero is stored as -0.0,
        # which tells it from a missing rating.
        return cls(data.matrix(-((mean - data.rating).round(10) + 0.0)))

    @cached_property
    def rated(self) -> Sparse:
        held = self.deviation
        return Sparse((np.ones_like(held.data), held.indices, held.indptr), held.shape)

    def transposed(self) -> "Votes":
        return Votes(self.deviation.T.tocsr())


def pearson(votes: Votes, block: IntArray) -> tuple[FloatArray, FloatArray]:
    """Eq. 1, and the number of common items on which it rests."""
    covariance, their_spread, own_spread, common = sums_over_common_items(votes, block)
    return divide(covariance, np.sqrt(their_spread * own_spread)), common


def pearson_on_common_means(votes: Votes, block: IntArray) -> tuple[FloatArray, FloatArray]:
    """Eq. 1 with each mean taken over the two users' common items, as Surprise does.

    Nearly equal sums are subtracted here. They are exact if `votes` are whole or half stars, and
    the subtraction is then exact in double precision.
    """
    products, their_squares, own_squares, common = sums_over_common_items(votes, block)
    their_sum = product(votes.deviation, columns(votes.rated, block)).astype(float)
    own_sum = product(votes.rated, columns(votes.deviation, block)).astype(float)
    n = common.astype(float)

    def spread(squares: FloatArray, total: FloatArray) -> FloatArray:
        centred = n * squares - total**2
        return centred * (centred > 1e-5 * total**2)  # on finer scales, less is rounding

    spreads = spread(their_squares, their_sum) * spread(own_squares, own_sum)
    correlation = divide(n * products - their_sum * own_sum, np.sqrt(spreads))
    return np.where(n == 2, np.sign(correlation), correlation).astype(np.float32), common


def cosine(votes: Votes, block: IntArray) -> tuple[FloatArray, FloatArray]:
    """The cosine on what was rated, whatever the rating, and the number of common items."""
    common = product(votes.rated, columns(votes.rated, block))
    degree = np.diff(votes.rated.indptr).astype(np.float32)
    return divide(common, np.sqrt(degree[:, None] * degree[block])), common


def sums_over_common_items(votes: Votes, block: IntArray) -> FloatArray:
    """With x a row's deviations and y those of one of the block: the sums of xy, x², y² and 1."""

    def panel(some: slice) -> FloatArray:
        own = padded(columns(votes.deviation, block[some]))
        sums = np.empty((4, votes.deviation.shape[0], LANES), np.float32)
        _common_sums(*cells(votes.deviation), own, sums)
        return sums

    return by_panel(panel, len(block))


@compiled(fastmath={"contract"})
def _common_sums(
    starts: IntArray, item: IntArray, deviation: FloatArray, own: FloatArray, sums: FloatArray
) -> None:
    # Four matrix products in one, so that each row of `own` is fetched once.
    xy, xx, yy, n = registers(own), registers(own), registers(own), registers(own)
    for row in range(len(starts) - 1):
        for lane in range(LANES):
            xy[lane], xx[lane], yy[lane], n[lane] = 0, 0, 0, 0
        for cell in range(np.uint64(starts[row]), np.uint64(starts[row + 1])):
            x, common = deviation[cell], item[cell]
            for lane in range(LANES):
                y = own[common, lane]
                rated = np.float32(np.float32(y).view(np.int32) != 0)
                xy[lane] += x * y
                xx[lane] += x * x * rated
                yy[lane] += y * y
                n[lane] += rated
        for lane in range(LANES):
            sums[0, row, lane], sums[1, row, lane] = xy[lane], xx[lane]
        for lane in range(LANES):
            sums[2, row, lane], sums[3, row, lane] = yy[lane], n[lane]
