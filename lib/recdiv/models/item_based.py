"""Item-based collaborative filtering."""

from dataclasses import dataclass
from threading import Lock
from typing import Self

import numpy as np

from recdiv.arrays import NO_ITEM, FloatArray, IntArray, Sparse, divide
from recdiv.blocks import map_blocks, require_memory
from recdiv.compiling import compiled
from recdiv.data.dataset import Dataset
from recdiv.errors import check_choice, check_number
from recdiv.models.neighbours import NEAREST, Neighbourhood, nearest, predicted_rating, sort_keys
from recdiv.models.similarity import Votes, pearson
from recdiv.products import LANES, by_panel, columns, padded, product, registers, row_major

VOTERS = 80  # how many of the user's items vote on a rating, as chosen on validation data
_one_at_a_time = Lock()


@dataclass
class IICF(Neighbourhood):
    """Item-based collaborative filtering (Sarwar et al. 2001).

    Two items' adjusted cosine is that of their ratings, centred on each user's mean. Only positive
    similarities count. A predicted rating takes the cosine over the users who rated both, as Eq. 1
    does. Votes take it over all users, or an item's nearest would be those with one user in common.

    Args:
        neighbours: a predicted rating is the weighted mean over this many of the user's items
            (80 if None), and votes are summed over this many of an item's nearest (40 if None).
        centred: predict from deviations from the items' means, not from raw ratings.
        model_size: how many similar items are remembered for each item, to predict ratings.
        lists: rank by the "votes" of the user's items, or by "predicted" ratings.
    """

    neighbours: int | None = None
    centred: bool = True
    model_size: int = 2000

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.neighbours is not None:
            check_number("neighbours", self.neighbours, 1, whole=True)
        check_choice("centred", self.centred, (True, False))
        check_number("model_size", self.model_size, 1, whole=True)

    def fit(self, data: Dataset) -> Self:
        self._remembered: tuple[IntArray, Sparse] | None = None
        if not self.ranks_by_score:
            self.ratings, self.weights = data.matrix(data.positive_rating), self._nearest_items()
        return self

    def _nearest_items(self) -> Sparse:
        """A row for each item, with the similarities of its nearest."""
        data, k = self.data, self.neighbours or NEAREST
        deviation = (data.rating - data.user_mean[data.user]).round(10)
        scale = divide(1, np.sqrt(np.bincount(data.item, deviation**2, data.n_items)))
        unit = data.matrix(deviation * scale[data.item]).T.tocsr()

        def of_block(items: IntArray) -> tuple[IntArray, FloatArray]:
            return nearest(product(unit, columns(unit, items)), items, k, self.tie_order)

        blocks = map_blocks(of_block, np.arange(data.n_items))
        others, cosines = map(np.concatenate, zip(*blocks, strict=True))
        kept = (cosines > 0) & (others != NO_ITEM)
        starts = np.append(0, kept.sum(axis=1).cumsum()).astype(np.int32)
        return Sparse((cosines[kept], others[kept], starts), (data.n_items, data.n_items))

    def votes(self, users: IntArray) -> FloatArray:
        return row_major(product(self.weights, columns(self.ratings, users)).T)

    def score(self, users: IntArray) -> FloatArray:
        with _one_at_a_time:  # lists need none of this, so it waits for the first prediction
            keys, deviation = self._remembered = self._remembered or self._remember()

        def panel(some: slice) -> FloatArray:
            votes, rated = (padded(columns(m, users[some])) for m in (deviation, self.data.seen))
            sums = np.empty((2, len(keys), LANES), np.float32)
            voting = np.where(
                rated.any(axis=1).take(self.tie_order), self.tie_order.astype(int), NO_ITEM
            )
            _first_votes(keys, voting, votes, rated, self.neighbours or VOTERS, sums)
            return sums

        mean = self.data.item_mean[:, None] if self.centred else self.data.user_mean[users]
        return predicted_rating(mean.astype(np.float32), *by_panel(panel, len(users))).T

    def _remember(self) -> tuple[IntArray, Sparse]:
        """Each item's sort keys, padded with 0, and the deviations with which users vote."""
        data, size = self.data, min(self.model_size, self.data.n_items)
        require_memory(8 * data.n_items * size, "IICF", "lower its model_size")
        remembered = np.zeros((data.n_items, size), np.int64)
        by_item = Votes.around(data.user_mean[data.user], data).transposed()

        def remember(items: IntArray) -> None:
            cosine = pearson(by_item, items)
            cosine[items, np.arange(len(items))] = 0
            keys = sort_keys(cosine, self.tie_order, above=0.0)
            remembered[items, : keys.shape[1]] = keys[:, :size]

        # Items of like degree have like numbers of neighbours, so their blocks need little padding.
        map_blocks(remember, np.argsort(data.item_degree))
        mean = data.item_mean[data.item] if self.centred else data.user_mean[data.user]
        return remembered, Votes.around(mean, data).deviation


@compiled(fastmath={"contract"})
def _first_votes(
    keys: IntArray, items: IntArray, votes: FloatArray, rated: FloatArray, k: int, sums: FloatArray
) -> None:
    """Walk down each item's neighbours for all lanes at once; each takes the first k it rated.

    `items` are in the order of ties, with -1 for those that no lane has rated.
    """
    top, bottom, room = registers(votes), registers(votes), registers(votes)
    for item in range(len(keys)):
        for lane in range(LANES):
            top[lane], bottom[lane], room[lane] = 0, 0, k
        for key in keys[item]:
            if key == 0:
                break
            other, cosine = items[key & 0xFFFFFFFF], np.int32(-(key >> 32)).view(np.float32)
            if other == NO_ITEM:
                continue
            for lane in range(LANES):
                weight = cosine if room[lane] > 0 else np.float32(0)
                top[lane] += weight * votes[other, lane]
                bottom[lane] += weight * rated[other, lane]
                room[lane] -= rated[other, lane]
        for lane in range(LANES):
            sums[0, item, lane], sums[1, item, lane] = top[lane], bottom[lane]
