"""Checking two tables and turning them into a Dataset."""

import re
from typing import Any

import numpy as np
import pandas as pd

from recdiv.arrays import FloatArray, IntArray
from recdiv.data import tables
from recdiv.data.dataset import Dataset, frozen
from recdiv.data.options import Options, check_options, spelt
from recdiv.data.tables import HEADERS, Table, Wanted, plain, quoted
from recdiv.data.times import read_times
from recdiv.data.values import as_integer, as_text, read_genres, read_ids, read_ratings, typed_ids
from recdiv.errors import RecdivError


def default_threshold(low: float, high: float) -> float:
    """The middle of the scale, counting star scales from 1: 3 on MovieLens, 5 on 0-10."""
    return ((1 if 0 < low <= 3 < high else low) + high) / 2


def from_frames(ratings: pd.DataFrame, items: pd.DataFrame, **given: Any) -> Dataset:
    options = check_options(**given)
    return build(
        tables.from_frame(ratings, "ratings", rating_columns(options)),
        tables.from_frame(items, "items", item_columns(options)),
        options,
        "your data",
    )


def rating_columns(options: Options) -> Wanted:
    required = ["user", "item"] if options.clicks else ["user", "item", "rating"]
    return _wanted(required, "timestamp", HEADERS["item"], options)


def item_columns(options: Options) -> Wanted:
    return _wanted(["item", "genres"], "title", [*HEADERS["item"], "id"], options)


def _wanted(required: list[str], optional: str, item: list[str], options: Options) -> Wanted:
    headers = {column: HEADERS[column] for column in [*required, optional]} | {"item": item}
    mapped = {ours: theirs for ours, theirs in (options.columns or {}).items() if ours in headers}
    for ours, theirs in mapped.items():
        # The item column is in both tables, and may need mapping in only one.
        headers[ours] = [plain(theirs), *item * (ours == "item")] if theirs else []
    return Wanted([*required, *(ours for ours in mapped if mapped[ours])], headers)


def build(ratings: Table, items: Table, options: Options, name: str) -> Dataset:
    mapped = (options.columns or {}).get("item")
    if mapped and plain(mapped) not in map(plain, [*ratings.header, *items.header]):
        raise RecdivError(f"neither {ratings.label} nor {items.label} has a column {mapped!r}")
    catalogue = read_catalogue(items, options)
    users, user, item, rating, timestamp = read_rows(ratings, catalogue.index, items.label, options)

    rows: list[list[str]] = [cell.split("|") if cell else [] for cell in catalogue["genres"]]
    names = sorted({genre for row in rows for genre in row}, key=str.casefold)
    if not names:
        raise RecdivError(f"no item in {items.label} has a category, and diversity needs some")
    position = {genre: column for column, genre in enumerate(names)}
    genres = np.zeros((len(rows), len(names)), bool)
    holders = np.repeat(np.arange(len(rows)), [len(row) for row in rows])
    genres[holders, [position[genre] for row in rows for genre in row]] = True

    low, high = map(float, (rating.min(), rating.max()) if options.scale is None else options.scale)
    threshold = default_threshold(low, high) if options.threshold is None else options.threshold
    if threshold > high:
        raise RecdivError(f"threshold {threshold:g} is above the scale, {low:g} to {high:g}")
    return Dataset(
        name=str(options.name or name),
        users=users,
        items=catalogue.index,
        user=user,
        item=item,
        rating=rating,
        timestamp=timestamp,
        catalogue=catalogue,
        genres=frozen(genres),
        genre_names=tuple(names),
        scale=(low, high),
        threshold=0.0 if options.clicks else float(threshold),
        clicks=bool(options.clicks),
    )


def read_catalogue(table: Table, options: Options) -> pd.DataFrame:
    """Title, genres and the other columns as text, a row an item, sorted by id."""
    codes, texts = read_ids(table, "item")
    ids = typed_ids(texts)[codes].rename("item")
    table.refuse(ids.duplicated(), "item", "is listed twice; give each item one row")
    titles = map(as_text, table["title"]) if "title" in table.found else [""] * len(ids)
    columns = {
        "title": [title or str(item) for title, item in zip(titles, ids, strict=True)],
        "genres": ["|".join(row) for row in read_genres(table, options.genre_separator)],
    }
    others = [
        (re.sub(r"\W+", "_", header.casefold()).strip("_"), position)
        for position, header in enumerate(table.header)
        if position not in table.found.values()
    ]
    for name, position in sorted(others):
        values = [str(as_integer(as_text(cell))) for cell in table.cells.iloc[:, position].tolist()]
        if name and any(values):
            while name in columns or name == "item":
                name += "_"
            columns[name] = values
    return pd.DataFrame(columns, index=ids).sort_index()


def read_rows(
    table: Table, items: pd.Index, items_label: str, options: Options
) -> tuple[pd.Index, IntArray, IntArray, FloatArray, IntArray | None]:
    """The users' ids; then user, item, rating and time for each pair, sorted by user and item."""
    codes, texts = read_ids(table, "user")
    positions, users = pd.factorize(typed_ids(texts), sort=True)
    user = positions.astype(np.int32)[codes]
    codes, texts = read_ids(table, "item")
    ids = [as_integer(text) for text in texts] if items.dtype.kind == "i" else texts
    item = items.get_indexer(pd.Index(ids)).astype(np.int32)[codes]
    table.refuse(item < 0, "item", f"is not in {items_label}")

    rating = np.ones(len(user)) if options.clicks else read_ratings(table)
    if options.scale is not None:
        low, high = options.scale
        problem = f"is outside the scale, {low:g} to {high:g}"
        table.refuse((rating < low) | (rating > high), "rating", problem)
    time = read_times(table, options.dates)
    keep = _one_row_a_pair(table, user.astype(np.int64) * len(items) + item, time, options)
    timestamp = None if time is None else np.floor(time[keep]).astype(np.int64)
    return users, user[keep], item[keep], rating[keep], timestamp


def _one_row_a_pair(
    table: Table, pair: IntArray, time: FloatArray | None, options: Options
) -> IntArray:
    order = np.argsort(pair)
    repeats = np.diff(pair[order]) == 0
    if not repeats.any():
        return order
    if options.duplicates == "error" and not options.clicks:
        row = int(pd.Index(pair).duplicated().argmax())
        user, item = (quoted(table[column].iloc[row]) for column in ("user", "item"))
        raise RecdivError(
            f"{table.label}, {table.where(row)}: user {user} already rated item {item} on "
            f"{table.where(int(np.argmax(pair == pair[row])))}; "
            f"to keep the latest, use {spelt('duplicates', 'latest')}"
        )
    order = np.lexsort([pair] if time is None else [time, pair])  # stable: ties keep row order
    return order[np.r_[~repeats, True] if options.duplicates == "latest" else np.r_[True, ~repeats]]
