"""The folds of one experiment: a protocol's, or the one split that a researcher brings."""

from dataclasses import dataclass, replace
from typing import Any

from recdiv.arrays import BoolArray
from recdiv.data.dataset import Dataset
from recdiv.errors import RecdivError
from recdiv.study.fold import Fold
from recdiv.study.protocol import Protocol


@dataclass(frozen=True, eq=False)
class Splits:
    data: Dataset  # all that is split
    protocol: Protocol
    is_test: BoolArray | None = None  # a researcher's own test ratings among them

    @staticmethod
    def of(data: Dataset, protocol: Protocol, test: Any = None) -> "Splits":
        if not isinstance(data, Dataset):
            raise RecdivError("data must be a Dataset: see recdiv.load and Dataset.from_frames")
        if test is None:
            return Splits(protocol.prepare(data), protocol)
        if protocol.validation:  # the test ratings must have no say, so they are not even read
            return Splits(protocol.prepare(data), replace(protocol, validation=False, first=1))
        from recdiv.data.holdout import join, load_test

        data, is_test = join(data, test if isinstance(test, Dataset) else load_test(test, data))
        is_test = is_test[data.is_link(protocol.threshold)] if protocol.links else is_test
        return Splits(protocol.prepare(data), protocol, is_test)

    def __len__(self) -> int:
        return self.protocol.n_runs if self.is_test is None else 1

    @property
    def n_folds(self) -> int:
        """How many folds the split has, whether or not all are run."""
        return replace(self.protocol, first=None).n_runs if self.is_test is None else 1

    def fold(self, number: int) -> Fold:
        if self.is_test is None:
            return Fold(*self.protocol.train_test(self.data, number), self.protocol)
        return Fold(self.data.subset(~self.is_test), self.data.subset(self.is_test), self.protocol)

    @property
    def checksum(self) -> object:
        """Equal for two experiments only if their folds of the same number are; or else None."""
        whole = replace(self.protocol, first=None)
        return (self.data.checksum, whole) if self.is_test is None else None
