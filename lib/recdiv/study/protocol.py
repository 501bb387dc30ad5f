"""An evaluation protocol: how ratings are split, how lists are made, and what is measured."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from recdiv.arrays import BoolArray, random_stream
from recdiv.data.dataset import Dataset
from recdiv.data.order import ages
from recdiv.errors import RecdivError, UnsuitableData, check_choice, check_number
from recdiv.metrics.diversity import ITEM_SIMILARITIES

SPLITS = ("random", "temporal", "last", "rolling")


@dataclass(frozen=True)
class Protocol:
    """`Protocol.named("pcf")` and `Protocol.named("triangle")` are the papers' own.

    Args:
        folds: the ratings are dealt at random into this many parts, and each is held out in turn.
        length: L, the length of a list.
        links: keep only the ratings that reach the threshold, and count every one as relevant.
        threshold: None for the data set's own.
        candidates: lists are chosen from all "unseen" items, or from the user's "test" items.
        split: "random"; "temporal" holds out each user's latest 1/folds, once; "last" holds out
            each user's latest rating, once; "rolling" cuts the later half of each history into
            `folds` stretches, and predicts each from all that came before it.
        rank_clipped: rank on ratings clipped to the scale.
        item_similarity: Eq. 3 as printed, "matching", or "jaccard".
        validation: split each training set again, and leave its test set untouched.
        first: run only this many of the folds.
    """

    folds: int = 5
    length: int = 20
    links: bool = False
    threshold: float | None = None
    candidates: str = "unseen"
    split: str = "random"
    rank_clipped: bool = False
    item_similarity: str = "matching"
    validation: bool = False
    first: int | None = None
    seed: int = 0

    def __post_init__(self) -> None:
        check_number("folds", self.folds, 2, 100, whole=True)
        check_number("length", self.length, 1, 1000, whole=True)
        check_number("seed", self.seed, whole=True)
        check_choice("candidates", self.candidates, ("unseen", "test"))
        check_choice("split", self.split, SPLITS)
        check_choice("item_similarity", self.item_similarity, ITEM_SIMILARITIES)
        for name in ("links", "rank_clipped", "validation"):
            check_choice(name, getattr(self, name), (True, False))
        if self.first is not None:
            check_number("first", self.first, 1, self.folds, whole=True)
        if self.threshold is not None:
            check_number("threshold", self.threshold, -np.inf)

    @staticmethod
    def named(name: "str | Protocol", **changes: Any) -> "Protocol":
        if not isinstance(name, Protocol):
            check_choice("protocol", name, PROTOCOLS)
            name = PROTOCOLS[name]
        if unknown := set(changes) - set(vars(name)):
            raise RecdivError(f"a protocol has no setting {min(unknown)!r}")
        return replace(name, **changes)

    @property
    def n_runs(self) -> int:
        return 1 if self.split in ("temporal", "last") else self.first or self.folds

    def prepare(self, data: Dataset) -> Dataset:
        """The ratings that are split."""
        return data.links(self.threshold) if self.links else data

    def relevant_above(self, data: Dataset) -> float:
        if self.links or data.clicks:
            return -np.inf
        return data.threshold if self.threshold is None else self.threshold

    def parts(self, data: Dataset, fold: int) -> tuple[BoolArray, BoolArray]:
        """Which ratings are in this fold's training set, and which in its test set."""
        if self.split == "random":
            test = random_stream(self.seed, "folds").permutation(len(data)) % self.folds == fold
            return ~test, test
        age, degree = ages(data, self.seed, by_time=True), data.user_degree[data.user]
        if self.split == "rolling":
            newest, oldest = (degree * cut // (2 * self.folds) for cut in (fold, fold + 1))
        else:
            newest = 0 * degree
            oldest = np.minimum(degree - 1, 1) if self.split == "last" else degree // self.folds
        return age >= oldest, (age >= newest) & (age < oldest)

    def train_test(self, data: Dataset, fold: int = 0) -> tuple[Dataset, Dataset]:
        """One fold of prepared ratings. Both parts keep all the users and items."""
        check_number("fold", fold, 0, self.folds - 1, whole=True)
        if len(data) < self.folds:
            raise UnsuitableData(f"{len(data)} ratings cannot be dealt into {self.folds} folds")
        train, test = map(data.subset, self.parts(data, fold))
        if self.validation:
            return replace(self, validation=False).train_test(train)
        return train, test


PROTOCOLS = {"pcf": Protocol(), "triangle": Protocol(folds=10, length=50, links=True)}
