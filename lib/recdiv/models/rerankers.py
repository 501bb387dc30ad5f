"""Models that choose a list from another model's best items."""

from collections.abc import Callable
from copy import copy, deepcopy
from dataclasses import KW_ONLY, dataclass, field
from functools import cached_property
from typing import Self

import numpy as np
from numba import njit

from recdiv.arrays import NO_ITEM, BoolArray, FloatArray, IntArray, divide
from recdiv.data.dataset import Dataset
from recdiv.errors import RecdivError, check_choice, check_number
from recdiv.metrics.diversity import (
    ITEM_SIMILARITIES,
    divergence,
    genre_votes,
    item_similarity,
    past_diversity,
)
from recdiv.models.base import Model
from recdiv.models.ease import EASE
from recdiv.products import product


@dataclass
class Reranker(Model):
    """Keeps the base model's scores, and changes which of its `pool` best items are listed."""

    base: Model = field(default_factory=EASE)
    strength: float = 0.5
    _: KW_ONLY
    pool: int = 100

    def __post_init__(self) -> None:
        if not isinstance(self.base, Model):
            raise RecdivError(f"a re-ranker wraps a model such as EASE(), not {self.base!r}")
        check_number("strength", self.strength, 0, 1)
        check_number("pool", self.pool, 1, 1000, whole=True)
        self.predicts_ratings = self.base.predicts_ratings  # type: ignore[misc]
        self.block_size = self.base.block_size  # type: ignore[misc]

    @cached_property
    def name(self) -> str:
        return f"{type(self).__name__}({self.base.name})"

    def fit(self, data: Dataset) -> Self:
        # The caller's model is never refitted under them; one already fitted here is reused.
        ready = getattr(self.base, "data", None) is data
        self.scorer = copy(self.base) if ready else deepcopy(self.base).fit(data)
        return self

    def score(self, users: IntArray) -> FloatArray:
        return self.scorer.score(users)

    def select(self, users: IntArray, scores: FloatArray, n: int) -> IntArray:
        pool = self.scorer.select(users, scores, max(self.pool, 2 * n))
        size = (pool != NO_ITEM).sum(axis=1)
        relevance = pool_relevance(np.take_along_axis(scores, pool, axis=1), pool != NO_ITEM)
        places = self.choose(users, pool, size, relevance, n)
        return np.where(places == NO_ITEM, NO_ITEM, np.take_along_axis(pool, places, axis=1))

    def choose(
        self, users: IntArray, pool: IntArray, size: IntArray, relevance: FloatArray, n: int
    ) -> IntArray:
        """For each user, the places in the pool of the items to list, in order."""
        raise NotImplementedError


def pool_relevance(scores: FloatArray, filled: BoolArray) -> FloatArray:
    """A pool's scores stretched over [0, 1], so that one strength suits any base model."""
    scores = np.where(filled, scores, 0).astype(float)
    low = scores.min(axis=1, keepdims=True, where=filled, initial=scores.max(initial=0))
    above = (scores - low) * filled
    return divide(above, above.max(axis=1, keepdims=True))


@dataclass
class DiversityMatched(Reranker):
    """Lists whose diversity (Eq. 6) is close to the user's own (Eq. 5).

    It maximises (1 - strength) x mean relevance - strength x `|list diversity - target|` / typical,
    where typical is the mean diversity of users' histories, which varies with the genres in use.

    Args:
        strength: 0 keeps the base model's lists; 1 cares only for Eq. 4.
        target: each user's "own" diversity, or one "common" mean for all, as a control.
        item_similarity: as in PCF.
    """

    strength: float = 0.3
    _: KW_ONLY
    target: str = "own"
    item_similarity: str = "matching"

    def __post_init__(self) -> None:
        super().__post_init__()
        check_choice("target", self.target, ("own", "common"))
        check_choice("item_similarity", self.item_similarity, ITEM_SIMILARITIES)

    def fit(self, data: Dataset) -> Self:
        super().fit(data)
        own = past_diversity(data, self.item_similarity)
        self.typical = float(divide(np.nansum(own), np.count_nonzero(data.user_degree)))
        self.goal = own if self.target == "own" else np.full(data.n_users, self.typical)
        return self

    def choose(
        self, users: IntArray, pool: IntArray, size: IntArray, relevance: FloatArray, n: int
    ) -> IntArray:
        genres = self.data.genres[pool]
        distance = 1 - item_similarity(genres, genres, self.item_similarity)
        gain, cost = (1 - self.strength) * relevance, self.strength / (self.typical or 1)
        places = np.full((len(users), n), NO_ITEM)
        for row, goal in enumerate(self.goal[users]):
            chosen = swap_towards(goal, cost, gain[row, : size[row]], distance[row], n)
            places[row, : len(chosen)] = chosen
        return places


