"""Who is near whom: correlation, and sums over the nearest few."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numba import njit

from recdiv.arrays import FloatArray, IntArray, Sparse, divide
from recdiv.data.dataset import Dataset
from recdiv.products import LANES, by_panel, cells, columns, padded, product, registers


@dataclass
class Votes:
    """Ratings less a mean, in the forms that the matrix products need."""

    deviation: Sparse

    @classmethod
    def around(cls, mean: FloatArray, data: Dataset) -> "Votes":
        # Rounding, so that all-equal ratings have no spread at all.
        return cls(data.matrix((data.rating - mean).round(10)))

    @cached_property
    def squared(self) -> Sparse:
        return self._holding(self.deviation.data**2)

    @cached_property
    def rated(self) -> Sparse:
        return self._holding(np.ones_like(self.deviation.data))

    def transposed(self) -> "Votes":
        return Votes(self.deviation.T.tocsr())

    def _holding(self, values: FloatArray) -> Sparse:
        return Sparse((values, self.deviation.indices, self.deviation.indptr), self.deviation.shape)


def pearson(votes: Votes, block: IntArray) -> FloatArray:
    """The correlation of every user (rows) with each user of a block (columns): Eq. 1.

    Each product sums over common items only, because a missing rating adds nothing to it.
    """
    own, own_rated = columns(votes.deviation, block), columns(votes.rated, block)
    covariance = product(votes.deviation, own)
    their_spread = product(votes.squared, own_rated)
    own_spread = product(votes.rated, own**2)
    return divide(covariance, np.sqrt(their_spread * own_spread))


def pearson_on_common_means(votes: Votes, block: IntArray) -> FloatArray:
    """Eq. 1 with each mean taken over the two users' common items, as Surprise does.

    Nearly equal sums are subtracted here. They are exact if `votes` are whole or half stars, and
    the subtraction is then exact in double precision.
    """
    own, own_rated = columns(votes.deviation, block), columns(votes.rated, block)
    common = product(votes.rated, own_rated).astype(float)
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


@njit(inline="always")
def sort_key(bits: np.int32, tie_place: int) -> np.int64:
    """A float's bits and its place among ties, as an integer that sorts the largest float first.

    NumPy sorts such integers several times faster than it does a stable argsort.
    """
    size = np.int64(bits & 0x7FFFFFFF)
    return ((size if bits < 0 else -size) << 32) + tie_place


def nearness_rank(similarity: FloatArray, tie_order: IntArray) -> IntArray:
    """Each row's rank within its column: 0 for the most similar."""
    keys = _keys(similarity.view(np.int32), tie_order)
    keys.sort(axis=1)
    rank = np.empty(similarity.shape, np.uint16 if len(similarity) < 2**15 else np.uint32)
    _invert(keys, tie_order, rank)
    return rank


@njit(cache=True, nogil=True)
def _keys(bits: IntArray, tie_order: IntArray) -> IntArray:
    keys = np.empty((bits.shape[1], len(bits)), np.int64)
    for place, row in enumerate(tie_order):
        for column in range(len(keys)):
            keys[column, place] = sort_key(bits[row, column], place)
    return keys


@njit(cache=True, nogil=True)
def _invert(keys: IntArray, tie_order: IntArray, rank: IntArray) -> None:
    for column in range(len(keys)):
        for place in range(keys.shape[1]):
            rank[tie_order[keys[column, place] & 0xFFFFFFFF], column] = place


def nearest_vote_sums(
    by_item: Votes, similarity: FloatArray, rank: IntArray, k: int, absolute: bool
) -> FloatArray:
    """Eq. 2's numerator and denominator over only the k voters of each item who rank nearest."""

    def panel(users: slice) -> FloatArray:
        dense = padded(similarity[:, users]), padded(rank[:, users], rank.dtype)
        return _nearest_sums(*cells(by_item.deviation), *dense, k, absolute)

    return by_panel(panel, similarity.shape[1])


@njit(cache=True, nogil=True, fastmath={"contract"})
def _nearest_sums(
    starts: IntArray,
    voter: IntArray,
    vote: FloatArray,
    similarity: FloatArray,
    rank: IntArray,
    k: int,
    absolute: bool,
) -> FloatArray:
    # For all lanes at once, find bit by bit the highest cutoff that admits at most k voters.
    sums = np.empty((2, len(starts) - 1, LANES), np.float32)
    cutoff, admitted = registers(rank), registers(rank)
    top, bottom = registers(similarity), registers(similarity)
    bits = int(np.log2(len(rank))) + 1
    for item in range(len(starts) - 1):
        votes = range(np.uint64(starts[item]), np.uint64(starts[item + 1]))
        crowded = len(votes) > k
        for lane in range(LANES):
            cutoff[lane], top[lane], bottom[lane] = 0 if crowded else len(rank), 0, 0
        for bit in range(bits * crowded - 1, -1, -1):
            for lane in range(LANES):
                cutoff[lane] += 1 << bit
                admitted[lane] = 0
            for cell in votes:
                row = voter[cell]
                for lane in range(LANES):
                    admitted[lane] += rank[row, lane] < cutoff[lane]
            for lane in range(LANES):
                cutoff[lane] -= (admitted[lane] > k) << bit
        for cell in votes:
            row, deviation = voter[cell], vote[cell]
            for lane in range(LANES):
                weight = similarity[row, lane] * np.float32(rank[row, lane] < cutoff[lane])
                top[lane] += weight * deviation
                bottom[lane] += abs(weight) if absolute else weight
        for lane in range(LANES):
            sums[0, item, lane], sums[1, item, lane] = top[lane], bottom[lane]
    return sums
