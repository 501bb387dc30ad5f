"""Reading who rated what, and checking that the ratings make a scale."""

from typing import NamedTuple

import numpy as np
import pandas as pd

from recdiv.arrays import BoolArray, FloatArray, IntArray
from recdiv.data.dataset import Dataset, frozen
from recdiv.data.options import CLICKS, SCALE, Options, spelt
from recdiv.data.sources import check_limit
from recdiv.data.tables import Table, quoted
from recdiv.data.times import read_times
from recdiv.data.values import as_integer, as_number, as_text, distinct, read_ids, read_numbers
from recdiv.errors import RecdivError

FEW = 0.05  # of the ratings
STRAY = (
    "stands apart from the other ratings: correct it, drop rows that it marks as not rated with "
    f"unrated=VALUE (--unrated VALUE), or admit it with {SCALE}"
)


class Rows(NamedTuple):
    """One for each pair of user and item, sorted by user and then item."""

    users: pd.Index
    user: IntArray
    item: IntArray
    rating: FloatArray
    timestamp: IntArray | None
    dropped: tuple[str, ...]


def default_threshold(low: float, high: float) -> float:
    """The middle of the scale, counting star scales from 1: 3 on MovieLens, 5 on 0-10."""
    return ((1 if 0 < low <= 3 < high else low) + high) / 2


def read_rows(
    table: Table, items: pd.Index, listed_in: str, options: Options, train: Dataset | None = None
) -> Rows:
    """With `train`, the rows are its test ratings, which do not settle the scale."""
    table, dropped = without_unrated(table, options)
    codes, ids = read_ids(table, "item")
    texts = ids.astype(str)
    typed = texts.map(as_integer) if items.dtype.kind == "i" else texts
    item = items.get_indexer(typed).astype(np.int32)[codes]
    if count := np.count_nonzero(unknown := item < 0):
        way_out = f"add such items, or drop their rows with {spelt('unknown_items', 'drop')}"
        problem = f"is not in {listed_in} ({count:,} of {len(item):,} rows are so): {way_out}"
        table.refuse(unknown & (options.unknown_items == "error" or unknown.all()), "item", problem)
        dropped += (f"Dropped {count:,} of {len(item):,} rows: the item is not in {listed_in}.",)
        table, item = table.without(unknown), item[~unknown]
    user, users = read_ids(table, "user")
    check_limit(table.label, len(users), "users")
    rating = np.ones(len(user)) if options.clicks else _ratings(table, options, train)
    time = read_times(table, options.dates)
    keep = _one_row_a_pair(table, user.astype(np.int64) * len(items) + item, time, options)
    timestamp = None if time is None else frozen(np.floor(time[keep]).astype(np.int64))
    user, item, rating = (frozen(values[keep]) for values in (user, item, rating))
    return Rows(users, user, item, rating, timestamp, dropped)


def without_unrated(table: Table, options: Options) -> tuple[Table, tuple[str, ...]]:
    if options.unrated is None or "rating" not in table.found:
        return table, ()
    marker, (codes, texts) = as_text(options.unrated), distinct(table["rating"])
    unrated = np.array([t == marker or as_number(t) == as_number(marker) for t in texts])[codes]
    table.refuse(unrated.all(), "rating", "means not rated, and so does every other")
    note = f"Dropped {unrated.sum():,} of {len(unrated):,} rows: {marker!r} means not rated."
    return table.without(unrated), (note,) if unrated.any() else ()


def _ratings(table: Table, options: Options, train: Dataset | None) -> FloatArray:
    way_out = "; unrated=VALUE (--unrated VALUE) drops rows that are marked as not rated"
    rating = read_numbers(table, "rating", way_out)
    if options.scale is not None:
        low, high = options.scale
        problem = f"is outside the scale, {low:g} to {high:g}"
        table.refuse((rating < low) | (rating > high), "rating", problem)
    elif train is not None:
        outside = (rating < train.scale[0]) | (rating > train.scale[1])
        table.refuse(outside & _strays(np.r_[rating, train.rating])[: len(rating)], "rating", STRAY)
    else:
        low, high = rating.min(), rating.max()
        if low == high:
            problem = f"declare {CLICKS}, or give {SCALE}"
            raise RecdivError(f"every rating in {table.label} is {low:g}: {problem}")
        table.refuse(_strays(rating), "rating", STRAY)
        shares = (np.mean(rating > end) for end in (5, 10, default_threshold(low, high)))
        if options.threshold is None and (high > 100 or any(0 < share < FEW for share in shares)):
            problem = (
                f"is far above most, like a play count or a slip: correct it, declare {CLICKS}, "
                f"or give {SCALE} or threshold=VALUE (--threshold VALUE)"
            )
            table.refuse(rating == high, "rating", problem)
    return rating


def _strays(rating: FloatArray) -> BoolArray:
    """Slips and marks for "not rated" at either end, which would move the default threshold."""
    levels, counts = np.unique(rating, return_counts=True)
    many = len(rating) >= 1 / FEW
    for end in (5, 10, 100):  # most levels fit a usual scale, and a gap comes before the rest
        beyond = levels[levels > end]
        most = len(levels) / 2 if end < 100 else 2  # several values above 100 are counts
        if 0 < len(beyond) < most and beyond[0] > end * (1.5 if many else 2):
            return rating > end
    if len(levels) < 3:
        return np.zeros(len(rating), bool)
    low, second, high = levels[[0, 1, -1]]
    lone_negative = low < 0 <= second and -low != high and (many or low == -1 < high - 3)
    heap = counts[0] == counts.max() > 10 * counts[1] and len(levels) > 3
    slip = counts[0] < len(rating) / 100 and (second, high) == (1, 5)
    return (rating == low) & (lone_negative or (low == 0 and (heap or slip)))


def _one_row_a_pair(
    table: Table, pair: IntArray, time: FloatArray | None, options: Options
) -> IntArray:
    order = np.argsort(pair)
    repeats = np.diff(pair[order]) == 0
    if not repeats.any():
        return order
    if options.duplicates == "error" and not options.clicks:
        again = pd.Index(pair).duplicated()
        row = again.argmax()
        problem = (
            f"already rated item {quoted(table['item'].iloc[row])} on "
            f"{table.where(np.argmax(pair == pair[row]))}; "
            f"to keep the latest, use {spelt('duplicates', 'latest')}"
        )
        table.refuse(again, "user", problem)
    order = np.lexsort([pair] if time is None else [time, pair])  # stable: ties keep row order
    return order[np.r_[~repeats, True] if options.duplicates == "latest" else np.r_[True, ~repeats]]
