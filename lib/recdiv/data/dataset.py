"""The one container for ratings that every model and metric reads."""

import hashlib
from collections.abc import Iterable
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from recdiv.arrays import BoolArray, FloatArray, IntArray, Sparse, divide, random_stream
from recdiv.errors import RecdivError, UnsuitableData


@dataclass(frozen=True, eq=False, repr=False)
class Dataset:
    """Ratings and a catalogue. Make one with `recdiv.load` or `Dataset.from_frames`.

    `users` and `items` hold the caller's ids, sorted. `user` and `item` hold positions in them, one
    per rating, sorted by user and then item, so nothing depends on the order of a file's rows.
    """

    name: str
    users: pd.Index
    items: pd.Index
    user: IntArray
    item: IntArray
    rating: FloatArray  # all 1 for clicks
    timestamp: IntArray | None  # seconds since 1970
    catalogue: pd.DataFrame  # a row an item, indexed by id: title, genres ("A|B"), other attributes
    genres: BoolArray  # items x genres
    genre_names: tuple[str, ...]
    scale: tuple[float, float]
    threshold: float  # a rating above it is relevant; one at or above it is a link
    clicks: bool = False

    @staticmethod
    def from_frames(ratings: pd.DataFrame, items: pd.DataFrame, **options: Any) -> "Dataset":
        """Build from user, item, rating[, timestamp] and item, genres[, title] tables."""
        from recdiv.data.frames import from_frames  # which imports this module

        return from_frames(ratings, items, **options)

    def __len__(self) -> int:
        return len(self.rating)

    def __repr__(self) -> str:
        sizes = f"{len(self):,} ratings, {self.n_users:,} users, {self.n_items:,} items"
        return f"Dataset({self.name!r}: {sizes})"

    def __deepcopy__(self, memo: object) -> "Dataset":
        return self  # it never changes, so copies of a fitted model can share it

    def __getstate__(self) -> dict[str, Any]:
        # Derived matrices are quicker to rebuild than to send to a worker.
        return {name: getattr(self, name) for name in self.__dataclass_fields__}

    @property
    def n_users(self) -> int:
        return len(self.users)

    @property
    def n_items(self) -> int:
        return len(self.items)

    @cached_property
    def user_degree(self) -> IntArray:
        """How many items each user rated."""
        return np.bincount(self.user, minlength=self.n_users)

    @cached_property
    def item_degree(self) -> IntArray:
        """How many users rated each item."""
        return np.bincount(self.item, minlength=self.n_items)

    @cached_property
    def mean(self) -> float:
        return float(self.rating.mean()) if len(self) else sum(self.scale) / 2

    @cached_property
    def user_mean(self) -> FloatArray:
        """Each user's mean rating; the overall mean for a user with none."""
        return divide(
            np.bincount(self.user, self.rating, self.n_users), self.user_degree, self.mean
        )

    @cached_property
    def item_mean(self) -> FloatArray:
        """Each item's mean rating; the overall mean for an item with none."""
        return divide(
            np.bincount(self.item, self.rating, self.n_items), self.item_degree, self.mean
        )

    @property
    def positive_rating(self) -> FloatArray:
        """The ratings as weights: a scale that reaches 0 or below is moved to start at 1."""
        low = self.scale[0]
        return self.rating if low > 0 else self.rating - low + 1

    def matrix(self, values: ArrayLike) -> Sparse:
        """A sparse users x items matrix of one value per rating. Zeros stay stored."""
        starts = np.concatenate([[0], np.cumsum(self.user_degree)]).astype(np.int32)
        cells = (np.asarray(values, np.float32), self.item.astype(np.int32, copy=False), starts)
        return Sparse(cells, shape=(self.n_users, self.n_items))

    @cached_property
    def seen(self) -> Sparse:
        """The users x items matrix with a 1 for every rating."""
        return self.matrix(np.ones(len(self), np.float32))

    def subset(self, keep: BoolArray) -> "Dataset":
        """Some of the ratings, over the same users, catalogue and scale."""
        return replace(
            self,
            user=self.user[keep],
            item=self.item[keep],
            rating=self.rating[keep],
            timestamp=None if self.timestamp is None else self.timestamp[keep],
        )

    def is_link(self, min_rating: float | None = None) -> BoolArray:
        return (self.rating >= (self.threshold if min_rating is None else min_rating)) | self.clicks

    def links(self, min_rating: float | None = None) -> "Dataset":
        """The ratings of at least `min_rating`, and only the users and items that have one."""
        kept = self.subset(self.is_link(min_rating))
        if not len(kept):
            raise RecdivError(f"no rating in {self.name} reaches the threshold for a link")
        users, items = kept.user_degree > 0, kept.item_degree > 0
        return replace(
            kept,
            users=self.users[users],
            items=self.items[items],
            user=(np.cumsum(users, dtype=np.int32) - 1)[kept.user],
            item=(np.cumsum(items, dtype=np.int32) - 1)[kept.item],
            catalogue=self.catalogue[items],
            genres=self.genres[items],
        )

    def time_order(self, seed: int) -> IntArray:
        """The ratings' positions, user by user and earliest first; equal times in seeded order."""
        if self.timestamp is None:
            raise UnsuitableData(
                f"Triangle and the temporal split need times, and {self.name} has no timestamps"
            )
        chance = random_stream(seed, "equal times").permutation(len(self))
        return chance[np.lexsort((self.timestamp[chance], self.user[chance]))]

    def user_positions(self, ids: Iterable[Any]) -> IntArray:
        return _positions(self.users, ids, "user")

    def item_positions(self, ids: Iterable[Any]) -> IntArray:
        return _positions(self.items, ids, "item")

    def to_frame(self) -> pd.DataFrame:
        """The ratings under the caller's ids: user, item, rating[, timestamp]."""
        columns = {"user": self.users[self.user], "item": self.items[self.item]}
        times = {} if self.timestamp is None else {"timestamp": self.timestamp}
        return pd.DataFrame({**columns, "rating": self.rating, **times})

    @cached_property
    def checksum(self) -> str:
        """SHA-256 of everything that can change a result, whatever file it came from."""
        digest = hashlib.sha256(repr((self.scale, self.threshold, self.clicks)).encode())
        digest.update(self.catalogue.to_json(orient="split").encode())
        digest.update(repr((self.users.tolist(), self.genre_names)).encode())
        for values in (self.user, self.item, self.rating, self.timestamp, self.genres):
            digest.update(b"none" if values is None else np.ascontiguousarray(values).tobytes())
        return digest.hexdigest()


def _positions(known: pd.Index, ids: Iterable[Any], kind: str) -> IntArray:
    asked = pd.Index([ids] if np.isscalar(ids) else ids)
    if asked.dtype != known.dtype and not (asked.dtype.kind == "f" and known.dtype.kind == "i"):
        known, asked = known.astype(str), asked.astype(str)  # 7 typed at a prompt arrives as "7"
    positions = known.get_indexer(asked)
    if (positions < 0).any():
        raise RecdivError(f"unknown {kind} id {str(asked[positions < 0][0])!r}")
    return positions
