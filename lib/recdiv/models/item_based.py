"""Item-based collaborative filtering."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from recdiv.arrays import FloatArray, IntArray
from recdiv.blocks import map_blocks, require_memory
from recdiv.data.dataset import Dataset
from recdiv.errors import check_number
from recdiv.models.base import Model
from recdiv.models.neighbours import NearestVoters, Votes, nearest_first, pearson
from recdiv.models.user_based import predicted_rating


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

    neighbours: int = 40
    centred: bool = True
    model_size: int = 2000

    predicts_ratings = True
    block_size = 1024  # every block walks every item's neighbours, so fewer blocks are faster

    def __post_init__(self) -> None:
        check_number("neighbours", self.neighbours, 1, whole=True)
        check_number("model_size", self.model_size, 1, whole=True)

    def fit(self, data: Dataset) -> Self:
        shape = data.n_items, min(self.model_size, data.n_items)
        require_memory(8 * shape[0] * shape[1], "IICF", "lower its model_size")
        self.order, self.weight = np.empty(shape, np.uint32), np.empty(shape, np.float32)
        by_item = Votes.around(data.user_mean[data.user], data).transposed()

        def remember_nearest(items: IntArray) -> None:
            similarity = np.maximum(pearson(by_item, items), 0)
            similarity[items, np.arange(len(items))] = 0
            order, weight = nearest_first(similarity.T, self.tie_order)
            self.order[items], self.weight[items] = order[:, : shape[1]], weight[:, : shape[1]]

        map_blocks(remember_nearest, np.arange(data.n_items))
        mean = data.item_mean[data.item] if self.centred else data.user_mean[data.user]
        self.votes = Votes.around(mean, data).deviation
        return self

    def score(self, users: IntArray) -> FloatArray:
        voters = NearestVoters(self.votes[users].T.tocsr(), self.neighbours)
        mean = self.data.item_mean[:, None] if self.centred else self.data.user_mean[users]
        return predicted_rating(mean.astype(np.float32), *voters.sums(self.order, self.weight)).T
