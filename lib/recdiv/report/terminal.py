"""Results and lists as text for a terminal."""

import re
from collections.abc import Iterable
from typing import Any

import numpy as np
import pandas as pd

from recdiv.arrays import Sparse
from recdiv.data.dataset import Dataset
from recdiv.metrics.diversity import past_diversity, set_diversity


def described(lists: pd.DataFrame, data: Dataset) -> pd.DataFrame:
    """The lists of `recommend`, with titles, genres, and Eq. 5's diversity beside Eq. 6's."""
    user, item = data.user_positions(lists["user"]), data.item_positions(lists["item"])
    listed = Sparse((np.ones(len(user), np.float32), (user, item)), data.seen.shape)
    return lists.assign(
        title=data.catalogue["title"].to_numpy()[item],
        genres=data.catalogue["genres"].to_numpy()[item],
        user_diversity=past_diversity(data)[user],
        list_diversity=set_diversity(listed, data.genres)[user],
    )


def lists_text(lists: pd.DataFrame, users: Iterable[Any]) -> str:
    titles, genres = (lists[column].tolist() for column in ("title", "genres"))
    own, listed = (lists[column].to_numpy() for column in ("user_diversity", "list_diversity"))
    rows_of = {str(user): rows for user, rows in lists.groupby("user").indices.items()}
    lines = []
    for user in dict.fromkeys(map(str, users)):
        if (rows := rows_of.get(user)) is None:
            lines += [f"User {user} has seen every item.", ""]
            continue
        width = max(len(titles[row]) for row in rows)
        lines.append(f"User {user}: own diversity {own[rows[0]]:.3f}, list's {listed[rows[0]]:.3f}")
        lines += [f"{n:4}  {titles[row]:{width}}  {genres[row]}" for n, row in enumerate(rows, 1)]
        lines.append("")
    return _inert(lines)


def metrics_text(table: pd.DataFrame, heading: str) -> str:
    """The table of `evaluate`, a metric at a time, so that models stand side by side."""
    lines, width = [heading], table["model"].str.len().max()
    for metric, rows in table.groupby("metric", sort=False):
        lines += ["", str(metric)]
        for row in rows.itertuples():
            bounds = "" if np.isnan(row.low) else f"({row.low:.4f} to {row.high:.4f})"
            lines.append(f"  {row.model:{width}}  {row.mean:10.4f}  {bounds}")
        lines += [f"  {note}" for note in rows["note"].unique() if note]
    return _inert([*lines, ""])


def _inert(lines: list[str]) -> str:
    """A title must not be able to move the cursor or start a line."""
    control = re.compile(r"[\x00-\x1f\x7f-\x9f]")
    return "\n".join(control.sub(" ", line).rstrip() for line in lines)
