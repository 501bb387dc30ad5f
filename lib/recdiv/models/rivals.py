"""Four well-known re-rankers. Each fills a list greedily, one place at a time."""

from collections.abc import Callable
from dataclasses import KW_ONLY, dataclass
from typing import Self

import numpy as np

from recdiv.arrays import NO_ITEM, FloatArray, IntArray, divide
from recdiv.data.dataset import Dataset
from recdiv.errors import check_choice
from recdiv.metrics.distances import GenreBits, pool_distances
from recdiv.metrics.diversity import divergence, genre_distribution
from recdiv.models.reranking import Reranker

Penalty = Callable[[IntArray | None], FloatArray]
RIDGE = 0.01  # added to DPP's diagonal, or a second item of the same genres could never be listed


class Greedy(Reranker):
    """Each place goes to the best item by (1 - strength) x relevance - strength x penalty."""

    def fit(self, data: Dataset) -> Self:
        self.genres = GenreBits.of(data)
        return self

    def penalty(self, users: IntArray, pool: IntArray, relevance: FloatArray, n: int) -> Penalty:
        """A function that is told the places last chosen, and prices each pool's items."""
        raise NotImplementedError

    def strengths(self, users: IntArray) -> FloatArray:
        return np.full(len(users), float(self.strength))

    def choose_places(
        self, users: IntArray, pool: IntArray, size: IntArray, relevance: FloatArray, n: int
    ) -> IntArray:
        strength, penalty = self.strengths(users)[:, None], self.penalty(users, pool, relevance, n)
        in_pool = np.arange(pool.shape[1]) < size[:, None]
        gain = np.where(in_pool, (1 - strength) * relevance, -np.inf)
        places, rows, last = np.empty((len(users), n), int), np.arange(len(users)), None
        for place in range(n):
            places[:, place] = last = np.argmax(gain - strength * penalty(last), axis=1)
            gain[rows, last] = -np.inf
        return np.where(in_pool[:, :n], places, NO_ITEM)

    def similarity(self, pool: IntArray, places: IntArray) -> FloatArray:
        """Eq. 3 between the item at one place of each pool and the whole pool."""
        return 1 - pool_distances(self.genres, pool[np.arange(len(pool)), places], pool)


@dataclass
class MMR(Greedy):
    """Maximal marginal relevance: the same push towards variety for every user.

    The penalty is an item's greatest Eq. 3 similarity to one already listed.
    """

    strength: float = 0.4

    def penalty(self, users: IntArray, pool: IntArray, relevance: FloatArray, n: int) -> Penalty:
        closest = np.zeros(pool.shape)

        def after(last: IntArray | None) -> FloatArray:
            if last is not None:
                np.maximum(closest, self.similarity(pool, last), out=closest)
            return closest

        return after


@dataclass
class DPP(Greedy):
    """A determinantal point process, maximised greedily (Chen et al. 2018).

    The penalty is the fall in the log determinant of the list's Eq. 3 similarities, which have
    0.01 added on the diagonal.
    """

    strength: float = 0.02

    def penalty(self, users: IntArray, pool: IntArray, relevance: FloatArray, n: int) -> Penalty:
        factor = np.zeros((len(pool), n, pool.shape[1]), np.float32)  # Cholesky's, a row a place
        unexplained = np.full(pool.shape, 1 + RIDGE, np.float32)
        rows, places = np.arange(len(pool)), iter(range(n))

        def after(last: IntArray | None) -> FloatArray:
            if last is not None:
                place = next(places)
                explained = (factor[rows, None, :place, last] @ factor[:, :place])[:, 0]
                new = self.similarity(pool, last).astype(np.float32) - explained
                factor[:, place] = new = new / np.sqrt(unexplained[rows, last, None])
                np.maximum(unexplained - new**2, RIDGE, out=unexplained)
            return -np.log(unexplained)

        return after


@dataclass
class XQuAD(Greedy):
    """xQuAD (Santos et al. 2010): rewards an item for the user's genres that the list still lacks.

    The reward is the sum over genres of P(genre | user) x P(item | genre) x the product of
    1 - P(listed item | genre). P(item | genre) is the item's relevance if it has the genre.

    Args:
        adaptive: a user's strength is scaled by the share of users whose histories spread over the
            genres no more evenly than theirs, by entropy. This is our reading of the idea of
            Di Noia et al. (2014).
    """

    strength: float = 0.9
    _: KW_ONLY
    adaptive: bool = False

    def __post_init__(self) -> None:
        super().__post_init__()
        check_choice("adaptive", self.adaptive, (True, False))

    def fit(self, data: Dataset) -> Self:
        self.interest = genre_distribution(data)
        entropy = -(self.interest * np.log(self.interest.clip(min=1e-20))).sum(axis=1).round(5)
        self.propensity = np.searchsorted(np.sort(entropy), entropy, "right") / len(entropy)
        return self

    def strengths(self, users: IntArray) -> FloatArray:
        return super().strengths(users) * (self.propensity[users] if self.adaptive else 1)

    def penalty(self, users: IntArray, pool: IntArray, relevance: FloatArray, n: int) -> Penalty:
        serves = self.data.genres[pool] * relevance[:, :, None].astype(np.float32)
        lacking, rows = self.interest[users], np.arange(len(users))

        def after(last: IntArray | None) -> FloatArray:
            if last is not None:
                np.multiply(lacking, 1 - serves[rows, last], out=lacking)
            return -(serves @ lacking[:, :, None])[:, :, 0]

        return after


@dataclass
class Calibrated(Greedy):
    """Lists whose mix of genres is the user's own (Steck 2018).

    The penalty is the divergence of the list's genre mix from the history's, were the item added.
    """

    strength: float = 0.5

    def fit(self, data: Dataset) -> Self:
        self.past = genre_distribution(data)
        return self

    def penalty(self, users: IntArray, pool: IntArray, relevance: FloatArray, n: int) -> Penalty:
        genres = self.data.genres[pool].swapaxes(1, 2).astype(np.float32, order="C")
        votes = divide(genres, genres.sum(axis=1, keepdims=True))
        with_each, rows = votes.copy(), np.arange(len(users))

        def after(last: IntArray | None) -> FloatArray:
            if last is not None:
                np.add(with_each, votes[rows, :, last, None], out=with_each)
            return divergence(self.past[users, :, None], with_each)

        return after
