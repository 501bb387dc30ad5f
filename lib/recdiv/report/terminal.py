"""Results and lists as text for a terminal."""

from collections.abc import Iterable
from typing import Any

import numpy as np
import pandas as pd

from recdiv.arrays import Sparse
from recdiv.data.dataset import Dataset
from recdiv.metrics.diversity import past_diversity, set_diversity
from recdiv.text import column_decimals, listing, printable


def described(lists: pd.DataFrame, data: Dataset) -> pd.DataFrame:
    """The lists of `recommend`, with titles, genres, and Eq. 5's diversity beside Eq. 6's."""
    user, item = data.user_positions(lists["user"]), data.item_positions(lists["item"])
    listed = Sparse((np.ones(len(user), np.float32), (user, item)), data.seen.shape)
    return lists.assign(
        title=data.catalogue["title"].to_numpy()[item],
        genres=data.catalogue["genres"].to_numpy()[item],
        user_diversity=past_diversity(data)[user],
        list_diversity=set_diversity(listed, data)[user],
    )


def lists_text(lists: pd.DataFrame, users: Iterable[Any]) -> str:
    titles, genres = (lists[column].tolist() for column in ("title", "genres"))
    own, listed = (lists[column].to_numpy() for column in ("user_diversity", "list_diversity"))
    rows_of = {str(user): rows for user, rows in lists.groupby("user").indices.items()}
    lines = []
    for user in dict.fromkeys(map(str, users)):
        if (rows := rows_of.get(user)) is None:
            lines += [f"User {user} has no list: there is nothing left to recommend.", ""]
            continue
        width = max(len(titles[row]) for row in rows)
        lines.append(f"User {user}: own diversity {own[rows[0]]:.3f}, list's {listed[rows[0]]:.3f}")
        lines += [f"{n:4}  {titles[row]:{width}}  {genres[row]}" for n, row in enumerate(rows, 1)]
        lines.append("")
    return _inert(lines)


def metrics_text(table: pd.DataFrame, heading: str) -> str:
    """The table of `evaluate`, with a row a metric and a column a model."""
    margin = np.maximum(table["high"] - table["mean"], table["mean"] - table["low"])
    places = table.groupby("metric")["mean"].transform(column_decimals).astype(int)
    cells = [
        f"{mean:z.{n}f} ±{spread:.{n}f}".removesuffix(" ±nan").replace("nan", "undefined")
        for mean, spread, n in zip(table["mean"], margin, places, strict=True)
    ]
    wide = table.assign(cell=cells).pivot_table("cell", "metric", "model", "first", sort=False)
    wide = wide.rename_axis(index=None, columns=None).rename(columns=printable).fillna("")
    noted = table[table["note"] != ""].groupby("note", sort=False)["metric"].unique()
    notes = [f"{listing(metrics)}: {note}" for note, metrics in noted.items()]
    margins = "± is the wider side of the 95% interval."
    return _inert([heading, "", *wide.to_string().split("\n"), "", margins, *notes, ""])


def _inert(lines: list[str]) -> str:
    return "\n".join(printable(line).rstrip() for line in lines)
