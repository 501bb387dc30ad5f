"""Intervals. All models meet the same resamples and folds, so a difference is a paired one."""

import operator
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cache, cached_property, lru_cache
from typing import Any

import numpy as np

from recdiv.arrays import FloatArray, IntArray, divide, random_stream
from recdiv.blocks import serial_blas
from recdiv.metrics.mean import Correlation, Mean, Statistic

RESAMPLES = 1000


@dataclass(frozen=True, eq=False, repr=False)
class Estimate:
    """A number with its 95% interval. `a - b`, `a + b`, `a * b` and `a / b` are paired.

    The interval allows for which users there are and for how the ratings were split. `draws` holds
    the number recomputed on each resample of users, and `folds` on each fold. The margin of the
    first (percentiles) and that of the second (Student's t) are added in quadrature. Formatting
    shows the interval too: f"{estimate:.3f}".
    """

    mean: float
    draws: FloatArray = field(default_factory=lambda: np.empty(0))
    folds: FloatArray = field(default_factory=lambda: np.empty(0))

    @staticmethod
    def of_folds(values: Any) -> "Estimate":
        """For a number that does not split into users' parts."""
        return Estimate(float(np.mean(values)), folds=np.array(values, float))

    @property
    def across_folds(self) -> bool:
        """Whether the interval allows for the split, which takes two folds."""
        return bool(np.isfinite(self.folds).sum() > 1)

    @cached_property
    def interval(self) -> tuple[float, float]:
        draws = np.sort(self.draws[np.isfinite(self.draws)])
        if len(draws) < 2 and not self.across_folds:
            return np.nan, np.nan
        below = above = by_split = 0.0
        if len(draws) > 1:
            ends = np.interp([0.025, 0.975], np.arange(len(draws)) / (len(draws) - 1), draws)
            below, above = self.mean - ends[0], ends[1] - self.mean
        if self.across_folds:
            folds = self.folds[np.isfinite(self.folds)]
            by_split = _student(len(folds) - 1) * folds.std(ddof=1) / np.sqrt(len(folds))
        low, high = self.mean - np.hypot(below, by_split), self.mean + np.hypot(above, by_split)
        return float(low), float(high)

    @property
    def low(self) -> float:
        return self.interval[0]

    @property
    def high(self) -> float:
        return self.interval[1]

    def row(self) -> dict[str, float]:
        return {"mean": self.mean, "low": self.low, "high": self.high}

    def _paired(self, other: "Estimate | float", how: Callable[[Any, Any], Any]) -> "Estimate":
        theirs: Any = (other,) * 3
        if isinstance(other, Estimate):
            theirs = other.mean, other.draws, other.folds
        mean, draws, folds = map(how, (self.mean, self.draws, self.folds), theirs)
        return Estimate(float(mean), draws, folds)

    def __add__(self, other: "Estimate | float") -> "Estimate":
        return self._paired(other, operator.add)

    def __sub__(self, other: "Estimate | float") -> "Estimate":
        return self._paired(other, operator.sub)

    def __mul__(self, other: "Estimate | float") -> "Estimate":
        return self._paired(other, operator.mul)

    def __truediv__(self, other: "Estimate | float") -> "Estimate":
        return self._paired(other, lambda top, bottom: divide(top, bottom, np.nan))

    def __format__(self, spec: str) -> str:
        if np.isnan(self.mean):
            return "undefined on this data"
        mean, low, high = (format(x, spec or ".4g").replace("-", "−") for x in self.row().values())
        return mean if np.isnan(self.low) else f"{mean} (95% interval {low} to {high})"

    def __repr__(self) -> str:
        return f"Estimate({self.mean:.4g}, low={self.low:.4g}, high={self.high:.4g})"


@cache
def _student(freedom: int) -> float:
    from scipy.special import stdtrit

    return float(stdtrit(freedom, 0.975))


@dataclass(frozen=True)
class Tally:
    """A statistic's sums within each user, over one fold or more: all that resampling needs."""

    sums: FloatArray  # a row for each sum and a column for each user; the first row counts cases
    finish: Callable[[FloatArray], FloatArray]
    folds: tuple[float, ...]
    left_out: int = 0

    @staticmethod
    def of(statistic: Statistic, user: IntArray | None = None, n_users: int = 0) -> "Tally":
        """From terms that are one a user, or else each belong to `user`."""
        sums = statistic.parts()
        left_out = sums.shape[1] - int(sums[0].sum())
        if user is not None:
            sums = np.array([np.bincount(user, part, n_users) for part in sums], float)
        finish = statistic.finisher()
        return Tally(sums, finish, (float(finish(sums.sum(axis=1))),), left_out)

    def among(self, users: np.ndarray) -> "Tally":
        sums = self.sums * users
        return Tally(sums, self.finish, (float(self.finish(sums.sum(axis=1))),))

    def __add__(self, other: "Tally") -> "Tally":
        sums, left_out = self.sums + other.sums, self.left_out + other.left_out
        return Tally(sums, self.finish, self.folds + other.folds, left_out)


def resample(tallies: list[Tally], seed: int) -> list[Estimate]:
    """The paired bootstrap: each statistic recomputed on the same resamples of users."""
    per_user = np.vstack([tally.sums for tally in tallies])
    counts = times_drawn(per_user.shape[1], seed)
    with serial_blas():
        sums = np.hstack([per_user @ part.T.astype(float) for part in np.array_split(counts, 16)])
    parts = np.split(sums, np.cumsum([len(tally.sums) for tally in tallies])[:-1])
    values = [(each.finish(part), each.folds) for each, part in zip(tallies, parts, strict=True)]
    return [Estimate(float(drawn[0]), drawn[1:], np.array(folds)) for drawn, folds in values]


@lru_cache(maxsize=3)
def times_drawn(n_users: int, seed: int) -> IntArray:
    """How often each resample draws each user. The first row is the data as it is."""
    rng = random_stream(seed, "bootstrap")
    counts = np.ones((1 + RESAMPLES, n_users), np.uint8)
    for row in counts[1:]:
        row[:] = np.bincount(rng.integers(n_users, size=n_users), minlength=n_users)
    return counts


def mean_of(values: FloatArray, seed: int = 0) -> Estimate:
    """The mean of a value a user, or of a row of them a fold. NaN is left out."""
    return _pooled([Mean(row) for row in np.atleast_2d(values).astype(float)], seed)


def correlation(x: FloatArray, y: FloatArray, seed: int = 0) -> Estimate:
    """Pearson's r over users, folds (rows) pooled. A pair with a NaN is left out."""
    return _pooled(list(map(Correlation, np.atleast_2d(x), np.atleast_2d(y))), seed)


def _pooled(by_fold: list[Any], seed: int) -> Estimate:
    first, *others = map(Tally.of, by_fold)
    return resample([sum(others, first)], seed)[0]
