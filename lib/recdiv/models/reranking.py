"""What every re-ranker shares: a pool of another model's best items, and a list chosen from it."""

from collections.abc import Iterable, Sequence
from copy import copy, deepcopy
from dataclasses import KW_ONLY, dataclass, field
from typing import Any

import numpy as np

from recdiv.arrays import NO_ITEM, FloatArray, IntArray, divide
from recdiv.blocks import interruptible
from recdiv.data.dataset import Dataset
from recdiv.errors import RecdivError, check_choice, check_number
from recdiv.models.base import Model
from recdiv.models.ease import EASE
from recdiv.models.ranking import HIDDEN

CELLS = 2**23  # the most that a table of users x pool x (places or genres) may hold


@dataclass
class Reranker(Model):
    """Subclass this with a `choose(user, pool, relevance, n)`, and get the rest.

    Args:
        base: the model whose best items form the pool. Its predictions and errors are kept.
        strength: from 0 to 1; how far to depart from the base model.
        pool: how many items there are to choose from, or twice the list's length if that is more.
        resort: list the chosen items in the base model's order, rather than in the order chosen.
    """

    base: Model = field(default_factory=EASE)
    strength: Any = 0.5
    _: KW_ONLY
    pool: int = 100
    resort: bool = True

    def __post_init__(self) -> None:
        if not isinstance(self.base, Model):
            raise RecdivError(f"a re-ranker wraps a model such as EASE(), not {self.base!r}")
        if self.strength is not None or type(self).strength is not None:
            check_number("strength", self.strength, 0, 1)
        check_number("pool", self.pool, 1, 1000, whole=True)
        check_choice("resort", self.resort, (True, False))

    def choose(self, user: int, pool: IntArray, relevance: FloatArray, n: int) -> Sequence[int]:
        """Up to n of the items in `pool`: positions in `data.items`, best first.

        `user` is a position in `data.users`, and `relevance` holds the pool's scores, stretched
        from 1 down to 0.
        """
        raise RecdivError(f"{self.name} has no choose(self, user, pool, relevance, n) method")

    def choose_places(
        self, users: IntArray, pool: IntArray, size: IntArray, relevance: FloatArray, n: int
    ) -> IntArray:
        """`choose` for many users at once, as places in their pools, each of which has a `size`."""
        places = np.full((len(users), n), NO_ITEM)
        for row in interruptible(np.flatnonzero(size)):
            items = pool[row, : size[row]].astype(int)
            place = {item: i for i, item in enumerate(items.tolist())}
            chosen = self.choose(users[row], items, relevance[row, : size[row]], min(n, size[row]))
            listed: Any = chosen if isinstance(chosen, Iterable) else [None]
            found = [place.get(item) if np.isscalar(item) else None for item in listed]
            if len(found) > n or None in found or len(set(found)) < len(found):
                raise RecdivError(f"{self.name}.choose must give up to n different pool items")
            places[row, : len(found)] = found
        return places

    def select(self, users: IntArray, scores: FloatArray, n: int) -> IntArray:
        pool = self.scorer.best_items(users, scores, n, max(self.pool, 2 * n))
        size, relevance = (pool != NO_ITEM).sum(axis=1), pool_relevance(scores, pool)
        items, places = pool.clip(min=0).astype(np.uint32), np.empty((len(users), n), int)
        step = max(1, CELLS // (pool.shape[1] * max(n, self.data.genres.shape[1])))
        for at in interruptible(range(0, len(users), step)):
            part = slice(at, at + step)
            given = users[part], items[part], size[part], relevance[part]
            places[part] = self.choose_places(*given, n)
        if self.resort:
            places = np.sort(places.view(np.uint64), axis=1).view(np.int64)  # -1 goes last
        return np.where(places == NO_ITEM, NO_ITEM, np.take_along_axis(pool, places, axis=1))

    def best_items(self, users: IntArray, scores: FloatArray, n: int, size: int) -> IntArray:
        listed, rest = self.select(users, scores, n), scores.copy()
        row, place = np.nonzero(listed != NO_ITEM)
        rest[row, listed[row, place]] = HIDDEN
        both = np.hstack([listed, self.scorer.best_items(users, rest, n, size)[:, : size - n]])
        return np.take_along_axis(both, np.argsort(both == NO_ITEM, axis=1, kind="stable"), axis=1)

    def _begin_fit(self, data: Dataset) -> None:
        super()._begin_fit(data)
        # The caller's model is never refitted under them; one already fitted here is reused.
        ready = getattr(self.base, "data", None) is data
        self.scorer = copy(self.base) if ready else deepcopy(self.base).fit(data)

    def for_fold(self, fold: int, n_folds: int) -> Model:
        reranker: Any = copy(super().for_fold(fold, n_folds))
        reranker.base = reranker.base.for_fold(fold, n_folds)
        return reranker

    def score(self, users: IntArray) -> FloatArray:
        raise RecdivError(
            f"{self.name} chooses lists, and has no scores of its own: call its recommend, "
            "wrap it in a recdiv.Reranker, or score with its base model"
        )

    def checked_scores(self, users: IntArray) -> FloatArray:
        return self.scorer.checked_scores(users)

    def both_scores(self, users: IntArray) -> tuple[FloatArray, FloatArray]:
        return self.scorer.both_scores(users)

    def list_scores(self, users: IntArray) -> FloatArray:
        return self.scorer.list_scores(users)

    # Read from the base each time, since it may be replaced.
    name = property(lambda self: f"{type(self).__name__}({self.base.name})")
    predicts_ratings = property(lambda self: self.base.predicts_ratings)
    scores_every_item = property(lambda self: self.base.scores_every_item)
    ranks_by_score = property(lambda self: self.base.ranks_by_score)
    block_size = property(lambda self: self.base.block_size)


Reranker.base = EASE()  # for a subclass whose own __init__ sets none


def pool_relevance(scores: FloatArray, pool: IntArray) -> FloatArray:
    """A pool's scores stretched from 1 down to 0, so that one strength suits any base model."""
    best = np.where(pool == NO_ITEM, np.nan, np.take_along_axis(scores, pool, axis=1))
    best = -np.sort(-best, axis=1).astype(float)  # they follow the order of a re-ranked pool
    above = np.fmax(best - np.fmin.reduce(best, axis=1, keepdims=True), 0)
    return divide(above, above[:, :1])