@njit(cache=True, nogil=True)
def swap_towards(
    goal: float, cost: float, gain: FloatArray, distance: FloatArray, n: int
) -> IntArray:
    """From the n best, make the best single swap until none raises mean gain - cost x error.

    The cost is raised in stages, so that cheap swaps are spent before dear ones. A user with no
    history has a goal of NaN, for which no swap is better.
    """
    n = min(n, len(gain))
    order = np.arange(len(gain))  # the first n are the list
    to_list = distance[:n].sum(axis=0).astype(np.float64)  # each item's distance to the list
    for price in cost * np.array([1 / 16, 1 / 8, 1 / 4, 1 / 2, 1]):
        while n:
            total = to_list[order[:n]].sum()  # Eq. 6 is total / n^2
            best, leaving, entering = 1e-9 - price * abs(total / n**2 - goal), -1, -1
            for inside in range(n):
                for outside in range(n, len(gain)):
                    i, j = order[inside], order[outside]
                    swapped = total + 2 * (to_list[j] - to_list[i] - distance[i, j])
                    value = (gain[j] - gain[i]) / n - price * abs(swapped / n**2 - goal)
                    if value > best:
                        best, leaving, entering = value, inside, outside
            if leaving < 0:
                break
            to_list += distance[order[entering]] - distance[order[leaving]]
            order[leaving], order[entering] = order[entering], order[leaving]
    return np.sort(order[:n])


@dataclass
class MMR(Reranker):
    """Maximal marginal relevance: the same push towards variety for every user.

    Each place goes to the item with the highest (1 - strength) x relevance - strength x its
    greatest Eq. 3 similarity to an item already listed.
    """

    strength: float = 0.4

    def choose(
        self, users: IntArray, pool: IntArray, size: IntArray, relevance: FloatArray, n: int
    ) -> IntArray:
        similarity = item_similarity(self.data.genres[pool], self.data.genres[pool])
        closest, rows = np.zeros(pool.shape), np.arange(len(users))

        def penalty(last: IntArray | None) -> FloatArray:
            if last is not None:
                np.maximum(closest, similarity[rows, last], out=closest)
            return closest

        return greedy((1 - self.strength) * relevance, self.strength, penalty, size, n)


@dataclass
class Calibrated(Reranker):
    """Lists whose mix of genres is the user's own (Steck 2018).

    Each place goes to the item that most raises (1 - strength) x total relevance - strength x the
    divergence of the list's genre mix from the history's.
    """

    strength: float = 0.5

    def fit(self, data: Dataset) -> Self:
        super().fit(data)
        self.votes = genre_votes(data.genres)
        self.past = product(data.seen, self.votes)
        return self

    def choose(
        self, users: IntArray, pool: IntArray, size: IntArray, relevance: FloatArray, n: int
    ) -> IntArray:
        past, votes = self.past[users, :, None], self.votes[pool].swapaxes(1, 2).copy()
        with_each, rows = votes.copy(), np.arange(len(users))  # the list's votes, were it added

        def penalty(last: IntArray | None) -> FloatArray:
            if last is not None:
                np.add(with_each, votes[rows, :, last, None], out=with_each)
            return divergence(past, with_each)

        return greedy((1 - self.strength) * relevance, self.strength, penalty, size, n)


def greedy(
    gain: FloatArray,
    cost: float,
    penalty: Callable[[IntArray | None], FloatArray],
    size: IntArray,
    n: int,
) -> IntArray:
    """Fill every list a place at a time. `penalty` is told the last choices and prices the next."""
    gain = np.where(np.arange(gain.shape[1]) < size[:, None], gain, -np.inf)
    places, last = np.full((len(gain), n), NO_ITEM), None
    for place in range(n):
        last = np.argmax(gain - cost * penalty(last), axis=1)
        places[:, place] = np.where(place < size, last, NO_ITEM)
        gain[np.arange(len(gain)), last] = -np.inf
    return places
