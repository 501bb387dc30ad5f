"""What every recommender shares: ids in and out, blocks, hiding what was seen, and ranking."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from functools import cached_property, wraps
from typing import Any, ClassVar, Self

import numpy as np
import pandas as pd

from recdiv.arrays import NO_ITEM, FloatArray, IntArray, random_stream
from recdiv.blocks import BLOCK_SIZE, map_blocks
from recdiv.data.dataset import Dataset
from recdiv.errors import RecdivError, UnsuitableData, check_number
from recdiv.models.ranking import HIDDEN, top_items


@dataclass
class Model:
    """Subclass this with a `fit(data)` and a `score(users)`, and get the rest.

    Set `predicts_ratings = True` if the scores are on the rating scale.
    """

    seed: int = field(default=0, kw_only=True)

    predicts_ratings: ClassVar[bool] = False
    block_size: ClassVar[int] = BLOCK_SIZE

    def __init_subclass__(cls) -> None:
        if "fit" in vars(cls):
            cls.fit = _with_bookkeeping(cls.fit)  # type: ignore[method-assign]

    def fit(self, data: Dataset) -> Self:
        """Learn from the ratings. A subclass's fit need not call this, nor return anything."""
        if not isinstance(data, Dataset):
            raise RecdivError("fit takes a Dataset: see recdiv.load and Dataset.from_frames")
        if self.predicts_ratings and data.clicks:
            raise UnsuitableData(f"{self.name} predicts ratings, and {data.name} has only clicks")
        check_number("seed", self.seed, whole=True)
        self.data = data
        self.tie_order = (
            random_stream(self.seed, "ties").permutation(data.n_items).astype(np.uint32)
        )
        return self

    def score(self, users: IntArray) -> FloatArray:
        """A row for each of `users` (positions in `data.users`) and a column for every item."""
        raise RecdivError(f"{self.name} has no score(self, users) method")

    def select(self, users: IntArray, scores: FloatArray, n: int) -> IntArray:
        """Each user's list, as item positions, from scores that hide the non-candidates."""
        return top_items(scores, n, self.tie_order)

    @cached_property
    def name(self) -> str:
        return type(self).__name__

    def checked_scores(self, users: IntArray) -> FloatArray:
        """`score`, as a fresh array that is known to be of the right shape and finite."""
        scores = np.asarray(self.score(users))
        scores = np.array(scores, np.result_type(scores, np.float32), order="C")
        shape = (len(users), self.data.n_items)
        if scores.shape != shape:
            raise RecdivError(f"{self.name}.score returned shape {scores.shape}, not {shape}")
        if not np.isfinite(scores).all():
            raise RecdivError(f"{self.name}.score returned NaN or infinity")
        return scores

    def hide_seen(self, users: IntArray, scores: FloatArray) -> FloatArray:
        scores[self.data.seen[users].nonzero()] = HIDDEN
        return scores

    def predict(self, users: Iterable[Any], items: Iterable[Any], clip: bool = True) -> FloatArray:
        """The score of each (user, item) pair. Ratings are clipped to the scale unless told not."""
        data = self._fitted_data()
        user, item = data.user_positions(users), data.item_positions(items)
        if len(user) != len(item) and 1 not in (len(user), len(item)):
            raise RecdivError(f"predict takes pairs, not {len(user)} users and {len(item)} items")
        user, item = np.broadcast_arrays(user, item)
        by_user = np.argsort(user, kind="stable")
        sorted_users = user[by_user]
        predicted = np.empty(len(user))

        def predict_block(block: IntArray) -> None:
            pairs = by_user[slice(*np.searchsorted(sorted_users, [block[0], block[-1] + 1]))]
            rows = np.searchsorted(block, user[pairs])
            predicted[pairs] = self.checked_scores(block)[rows, item[pairs]]

        if len(user):
            map_blocks(predict_block, np.unique(user), self.block_size)
        return predicted.clip(*data.scale) if clip and self.predicts_ratings else predicted

    def recommend(self, n: int = 20, users: Iterable[Any] | None = None) -> pd.DataFrame:
        """Each user's n best unseen items, or all that are left: user, rank, item, score."""
        data = self._fitted_data()
        check_number("n", n, 1, whole=True)
        user = np.arange(data.n_users) if users is None else pd.unique(data.user_positions(users))

        def recommend_block(block: IntArray) -> tuple[IntArray, FloatArray]:
            scores = self.hide_seen(block, self.checked_scores(block))
            lists = self.select(block, scores, min(n, data.n_items))
            return lists, np.take_along_axis(scores, lists, axis=1)

        blocks = map_blocks(recommend_block, user, self.block_size)
        lists, scores = map(np.concatenate, zip(*blocks, strict=True))
        row, place = np.nonzero(lists != NO_ITEM)
        return pd.DataFrame(
            {
                "user": data.users[user[row]],
                "rank": place + 1,
                "item": data.items[lists[row, place]],
                "score": scores[row, place].astype(float),
            }
        )

    def _fitted_data(self) -> Dataset:
        if not hasattr(self, "data"):
            raise RecdivError(f"{self.name} is not fitted: call fit(data) first")
        return self.data


def _with_bookkeeping(fit: Callable[..., Any]) -> Any:
    @wraps(fit)
    def fit_and_return(self: Model, data: Dataset) -> Model:
        Model.fit(self, data)
        fit(self, data)
        return self

    return fit_and_return
