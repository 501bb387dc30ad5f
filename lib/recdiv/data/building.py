"""Turning a table of ratings and a table of items into a Dataset."""

from collections import Counter
from dataclasses import replace
from typing import Any

import numpy as np

from recdiv.data.catalogue import read_catalogue
from recdiv.data.dataset import Dataset, frozen
from recdiv.data.options import Options
from recdiv.data.ratings import default_threshold, read_rows
from recdiv.data.sources import check_limit
from recdiv.data.tables import Table, matches
from recdiv.errors import RecdivError


def build(ratings: Table, items: Table, options: Options, name: str) -> Dataset:
    mapped = options.columns.get("item")
    if mapped and not matches([*ratings.cells, *items.cells], [mapped]):
        raise RecdivError(f"neither {ratings.label} nor {items.label} has a column {mapped!r}")
    catalogue = read_catalogue(items, options.genre_separator)
    rows = read_rows(ratings, catalogue.index, items.label, options)
    scale = float(rows.rating.min()), float(rows.rating.max())
    data = Dataset(
        name=name,
        items=catalogue.index,
        catalogue=catalogue,
        genres=np.zeros((len(catalogue), 0), bool),  # until `refine` has chosen among them
        genre_names=(),
        scale=scale,
        threshold=0.0 if options.clicks else default_threshold(*scale),
        clicks=bool(options.clicks),
        **rows._asdict(),
    )
    return refine(data, options)


def refine(data: Dataset, options: Options) -> Dataset:
    """Apply the options that need no file."""
    low, high = map(float, data.scale if options.scale is None else options.scale)
    if options.scale is not None and np.any((data.rating < low) | (data.rating > high)):
        raise RecdivError(f"{data.name} has ratings outside the scale, {low:g} to {high:g}")
    middle = data.threshold if options.scale is None else default_threshold(low, high)
    threshold = float(middle if options.threshold is None else options.threshold)
    if threshold > high:
        raise RecdivError(f"threshold {threshold:g} is above the scale, {low:g} to {high:g}")
    name = str(options.name or data.name)
    data = replace(data, name=name, scale=(low, high), threshold=threshold)
    if options.min_ratings:
        data = _core(data, options.min_ratings)
    if options.min_ratings or options.top_genres or not data.genre_names:
        data = _with_genres(data, options.top_genres)
    return data


def _core(data: Dataset, k: int) -> Dataset:
    """The largest part in which every user and item has k ratings."""
    core = data
    while (few := (core.user_degree < k)[core.user] | (core.item_degree < k)[core.item]).any():
        core = core.subset(~few)
    if not len(core):
        raise RecdivError(f"min_ratings={k} (--min-ratings {k}) leaves nothing of {data.name}")
    core = core.links(-np.inf)
    if (core.n_users, core.n_items) == (data.n_users, data.n_items):
        return data
    note = (
        f"Kept the {core.n_users:,} of {data.n_users:,} users and {core.n_items:,} of "
        f"{data.n_items:,} items with {k} or more ratings: {len(core):,} of {len(data):,} ratings."
    )
    return replace(core, dropped=(*data.dropped, note))


def _with_genres(data: Dataset, top: int | None) -> Dataset:
    rows: list[Any] = [
        list(filter(None, cell.split("|"))) for cell in data.catalogue["genres"].tolist()
    ]
    uses = Counter(name for row in rows for name in row)
    names = sorted(sorted(uses, key=lambda name: (-uses[name], name))[:top], key=str.casefold)
    if not names:
        raise RecdivError(f"no item in {data.name} has a category, and diversity needs some")
    way_out = ": keep the commonest with top_genres=N (--top-genres N)"
    check_limit(data.name, len(names), "categories", way_out)
    column = {name: position for position, name in enumerate(names)}
    if len(names) < len(uses):
        rows = [[name for name in row if name in column] for row in rows]
        note = f"Kept the {top:,} commonest of {len(uses):,} categories"
        note += f", leaving {rows.count([]):,} of {len(rows):,} items with none."
        catalogue = data.catalogue.assign(genres=["|".join(row) for row in rows])
        data = replace(data, catalogue=catalogue, dropped=(*data.dropped, note))
    genres = np.zeros((len(rows), len(names)), bool)
    holders = np.repeat(np.arange(len(rows)), [len(row) for row in rows])
    genres[holders, [column[name] for row in rows for name in row]] = True
    return replace(data, genres=frozen(genres), genre_names=tuple(names))
