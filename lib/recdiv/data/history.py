"""One more user, whose history is given as titles or ids."""

from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from recdiv.data.dataset import Dataset, locate
from recdiv.data.files import read_table
from recdiv.data.holdout import join
from recdiv.data.options import check_options
from recdiv.data.ratings import without_unrated
from recdiv.data.tables import HEADERS, Wanted, matches
from recdiv.data.titles import Titles
from recdiv.data.values import as_integer, as_text, read_numbers
from recdiv.errors import RecdivError, check_number

TITLE = [*HEADERS["item"], "title", "name|film", "id"]
RATING = ["rating", "yourrating|myrating", "stars|score"]
WANTED = Wanted({"item": TITLE, "rating": RATING}, required=["item"], order=["title", "rating"])


def with_user(data: Dataset, user: Any, history: Mapping[Any, float] | Iterable[Any]) -> Dataset:
    user = as_text(user) if isinstance(data.users[0], str) else as_integer(as_text(user))
    if user == "" or locate(data.users, pd.Index([user]))[0] >= 0:
        raise RecdivError(f"the user id {user!r} is empty, or taken in {data.name}: choose another")
    if isinstance(history, Mapping | pd.Series):
        pairs = list(history.items())
    elif data.clicks and pd.api.types.is_list_like(history):
        pairs = [(key, 1) for key in history]
    else:
        raise RecdivError('give each title a rating: {"Heat": 4} in Python, or Heat,4 in a file')
    if not pairs:
        raise RecdivError("the history is empty: give at least one title")
    titles, keys = Titles(data), dict[int, Any]()
    for key, rating in pairs:
        if not data.clicks:
            check_number(f"the rating of {key!r}", rating, *data.scale)
        if (item := titles.position(key)) in keys:
            raise RecdivError(f"{keys[item]!r} and {key!r} are the same item: give it once")
        keys[item] = key
    rows = pd.DataFrame({"user": user, "item": data.items[list(keys)]})
    rows["rating"] = [1.0 if data.clicks else float(rating) for _, rating in pairs]
    if data.timestamp is not None:
        rows["timestamp"] = data.timestamp.max(initial=0) + 1 + np.arange(len(rows))
    return join(data, rows)[0]


def read_history(path: str | Path, **given: Any) -> dict[Any, float] | list[Any]:
    """What `with_user` takes, from a file of title or item, and rating; a list if it has none."""
    options = check_options(**given)
    table, _ = without_unrated(read_table(path, "history", WANTED, options.encoding), options)
    keys: list[Any] = [as_text(cell) for cell in table["item"]]
    table.refuse([not key for key in keys], "item", "is missing")
    table.refuse(pd.Index(keys).duplicated(), "item", "is given twice")
    if matches([table["item"].name], ["itemid|item|movieid|id"]):  # where 300 is not a title
        keys = [as_integer(key) for key in keys]
    if options.clicks or "rating" not in table.found:
        return keys
    ratings = read_numbers(table, "rating", "; put quotes round a title that holds a comma")
    return dict(zip(keys, ratings.tolist(), strict=True))
