"""What user-based and item-based filtering share: finding the nearest, and holding their vote."""

from dataclasses import KW_ONLY, dataclass

import numpy as np

from recdiv.arrays import FloatArray, IntArray
from recdiv.compiling import compiled
from recdiv.errors import check_choice
from recdiv.models.base import Model, is_built_in
from recdiv.models.ranking import HIDDEN, top_items
from recdiv.models.similarity import Votes
from recdiv.products import LANES, Cells, by_panel, cells, padded, registers, row_major

NEAREST = 40  # how many vote on a list: the usual value in other libraries, and not tuned
ROUNDING = 1e-6  # what single precision can leave of similarities that cancel exactly


@dataclass
class Neighbourhood(Model):
    """Predicts ratings by Eq. 2, and ranks lists by the `votes` of the nearest neighbours."""

    _: KW_ONLY
    lists: str = "votes"

    predicts_ratings = True

    def __post_init__(self) -> None:
        check_choice("lists", self.lists, ("votes", "predicted"))

    def votes(self, users: IntArray) -> FloatArray:
        """Section 4.2.2's sum of similarity x rating, shaped like `score(users)`."""
        raise NotImplementedError

    @property
    def ranks_by_score(self) -> bool:
        return self.lists == "predicted" or not is_built_in(type(self).score)

    def list_scores(self, users: IntArray) -> FloatArray:
        return self.checked_scores(users) if self.ranks_by_score else self.votes(users)


def predicted_rating(
    mean: FloatArray, numerator: FloatArray, denominator: FloatArray
) -> FloatArray:
    """The mean plus the voters' weighted deviations (Eq. 2); the mean if the weights sum to 0."""
    return mean + quotient(numerator, denominator)


def quotient(top: FloatArray, bottom: FloatArray) -> FloatArray:
    """top / bottom, or 0 where bottom is 0 but for rounding. NumPy's masks are slow here."""
    top, bottom = np.broadcast_arrays(top, bottom)
    result = np.array(top, np.result_type(top, np.float32), order="C")
    _divide_in_place(result.ravel(), np.ascontiguousarray(bottom, result.dtype).ravel())
    return result


@compiled
def _divide_in_place(top: FloatArray, bottom: FloatArray) -> None:
    for i in range(len(top)):
        top[i] = top[i] / bottom[i] if abs(bottom[i]) > np.float32(ROUNDING) else np.float32(0)


def nearest(
    similarity: FloatArray, block: IntArray, k: int, tie_order: IntArray
) -> tuple[IntArray, FloatArray]:
    """For each of a block (columns), the k most similar other rows and their similarities."""
    ranked = row_major(similarity.T)
    ranked += 8  # drops the last few bits, so that the seed breaks a tie and rounding does not
    own = np.arange(len(block))
    ranked[own, block] = HIDDEN
    neighbours = top_items(ranked, max(1, min(k, len(similarity) - 1)), tie_order)
    return neighbours, similarity[neighbours, own[:, None]]


def sort_keys(similarity: FloatArray, tie_order: IntArray, above: float) -> IntArray:
    """For each column, the rows above some similarity, nearest first, as sorted integers.

    The high half of a key holds the similarity and the low half the row's place in `tie_order`.
    NumPy sorts such integers several times faster than it does a stable argsort.
    """
    most = np.count_nonzero(similarity > above, axis=0).max(initial=0)
    keys = np.zeros((similarity.shape[1], most), np.int64)
    found = np.zeros(len(keys), np.int64)
    _fill_keys(np.ascontiguousarray(similarity), tie_order, above, keys, found)
    keys.sort(axis=1)
    return keys


@compiled
def _fill_keys(
    similarity: FloatArray, tie_order: IntArray, above: float, keys: IntArray, found: IntArray
) -> None:
    for place, row in enumerate(tie_order):
        any_above = False
        for column in range(len(keys)):
            any_above |= similarity[row, column] > above
        for column in range(len(keys) if any_above else 0):
            if similarity[row, column] > above:
                bits = np.float32(similarity[row, column]).view(np.int32)
                size = np.int64(bits & 0x7FFFFFFF)
                keys[column, found[column]] = ((size if bits < 0 else -size) << 32) + place
                found[column] += 1


def nearness_rank(similarity: FloatArray, tie_order: IntArray) -> IntArray:
    """Each row's rank within its column: 0 for the most similar."""
    rank = np.empty(similarity.shape, np.uint16 if len(similarity) < 2**15 else np.uint32)
    rows = tie_order[sort_keys(similarity, tie_order, HIDDEN) & 0xFFFFFFFF]
    np.put_along_axis(rank.T, rows, np.arange(rows.shape[1], dtype=rank.dtype), axis=1)
    return rank


def nearest_voter_sums(
    by_item: Votes, similarity: FloatArray, rank: IntArray, k: int, absolute: bool
) -> FloatArray:
    """Eq. 2's numerator and denominator over only the k voters of each item who rank nearest."""

    def panel(users: slice) -> FloatArray:
        dense = padded(similarity[:, users]), padded(rank[:, users], rank.dtype)
        sums = np.empty((2, by_item.deviation.shape[0], LANES), np.float32)
        _nearest_sums(cells(by_item.deviation), *dense, k, absolute, sums)
        return sums

    return by_panel(panel, similarity.shape[1])


@compiled(fastmath={"contract"})
def _nearest_sums(
    by_item: Cells, similarity: FloatArray, rank: IntArray, k: int, absolute: bool, sums: FloatArray
) -> None:
    # For all lanes at once, find bit by bit the highest cutoff that admits at most k voters.
    cutoff, admitted = registers(rank), registers(rank)
    top, bottom = registers(similarity), registers(similarity)
    (starts, voter, vote), bits = by_item, int(np.log2(len(rank))) + 1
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
