"""A researcher's own split: test ratings that are held apart from the training data."""

from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from recdiv.arrays import BoolArray
from recdiv.data import tables
from recdiv.data.dataset import Dataset
from recdiv.data.frames import from_frames, rating_columns, read_rows
from recdiv.data.loading import check_size, read_file, readable
from recdiv.data.options import check_options
from recdiv.errors import RecdivError


def load_test(
    source: str | Path | pd.DataFrame | Dataset, train: Dataset, **given: Any
) -> pd.DataFrame:
    """Test ratings as user, item, rating[, timestamp], checked as `load` checks any others."""
    options = replace(check_options(**given), clicks=train.clicks)
    if isinstance(source, Dataset):
        if source.clicks and not train.clicks:
            raise RecdivError("the test data holds clicks, but the training data holds ratings")
        test = source.to_frame()
        test["rating"] = 1.0 if train.clicks else test["rating"]
        new = source.catalogue[~source.items.astype(str).isin(train.items.astype(str))]
        test.attrs["new_items"] = new.reset_index().to_dict("list")  # for `join`
    else:
        wanted = rating_columns(options)
        for column, ranks in wanted.headers.items():  # the test may use our names or the mapped
            wanted.headers[column] = ranks and [*ranks, *tables.HEADERS[column]]
        wanted = wanted._replace(required=[c for c in wanted.required if c != "timestamp"])
        if isinstance(source, str | Path):
            path = Path(source).expanduser()
            with readable(path):
                check_size(path)
                table = read_file(path, wanted)
        else:
            table = tables.from_frame(source, "test", wanted)
        catalogue = f"the items of {train.name}"
        users, user, item, rating, time = read_rows(table, train.items, catalogue, options)
        test = pd.DataFrame({"user": users[user], "item": train.items[item], "rating": rating})
        if time is not None:
            test["timestamp"] = time
    for column, ids in [("user", train.users), ("item", train.items)]:
        if ids.dtype.kind != "i":
            test[column] = test[column].astype(str)
    return test


def join(train: Dataset, test: pd.DataFrame | Dataset) -> tuple[Dataset, BoolArray]:
    """One Dataset of the training ratings and those of `load_test`, and which are the test's."""
    test = load_test(test, train) if isinstance(test, Dataset) else test
    known = train.to_frame()
    if train.timestamp is not None and "timestamp" not in test:
        test = test.assign(timestamp=train.timestamp.max())  # so that training keeps its times
    ratings = pd.concat([known, test[known.columns]], ignore_index=True)
    for column in ("user", "item"):
        if ratings[column].dtype.kind != "i":
            ratings[column] = ratings[column].astype(str)
    shared = ratings[ratings.duplicated(["user", "item"])]
    if len(shared):
        user, item = (tables.quoted(shared[column].iloc[0]) for column in ("user", "item"))
        raise RecdivError(
            f"user {user} and item {item} are in both the training and the test ratings "
            f"({len(shared):,} such in all)"
        )
    new = pd.DataFrame(test.attrs.get("new_items", {}), dtype=object)
    items = pd.concat([train.catalogue.reset_index().astype(object), new], ignore_index=True)
    core = items[["item", "title", "genres"]]
    both = from_frames(ratings, core, clicks=train.clicks, genre_separator="|", name=train.name)
    attributes = items.drop(columns=core.columns).fillna("").astype(str)
    attributes.index = both.items[both.item_positions(items["item"].astype(str))]
    both = replace(both, catalogue=both.catalogue.join(attributes))
    scale = min(train.scale[0], both.scale[0]), max(train.scale[1], both.scale[1])
    pairs = both.user.astype(np.int64) * both.n_items + both.item
    held = both.user_positions(test["user"]) * both.n_items + both.item_positions(test["item"])
    return replace(both, scale=scale, threshold=train.threshold), np.isin(pairs, held)
