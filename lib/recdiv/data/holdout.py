"""A researcher's own split: test ratings that are held apart from the training data."""

from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from recdiv.arrays import BoolArray
from recdiv.data.dataset import Dataset, locate
from recdiv.data.files import read_table
from recdiv.data.options import check_options
from recdiv.data.ratings import read_rows
from recdiv.data.tables import quoted, wanted_columns
from recdiv.errors import RecdivError


def load_test(
    source: str | Path | pd.DataFrame | Dataset, train: Dataset, **given: Any
) -> pd.DataFrame:
    """Test ratings as user, item, rating[, timestamp]. It takes all the options of `load`."""
    options = replace(check_options(**given), clicks=train.clicks)
    if options.min_ratings:  # which took items and users out of the training data
        options = replace(options, unknown_items="drop")
    if isinstance(source, Dataset):
        if source.clicks and not train.clicks:
            raise RecdivError("the test data holds clicks, but the training data holds ratings")
        source = source.to_frame()
    table = read_table(source, "test", wanted_columns("test", options), options.encoding)
    rows = read_rows(table, train.items, f"the items of {train.name}", options, train)
    users = rows.users.astype(str) if isinstance(train.users[0], str) else rows.users
    times = {} if rows.timestamp is None else {"timestamp": rows.timestamp}
    ids = {"user": users[rows.user], "item": train.items[rows.item]}
    test = pd.DataFrame({**ids, "rating": rows.rating, **times})
    notes = [f"Test ratings: {note}" for note in rows.dropped]
    if options.min_ratings and (gone := locate(train.users, users)[rows.user] < 0).any():
        notes.append(f"Test ratings: Dropped {gone.sum():,} rows of users below min_ratings.")
        test = test[~gone]
    test.attrs["dropped"] = (*table.cells.attrs.get("dropped", ()), *notes)  # for `join`
    return test


def join(train: Dataset, test: pd.DataFrame | Dataset) -> tuple[Dataset, BoolArray]:
    """One Dataset of the training ratings and those of `load_test`, and which are the test's.

    New users come last. Nothing else about the training data changes, not even its scale.
    """
    test = load_test(test, train) if isinstance(test, Dataset) else test
    user = locate(train.users, pd.Index(test["user"]))
    codes, new = pd.factorize(test["user"][user < 0], sort=True)
    user[user < 0] = train.n_users + codes
    added = {"user": user, "item": train.item_positions(test["item"]), "rating": test["rating"]}
    if train.timestamp is not None:
        latest = np.full(len(test), train.timestamp.max(initial=0))
        added["timestamp"] = test.get("timestamp", latest)  # so that training keeps its times
    both = {
        name: np.concatenate([getattr(train, name), values], dtype=getattr(train, name).dtype)
        for name, values in added.items()
    }
    pair = both["user"].astype(np.int64) * train.n_items + both["item"]
    order = np.argsort(pair, kind="stable")
    if len(shared := order[1:][np.diff(pair[order]) == 0]):
        ids = (quoted(test[column].iloc[shared[0] - len(train)]) for column in ("user", "item"))
        raise RecdivError(
            f"user {' and item '.join(ids)} are in both the training and the test ratings "
            f"({len(shared):,} such in all)"
        )
    users = train.users.append(new) if len(new) else train.users
    dropped = (*train.dropped, *test.attrs.get("dropped", ()))
    arrays: dict[str, Any] = {name: values[order] for name, values in both.items()}
    return replace(train, users=users, dropped=dropped, **arrays), order >= len(train)
