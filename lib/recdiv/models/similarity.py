"""How alike two users are by their ratings, or two items: every row against a block of rows."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from recdiv.arrays import FloatArray, IntArray, Sparse, divide
from recdiv.compiling import compiled
from recdiv.data.dataset import Dataset
from recdiv.products import LANES, Cells, by_panel, cells, columns, padded, product, registers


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
        return self._holding(np.ones_like(self.deviation.data))

    @cached_property
    def squared(self) -> Sparse:
        return self._holding(self.deviation.data**2)

    def transposed(self) -> "Votes":
        return Votes(self.deviation.T.tocsr())

    def _holding(self, values: FloatArray) -> Sparse:
        return Sparse((values, self.deviation.indices, self.deviation.indptr), self.deviation.shape)


def common_items(votes: Votes, block: IntArray) -> FloatArray:
    """How many items two users have both rated."""
    return product(votes.rated, columns(votes.rated, block))


def pearson(votes: Votes, block: IntArray) -> FloatArray:
    """The correlation over common items: Eq. 1."""

    def panel(some: slice) -> FloatArray:
        result = np.empty((votes.deviation.shape[0], LANES), np.float32)
        _pearson(cells(votes.deviation), padded(columns(votes.deviation, block[some])), result)
        return result

    return by_panel(panel, len(block))


@compiled(fastmath={"contract"})
def _pearson(votes: Cells, block: FloatArray, result: FloatArray) -> None:
    # Three matrix products in one. A missing rating is 0 in `block`, so it adds to no sum.
    starts, item, deviation = votes
    covariance, their_spread, own_spread = registers(block), registers(block), registers(block)
    for row in range(len(starts) - 1):
        for lane in range(LANES):
            covariance[lane], their_spread[lane], own_spread[lane] = 0, 0, 0
        for cell in range(np.uint64(starts[row]), np.uint64(starts[row + 1])):
            theirs, at = deviation[cell], item[cell]
            for lane in range(LANES):
                own = block[at, lane]
                is_common = np.float32(own).view(np.int32) != 0
                covariance[lane] += theirs * own
                their_spread[lane] += theirs * theirs if is_common else np.float32(0)
                own_spread[lane] += own * own
        for lane in range(LANES):
            spread = np.sqrt(their_spread[lane] * own_spread[lane])
            result[row, lane] = covariance[lane] / spread if spread > 0 else np.float32(0)


def pearson_on_common_means(votes: Votes, block: IntArray) -> FloatArray:
    """Eq. 1 with each mean taken over the two users' common items, as Surprise does.

    Nearly equal sums are subtracted here. They are exact if `votes` are whole or half stars, and
    the subtraction is then exact in double precision.
    """
    own, own_rated = columns(votes.deviation, block), columns(votes.rated, block)
    common = common_items(votes, block).astype(float)
    their_sum = product(votes.deviation, own_rated).astype(float)
    own_sum = product(votes.rated, own).astype(float)

    def spread(squares: FloatArray, total: FloatArray) -> FloatArray:
        centred = common * squares - total**2
        return centred * (centred > 1e-5 * total**2)  # on finer scales, less is rounding

    their_spread = spread(product(votes.squared, own_rated), their_sum)
    own_spread = spread(product(votes.rated, own**2), own_sum)
    covariance = common * product(votes.deviation, own) - their_sum * own_sum
    correlation = divide(covariance, np.sqrt(their_spread * own_spread))
    return np.where(common == 2, np.sign(correlation), correlation).astype(np.float32)


def cosine(votes: Votes, block: IntArray) -> FloatArray:
    """The cosine on what was rated, whatever the rating."""
    degree = np.diff(votes.rated.indptr).astype(np.float32)
    return divide(common_items(votes, block), np.sqrt(degree[:, None] * degree[block]))
