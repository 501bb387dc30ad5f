"""Lists that were made elsewhere, as a model."""

from copy import copy
from pathlib import Path
from typing import Self

import numpy as np
import pandas as pd

from recdiv.arrays import FloatArray, IntArray, Sparse
from recdiv.data.dataset import Dataset, locate
from recdiv.data.lists import read_lists
from recdiv.errors import RecdivError
from recdiv.models.base import Model
from recdiv.models.ranking import HIDDEN


class Lists(Model):
    """Lists from another library: a DataFrame or a file of user, rank, item and perhaps fold.

    They must have been made from the training parts that `recdiv.folds` gives. A short list stays
    short, and a user with no rows gets an empty one.
    """

    scores_every_item = ranks_by_score = False

    def __init__(self, lists: pd.DataFrame | str | Path, name: str | None = None) -> None:
        super().__init__()
        self.frame = read_lists(lists)
        self.name = name or ("Lists" if isinstance(lists, pd.DataFrame) else Path(lists).stem)

    def for_fold(self, fold: int, n_folds: int) -> Model:
        if "fold" not in self.frame:
            if fold == 0:
                return self
            raise RecdivError(
                f"{self.name} has one list a user, but there are {n_folds} folds: add a fold "
                'column counted from 0, or use one split, such as split="last" (--split last)'
            )
        own = copy(self)
        own.frame = self.frame[self.frame["fold"] == fold]
        if own.frame.empty:
            raise RecdivError(f"{self.name} has no lists for fold {fold}; folds count from 0")
        return own

    def fit(self, data: Dataset) -> Self:
        if "fold" in self.frame and self.frame["fold"].nunique() > 1:
            raise RecdivError(f"{self.name} holds several folds: give it to recdiv.compare")
        users, items = _ids(self.frame["user"], data.users), _ids(self.frame["item"], data.items)
        try:
            cell = data.user_positions(users), data.item_positions(items)
        except RecdivError as error:
            raise RecdivError(f"{self.name}: {error}") from None
        from_the_end = self.frame.groupby("user")["rank"].rank(ascending=False)
        self.listed = Sparse((from_the_end.to_numpy(np.float32), cell), data.seen.shape)
        if seen := self.listed.multiply(data.seen).count_nonzero():
            raise RecdivError(
                f"{self.name} lists items from their users' training ratings ({seen:,}): make "
                "the lists from recdiv.folds (recdiv split), and leave out what a user has seen"
            )
        return self

    def score(self, users: IntArray) -> FloatArray:
        return self.listed[users].toarray()

    def list_scores(self, users: IntArray) -> FloatArray:
        scores = self.score(users)
        return np.where(scores > 0, scores, HIDDEN)


def _ids(listed: pd.Series, known: pd.Index) -> pd.Index:
    """Without the apostrophe that our CSV files put before an id such as @ann."""
    ids = pd.Index(listed)
    unknown = locate(known, ids) < 0
    return ids.where(~unknown, ids.astype(str).str.removeprefix("'")) if unknown.any() else ids
