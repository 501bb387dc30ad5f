"""The one container for ratings that every model and metric reads."""

import hashlib
from collections.abc import Iterable, Mapping
from copy import copy
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from recdiv.arrays import BoolArray, FloatArray, IntArray, Sparse, divide, random_stream
from recdiv.errors import RecdivError, UnsuitableData

ARRAYS = ("user", "item", "rating", "timestamp", "genres")


@dataclass(frozen=True, eq=False, repr=False)
class Dataset:
    """Ratings and a catalogue. Make one with `recdiv.load` or `Dataset.from_frames`.

    `users` and `items` hold the caller's ids, sorted, with users added later at the end. `user` and
    `item` hold positions in them, one per rating, sorted by user and then item, so nothing depends
    on the order of a file's rows.

    It cannot be changed: its arrays are read-only, and `users`, `items` and `catalogue` are copies.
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
    dropped: tuple[str, ...] = ()  # what the options of `load` left out, a sentence each

    def __post_init__(self) -> None:
        for name in ARRAYS:
            if (values := getattr(self, name)) is not None and not _is_frozen(values):
                vars(self)[name] = frozen(np.array(values))  # the caller keeps their own

    @staticmethod
    def from_frames(ratings: pd.DataFrame, items: Any = None, **options: Any) -> "Dataset":
        """Build from user, item, rating[, timestamp] and item, genres[, title] tables."""
        from recdiv.data.loading import load  # these modules import this one

        return load(ratings, items=items, **options)

    def with_user(self, user: Any, history: Mapping[Any, float] | Iterable[Any]) -> "Dataset":
        """A Dataset with one more user: their titles or ids, in the order watched, and ratings."""
        from recdiv.data.history import with_user

        return with_user(self, user, history)

    def find(self, title: str) -> pd.DataFrame:
        """The catalogue's rows whose titles hold these words, the likeliest first."""
        from recdiv.data.titles import Titles

        return self.catalogue.iloc[Titles(self).search(str(title))]

    def __len__(self) -> int:
        return len(self.rating)

    def __repr__(self) -> str:
        sizes = f"{len(self):,} ratings, {self.n_users:,} users, {self.n_items:,} items"
        return f"Dataset({self.name!r}: {sizes}{'; see .dropped' * bool(self.dropped)})"

    def __deepcopy__(self, memo: object) -> "Dataset":
        return self  # it never changes, so copies of a fitted model can share it

    def __getstate__(self) -> dict[str, Any]:
        # Derived matrices are quicker to rebuild than to send to a worker.
        return {name: vars(self)[name] for name in self.__dataclass_fields__}

    def __setstate__(self, state: dict[str, Any]) -> None:
        arrays = {name: frozen(state[name]) for name in ARRAYS if state[name] is not None}
        vars(self).update(state | arrays)

    def _with(self, **fresh: Any) -> "Dataset":
        """`dataclasses.replace` with no copying, for values that nobody else holds."""
        other = object.__new__(type(self))
        other.__setstate__(self.__getstate__() | fresh)
        return other

    @property
    def n_users(self) -> int:
        return len(vars(self)["users"])

    @property
    def n_items(self) -> int:
        return len(vars(self)["items"])

    @cached_property
    def user_degree(self) -> IntArray:
        """How many items each user rated."""
        return frozen(np.bincount(self.user, minlength=self.n_users))

    @cached_property
    def item_degree(self) -> IntArray:
        """How many users rated each item."""
        return frozen(np.bincount(self.item, minlength=self.n_items))

    @cached_property
    def mean(self) -> float:
        return float(self.rating.mean()) if len(self) else sum(self.scale) / 2

    @cached_property
    def user_mean(self) -> FloatArray:
        """Each user's mean rating; the overall mean for a user with none."""
        totals = np.bincount(self.user, self.rating, self.n_users)
        return frozen(divide(totals, self.user_degree, self.mean))

    @cached_property
    def item_mean(self) -> FloatArray:
        """Each item's mean rating; the overall mean for an item with none."""
        totals = np.bincount(self.item, self.rating, self.n_items)
        return frozen(divide(totals, self.item_degree, self.mean))

    @property
    def positive_rating(self) -> FloatArray:
        """The ratings as weights: a scale that reaches 0 or below is moved to start at 1."""
        low = self.scale[0]
        return self.rating if low > 0 else self.rating - low + 1

    def matrix(self, values: ArrayLike) -> Sparse:
        """A new sparse users x items matrix of one value per rating. Zeros stay stored."""
        starts = np.concatenate([[0], np.cumsum(self.user_degree)]).astype(np.int32)
        cells = np.array(values, np.float32), self.item.astype(np.int32), starts
        return Sparse(cells, shape=(self.n_users, self.n_items))

    @property
    def seen(self) -> Sparse:
        """The read-only users x items matrix with a 1 for every rating."""
        return copy(self._seen)  # a new wrapper, since some edits replace a matrix's arrays

    @cached_property
    def _seen(self) -> Sparse:
        return _ones(self.item, self.user_degree, self.n_items)

    @property
    def genre_matrix(self) -> Sparse:
        """`genres` as a read-only sparse matrix of ones."""
        return copy(self._genre_matrix)

    @cached_property
    def _genre_matrix(self) -> Sparse:
        item, genre = np.divmod(np.flatnonzero(self.genres), self.genres.shape[1])
        return _ones(genre, np.bincount(item, minlength=self.n_items), self.genres.shape[1])

    def subset(self, keep: BoolArray) -> "Dataset":
        """The ratings that a boolean mask marks, over the same users, catalogue and scale."""
        mask = np.asarray(keep)
        if mask.dtype != bool or mask.shape != (len(self),):
            raise RecdivError(
                f"subset takes True or False for each of the {len(self):,} ratings, "
                f"not {mask.dtype} values of shape {mask.shape}"
            )
        rows = np.flatnonzero(mask)
        return self._with(
            user=self.user[rows],
            item=self.item[rows],
            rating=self.rating[rows],
            timestamp=None if self.timestamp is None else self.timestamp[rows],
        )

    def is_link(self, min_rating: float | None = None) -> BoolArray:
        return (self.rating >= (self.threshold if min_rating is None else min_rating)) | self.clicks

    def links(self, min_rating: float | None = None) -> "Dataset":
        """The ratings of at least `min_rating`, and only the users and items that have one."""
        kept = self.subset(self.is_link(min_rating))
        if not len(kept):
            raise RecdivError(f"no rating in {self.name} reaches the threshold for a link")
        users, items = kept.user_degree > 0, kept.item_degree > 0
        return kept._with(
            users=self.users[users],
            items=self.items[items],
            user=(np.cumsum(users, dtype=np.int32) - 1)[kept.user],
            item=(np.cumsum(items, dtype=np.int32) - 1)[kept.item],
            catalogue=self.catalogue[items],
            genres=self.genres if items.all() else self.genres[items],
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
        return _positions(vars(self)["users"], ids, "user")

    def item_positions(self, ids: Iterable[Any]) -> IntArray:
        return _positions(vars(self)["items"], ids, "item")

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
            digest.update(b"none" if values is None else np.ascontiguousarray(values).data)
        return digest.hexdigest()


def _copied(table: Any) -> Any:
    table = table.copy(deep=True)
    if isinstance(table, pd.DataFrame):  # whose copies share their labels
        table.index, table.columns = _copied(table.index), _copied(table.columns)
    return table


def _by_copy(name: str) -> property:
    """A field that takes and gives copies, since pandas has no read-only objects."""
    return property(
        lambda data: _copied(vars(data)[name]),
        lambda data, table: vars(data).update({name: _copied(table)}),
    )


for _field in ("users", "items", "catalogue"):
    setattr(Dataset, _field, _by_copy(_field))


def frozen(values: np.ndarray) -> np.ndarray:
    """Take over an array, and give a view of it that not even `setflags` can make writable."""
    if _is_frozen(values):
        return values
    owner = values if values.base is None else values.copy()
    owner.flags.writeable = False
    return owner.view()


def _is_frozen(values: Any) -> bool:
    owner = getattr(values, "base", None)
    return isinstance(owner, np.ndarray) and not (owner.flags.writeable or values.flags.writeable)


def _ones(columns: IntArray, per_row: IntArray, width: int) -> Sparse:
    matrix = Sparse((len(per_row), width), dtype=np.float32)
    matrix.data = frozen(np.ones(len(columns), np.float32))
    matrix.indices = frozen(columns.astype(np.int32, copy=False))
    matrix.indptr = frozen(np.concatenate([[0], np.cumsum(per_row)]).astype(np.int32))
    matrix.has_canonical_format = True  # or SciPy would check it anew for every wrapper
    return matrix


def locate(known: pd.Index, asked: pd.Index) -> IntArray:
    """The position of each id, or -1."""
    positions = known.get_indexer(asked)
    if (missed := positions < 0).any():  # 7 typed at a prompt arrives as "7"
        positions[missed] = known.astype(str).get_indexer(asked[missed].astype(str))
    return positions


def _positions(known: pd.Index, ids: Iterable[Any], kind: str) -> IntArray:
    asked = pd.Index([ids] if np.isscalar(ids) else ids)
    positions = locate(known, asked)
    if (positions < 0).any():
        raise RecdivError(f"unknown {kind} id {str(asked[positions < 0][0])!r}")
    return positions
