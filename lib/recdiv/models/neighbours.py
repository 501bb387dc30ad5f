"""What user-based and item-based filtering share: correlation, and sums over the nearest few."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numba import njit

from recdiv.arrays import FloatArray, IntArray, Sparse, divide
from recdiv.data.dataset import Dataset
from recdiv.products import columns, product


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
    """Eq. 1 with each mean taken over the two users' common items, as Surprise does."""
    own, own_rated = columns(votes.deviation, block), columns(votes.rated, block)
    common = np.maximum(product(votes.rated, own_rated), 1)
    their_sum, own_sum = product(votes.deviation, own_rated), product(votes.rated, own)

    def spread(squares: FloatArray, total: FloatArray) -> FloatArray:
        centred = squares - total**2 / common
        return centred * (centred > 2e-5 * squares)  # anything smaller is rounding

    their_spread = spread(product(votes.squared, own_rated), their_sum)
    own_spread = spread(product(votes.rated, own**2), own_sum)
    covariance = product(votes.deviation, own) - their_sum * own_sum / common
    return divide(covariance, np.sqrt(their_spread * own_spread))


def nearest_first(similarity: FloatArray, tie_order: IntArray) -> tuple[IntArray, FloatArray]:
    """Each row's columns from most to least similar, and their similarities in that order."""
    # One integer holds the value and its place among ties; NumPy sorts those several times
    # faster than it argsorts. Flipping a negative float's low bits makes it sort as an integer.
    bits = (0 - np.take(np.ascontiguousarray(similarity), tie_order, axis=1)).view(np.int32)
    keys = (bits ^ (bits >> 31) & 0x7FFFFFFF).astype(np.int64, order="C") << 32
    keys |= np.arange(len(tie_order))
    keys.sort(axis=1)
    bits = (keys >> 32).astype(np.int32)
    ordered = -(bits ^ (bits >> 31) & 0x7FFFFFFF).view(np.float32)
    return tie_order[keys & 0xFFFFFFFF], ordered


class NearestVoters:
    """Weighted sums down each column of `votes`, over only the k nearest rows that have a vote."""

    def __init__(self, votes: Sparse, k: int) -> None:
        # Columns with many votes fill early, so they get a short walk of their own.
        count = np.bincount(votes.indices, minlength=votes.shape[1])
        band = np.log(np.maximum(count / k, 1)) // np.log(6)
        groups = [np.flatnonzero(band == level) for level in np.unique(band)]
        self.bands = [(at, votes[:, at], np.minimum(count[at], k)) for at in groups]
        self.width = votes.shape[1]

    def sums(self, order: IntArray, weight: FloatArray, absolute: bool = False) -> FloatArray:
        """The sums of weight x vote and of weight, for each row of `order`: 2 x rows x columns."""
        sums = np.empty((2, len(order), self.width), np.float32)
        for at, votes, quota in self.bands:
            cells = votes.indptr.view(np.uint32), votes.indices.view(np.uint32), votes.data
            sums[:, :, at] = _walk(order, weight, *cells, quota.astype(np.int32), absolute)
        return sums


@njit(cache=True, nogil=True)
def _walk(
    order: IntArray,
    weight: FloatArray,
    starts: IntArray,
    at: IntArray,
    votes: FloatArray,
    quota: IntArray,
    absolute: bool,
) -> FloatArray:
    sums = np.zeros((2, len(order), len(quota)), np.float32)
    for row in range(len(order)):
        top, bottom = sums[0, row], sums[1, row]
        room, total_room = quota.copy(), quota.sum()
        end = order.shape[1]
        while end and weight[row, end - 1] == 0:  # zeros add nothing, once no other weight follows
            end -= 1
        for place in range(end):
            voter, w = order[row, place], weight[row, place]
            if total_room == 0:
                break
            size = abs(w) if absolute else w
            for cell in range(starts[voter], starts[voter + 1]):
                column = at[cell]
                if room[column]:
                    room[column] -= 1
                    total_room -= 1
                    top[column] += w * votes[cell]
                    bottom[column] += size
    return sums
