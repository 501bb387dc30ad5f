"""What every recommender shares: ids in and out, blocks, hiding what was seen, and ranking."""

import inspect
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field, fields
from functools import cached_property, wraps
from typing import Any, ClassVar, Self

import numpy as np
import pandas as pd

from recdiv.arrays import NO_ITEM, FloatArray, IntArray, random_stream
from recdiv.blocks import BLOCK_SIZE, map_blocks
from recdiv.data.dataset import Dataset
from recdiv.errors import RecdivError, UnsuitableData, check_number
from recdiv.models.ranking import HIDDEN, top_items
from recdiv.products import row_major, sum_rows


@dataclass
class Model:
    """Subclass this with a `fit(data)` and a `score(users)`, and get the rest.

    Set `predicts_ratings = True` if the scores are on the rating scale.
    """

    seed: int = field(default=0, kw_only=True)

    predicts_ratings: ClassVar[bool] = False
    scores_every_item: ClassVar[bool] = True
    block_size: ClassVar[int] = BLOCK_SIZE

    def __init_subclass__(cls) -> None:
        fits = [vars(c)["fit"] for c in cls.__mro__ if "fit" in vars(c) and c is not Model]
        if fits and not hasattr(fits[0], "keeps_books"):  # its own fit, or a mixin's
            cls.fit = _with_bookkeeping(fits[0])  # type: ignore[method-assign]

    def fit(self, data: Dataset) -> Self:
        """Learn from the ratings. A subclass's fit need not call this, nor return anything."""
        if getattr(self, "_fitting", None) is not data:
            self._begin_fit(data)
        return self

    def _begin_fit(self, data: Dataset) -> None:
        if not isinstance(data, Dataset):
            raise RecdivError("fit takes a Dataset: see recdiv.load and Dataset.from_frames")
        if self.predicts_ratings and data.clicks:
            raise UnsuitableData(f"{self.name} predicts ratings, and {data.name} has only clicks")
        check_number("seed", self.seed, whole=True)
        for name, default in ((setting.name, setting.default) for setting in fields(self)):
            meant = getattr(type(self), name, default)  # the inherited __init__ overrules it
            if vars(self).get(name, self) is default is not meant and meant != default:
                raise RecdivError(f"{type(self).__name__}.{name} needs a type and @dataclass")
        order = random_stream(self.seed, "ties").permutation(data.n_items)
        self.data, self.tie_order = data, order.astype(np.uint32)

    def score(self, users: IntArray) -> FloatArray:
        """A row for each of `users` (positions in `data.users`) and a column for every item."""
        raise RecdivError(f"{self.name} has no score(self, users) method")

    def checked_scores(self, users: IntArray) -> FloatArray:
        """`score`, as a fresh array that is known to be of the right shape and finite."""
        scores, shape = np.asarray(self.score(users)), (len(users), self.data.n_items)
        if scores.shape != shape:
            raise RecdivError(f"{self.name}.score returned shape {scores.shape}, not {shape}")
        if not np.isfinite(scores := row_major(scores)).all():
            raise RecdivError(f"{self.name}.score returned NaN or infinity")
        return scores

    @property
    def ranks_by_score(self) -> bool:
        """Whether `list_scores` are just the scores."""
        return True

    def list_scores(self, users: IntArray) -> FloatArray:
        """What lists are ranked by, as a fresh array."""
        return self.checked_scores(users)

    def both_scores(self, users: IntArray) -> tuple[FloatArray, FloatArray]:
        """The scores and the list scores, which may be one array."""
        scores = self.checked_scores(users)
        return scores, scores if self.ranks_by_score else self.list_scores(users)

    def hide_seen(self, users: IntArray, scores: FloatArray) -> FloatArray:
        return sum_rows(self.data.seen, users[:, None], HIDDEN, onto=scores)

    def select(self, users: IntArray, scores: FloatArray, n: int) -> IntArray:
        """Each user's list, as item positions, from scores that hide the non-candidates."""
        return top_items(scores, n, self.tie_order)

    def best_items(self, users: IntArray, scores: FloatArray, n: int, size: int) -> IntArray:
        """A re-ranker's pool: the list of n, and then the next best items, up to `size` in all."""
        return self.select(users, scores, size)

    def by_block(self, work: Callable[[IntArray], Any], users: IntArray) -> list[Any]:
        """`work` on blocks of users, which shrink if the catalogue is very large."""
        return map_blocks(work, users, min(self.block_size, 1 + 2**24 // self.data.n_items))

    def for_fold(self, fold: int, n_folds: int) -> "Model":
        """The model that an experiment is to copy and fit on one fold of a split."""
        choices = getattr(self, "tuned_by_fold", [])
        return choices[fold] if len(choices) == n_folds else self

    def share_work(self, store: dict[object, Any]) -> None:
        """An experiment offers each fitted model a store that lasts for one fold."""

    @cached_property
    def name(self) -> str:
        return type(self).__name__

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
            self.by_block(predict_block, np.unique(user))
        return predicted.clip(*data.scale) if clip and self.predicts_ratings else predicted

    def ranked(self, users: IntArray, n: int) -> tuple[IntArray, FloatArray]:
        """The users' lists of unseen items, in positions and padded with -1, and their scores."""

        def of_block(block: IntArray) -> tuple[IntArray, FloatArray]:
            scores = self.hide_seen(block, self.list_scores(block))
            lists = self.select(block, scores, n)
            return lists, np.take_along_axis(scores, lists, axis=1)

        lists, scores = zip(*self.by_block(of_block, users), strict=True)
        return np.concatenate(lists), np.concatenate(scores)

    def recommend(self, n: int = 20, users: Iterable[Any] | None = None) -> pd.DataFrame:
        """Each user's n best unseen items, or all that are left: user, rank, item, score."""
        data = self._fitted_data()
        check_number("n", n, 1, whole=True)
        user = np.arange(data.n_users) if users is None else pd.unique(data.user_positions(users))
        lists, scores = self.ranked(user, min(n, data.n_items))
        row, place = np.nonzero(lists != NO_ITEM)
        ids = {"user": data.users[user[row]], "rank": place + 1}
        ids["item"] = data.items[lists[row, place]]
        return pd.DataFrame(ids).assign(score=scores[row, place].astype(float))

    def _fitted_data(self) -> Dataset:
        if not hasattr(self, "data"):
            raise RecdivError(f"{self.name} is not fitted: call fit(data) first")
        return self.data


def is_built_in(thing: Any) -> bool:
    """Whether a model or a function comes from this package."""
    return str(thing.__module__).startswith("recdiv.")


def _with_bookkeeping(fit: Callable[..., Any]) -> Any:
    @wraps(fit)
    def fit_and_return(self: Any, data: Dataset, *more: Any, **named: Any) -> Model:
        try:
            inspect.signature(fit).bind(self, data, *more, **named)
        except TypeError as error:
            raise RecdivError(f"{self.name}.fit: {error}; make it a setting of the model") from None
        Model.fit(self, data)
        outer, self._fitting = getattr(self, "_fitting", None), data  # for calls of super().fit
        try:
            fit(self, data, *more, **named)
        finally:
            self._fitting = outer
        return self

    fit_and_return.keeps_books = True  # type: ignore[attr-defined]
    return fit_and_return
