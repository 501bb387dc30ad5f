"""Item-based collaborative filtering."""

from dataclasses import dataclass
from typing import Self

import numpy as np
from numba import njit

from recdiv.arrays import FloatArray, IntArray
from recdiv.blocks import map_blocks, require_memory
from recdiv.data.dataset import Dataset
from recdiv.errors import check_choice, check_number
from recdiv.models.base import Model
from recdiv.models.neighbours import Votes, sort_key
from recdiv.models.user_based import predicted_rating
from recdiv.products import LANES, Cells, by_panel, cells, columns, padded, registers


@dataclass
class IICF(Model):
    """A weighted mean of the user's ratings of the most similar items (Sarwar et al. 2001).

    The adjusted cosine of two items is Eq. 1 turned on its side: ratings are centred on each
    user's mean, and summed over the users who rated both. Only positive similarities count.

    Args:
        neighbours: how many of the user's items vote.
        centred: vote with deviations from the items' means, not with raw ratings.
        model_size: how many similar items are remembered for each item.
    """

    neighbours: int = 80
    centred: bool = True
    model_size: int = 2000

    predicts_ratings = True

    def __post_init__(self) -> None:
        check_number("neighbours", self.neighbours, 1, whole=True)
        check_choice("centred", self.centred, (True, False))
        check_number("model_size", self.model_size, 1, whole=True)

    def fit(self, data: Dataset) -> Self:
        shape = data.n_items, min(self.model_size, data.n_items)
        require_memory(8 * shape[0] * shape[1], "IICF", "lower its model_size")
        self.nearest = np.zeros(shape, np.int64)  # sort keys, best first; 0 ends a row
        by_user = Votes.around(data.user_mean[data.user], data).deviation
        raters, rated = cells(by_user.T.tocsr()), cells(by_user)
        tie_place = np.argsort(self.tie_order)

        def remember_nearest(items: IntArray) -> None:
            keys = adjusted_cosines(items, raters, rated, tie_place)
            keys.sort(axis=1)
            self.nearest[items, : keys.shape[1]] = keys[:, : shape[1]]

        # Items of like degree have like numbers of neighbours, so their blocks need little padding.
        map_blocks(remember_nearest, np.argsort(data.item_degree))
        mean = data.item_mean[data.item] if self.centred else data.user_mean[data.user]
        self.votes = Votes.around(mean, data).deviation
        return self

    def score(self, users: IntArray) -> FloatArray:
        def panel(some: slice) -> FloatArray:
            votes, rated = (padded(columns(m, users[some])) for m in (self.votes, self.data.seen))
            return _first_votes(self.nearest, self.tie_order, votes, rated, self.neighbours)

        mean = self.data.item_mean[:, None] if self.centred else self.data.user_mean[users]
        return predicted_rating(mean.astype(np.float32), *by_panel(panel, len(users))).T


@njit(cache=True, nogil=True)
def adjusted_cosines(
    items: IntArray, by_item: Cells, by_user: Cells, tie_place: IntArray
) -> IntArray:
    """For each item, a sort key for every other with a positive cosine, padded with 0.

    A loop over co-ratings, not Eq. 1's three products: most pairs of items have no rater in common.
    """
    (item_starts, rater, own), (user_starts, rated, theirs) = by_item, by_user
    keys, widest = np.zeros((len(items), len(tie_place)), np.int64), 0
    for row, item in enumerate(items):
        sums, found = np.zeros((len(tie_place), 3), np.float32), 0
        for cell in range(item_starts[item], item_starts[item + 1]):
            x, user = own[cell], rater[cell]
            for pair in range(np.uint64(user_starts[user]), np.uint64(user_starts[user + 1])):
                y, other = theirs[pair], rated[pair]
                sums[other, 0] += x * y
                sums[other, 1] += x * x
                sums[other, 2] += y * y
        for other in range(len(tie_place)):
            if sums[other, 0] > 0 and other != item:
                cosine = np.float32(sums[other, 0] / np.sqrt(sums[other, 1] * sums[other, 2]))
                keys[row, found] = sort_key(cosine.view(np.int32), tie_place[other])
                found += 1
        widest = max(widest, found)
    return keys[:, :widest]


@njit(cache=True, nogil=True, fastmath={"contract"})
def _first_votes(
    nearest: IntArray, tie_order: IntArray, votes: FloatArray, rated: FloatArray, k: int
) -> FloatArray:
    """Walk down each item's neighbours for all lanes at once; each takes the first k it rated."""
    sums = np.empty((2, len(nearest), LANES), np.float32)
    top, bottom, room = registers(votes), registers(votes), registers(votes)
    for item in range(len(nearest)):
        for lane in range(LANES):
            top[lane], bottom[lane], room[lane] = 0, 0, k
        for key in nearest[item]:
            if key == 0:
                break
            other, cosine = tie_order[key & 0xFFFFFFFF], np.int32(-(key >> 32)).view(np.float32)
            for lane in range(LANES):
                weight = cosine if room[lane] > 0 else np.float32(0)
                top[lane] += weight * votes[other, lane]
                bottom[lane] += weight * rated[other, lane]
                room[lane] -= rated[other, lane]
        for lane in range(LANES):
            sums[0, item, lane], sums[1, item, lane] = top[lane], bottom[lane]
    return sums
