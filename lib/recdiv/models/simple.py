"""Two models that know nothing about the user."""

import numpy as np

from recdiv.arrays import FloatArray, IntArray, random_stream
from recdiv.models.base import Model


class GlobalRanking(Model):
    """The most popular items, for everyone."""

    def score(self, users: IntArray) -> FloatArray:
        return np.tile(self.data.item_degree.astype(np.float32), (len(users), 1))


class Random(Model):
    """Items drawn by lot: the floor that every model should beat."""

    def score(self, users: IntArray) -> FloatArray:
        scores = np.empty((len(users), self.data.n_items), np.float32)
        for row, user in zip(scores, users, strict=True):
            # A stream a user, so that a list is the same whoever else is in the block.
            random_stream(self.seed, f"lot {user}").random(dtype=np.float32, out=row)
        return scores
