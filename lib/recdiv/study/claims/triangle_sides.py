"""What decides TR's lists: how often the sides make a triangle, and how much each side counts."""

import numpy as np
import pandas as pd

from recdiv.arrays import BoolArray, FloatArray, IntArray, random_stream
from recdiv.models.triangle import Triangle, area

USERS = 100  # drawn at random; each brings a triple for every item


def candidates(model: Triangle, length: int) -> pd.DataFrame:
    """A row for each of some users and each unseen item that their chain reaches.

    Columns: user (a running number), a, b, c, case ("forms", "grows" or "shrinks") and listed.
    """
    data = model.data
    users = np.sort(random_stream(model.seed, "sides").permutation(data.n_users)[:USERS])
    sides = model.sides(users)
    user, item = np.nonzero((sides[0] > 0) & (data.seen[users].toarray() == 0))
    a, b, c = (side[user, item] for side in sides)
    case = np.select(
        [area.forms_triangle(a, b, c), c < np.maximum(a, b)], ["forms", "grows"], "shrinks"
    )
    listed = _top(user, area.corrected_area(a, b, c, model.correction), length, model.seed)
    return pd.DataFrame({"user": user, "a": a, "b": b, "c": c, "case": case, "listed": listed})


def side_shares(model: Triangle, rows: pd.DataFrame, length: int) -> pd.DataFrame:
    """The share of each user's list that survives a change to the ranking of their `candidates`.

    The columns are ("alone", side), for ranking by one side; ("shuffled", side), for that side
    dealt out at random among the user's candidates; and ("chance", ""). Users with no more
    candidates than places have nothing to rank, and are left out.
    """
    rows = rows[rows.groupby("user")["a"].transform("size") > length]
    user, sides = rows["user"].to_numpy(), {name: rows[name].to_numpy() for name in "abc"}
    lot = random_stream(model.seed, "shuffled side").random(len(rows))
    shuffle = np.argsort(user + lot)
    scores: dict[tuple[str, str], FloatArray] = {("chance", ""): lot}
    for name, side in sides.items():
        a, b, c = (sides | {name: side[shuffle]}).values()
        scores["alone", name] = side
        scores["shuffled", name] = area.corrected_area(a, b, c, model.correction)
    listed = rows["listed"].to_numpy()
    kept = {how: _top(user, score, length, model.seed) & listed for how, score in scores.items()}
    return pd.DataFrame(kept).groupby(user).sum() / length


def _top(user: IntArray, score: FloatArray, length: int, seed: int) -> BoolArray:
    """Whether each score is among its user's best; equal ones in seeded order. `user` ascends."""
    order = np.lexsort((random_stream(seed, "ties").random(len(user)), -score, user))
    top = np.empty(len(user), bool)
    top[order] = np.arange(len(user)) - np.searchsorted(user, user) < length
    return top
