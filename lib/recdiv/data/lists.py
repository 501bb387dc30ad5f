"""Lists of recommendations that another library made."""

from pathlib import Path

import pandas as pd

from recdiv.data.files import read_table
from recdiv.data.tables import HEADERS, Wanted
from recdiv.data.values import read_ids, read_numbers

COLUMNS = {"user": HEADERS["user"], "rank": ["rank"], "item": HEADERS["item"], "fold": ["fold"]}


def read_lists(source: str | Path | pd.DataFrame, encoding: str | None = None) -> pd.DataFrame:
    """The columns user, rank, item and, if there is one, fold, in the order of the rows."""
    table = read_table(source, "lists", Wanted(COLUMNS, ["user", "rank", "item"]), encoding)
    lists = pd.DataFrame({"rank": read_numbers(table, "rank")})
    for column in [name for name in table.found if name != "rank"]:
        positions, ids = read_ids(table, column)
        lists[column] = ids[positions]
    for column, other in [("item", "rank"), ("rank", "item")]:
        table.refuse(lists.drop(columns=other).duplicated(), column, "comes twice in a user's list")
    table.refuse(lists["rank"] % 1 > 0, "rank", "is not a whole number")
    table.refuse(lists["rank"].abs() > 2**53, "rank", "is too large")
    return lists[list(table.found)].astype({"rank": int})
