"""Metrics that remember their terms, so that they can be recomputed on resampled users."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from recdiv.arrays import FloatArray, divide


class Statistic:
    """A function of some sums over cases. A case with a NaN is left out."""

    def parts(self) -> FloatArray:
        """A row for each sum and a column for each case. The first row is 1 if the case counts."""
        raise NotImplementedError

    def finisher(self) -> Callable[[FloatArray], FloatArray]:
        """The function that turns those sums into the statistic."""
        raise NotImplementedError

    @property
    def value(self) -> float:
        return float(self.finisher()(self.parts().sum(axis=1)))


@dataclass(frozen=True)
class Mean(Statistic):
    """The mean of `terms`, or its square root."""

    terms: FloatArray
    root: bool = False

    def parts(self) -> FloatArray:
        defined = ~np.isnan(self.terms)
        return np.array([defined, np.where(defined, self.terms, 0)], float)

    def finisher(self) -> Callable[[FloatArray], FloatArray]:
        return _root_of_mean if self.root else _mean


@dataclass(frozen=True)
class Correlation(Statistic):
    """Pearson's r."""

    x: FloatArray
    y: FloatArray

    def parts(self) -> FloatArray:
        both = ~np.isnan(self.x + self.y)
        x, y = np.where(both, self.x, 0), np.where(both, self.y, 0)
        return np.array([both, x, y, x * x, y * y, x * y], float)

    def finisher(self) -> Callable[[FloatArray], FloatArray]:
        return _correlation


def _mean(sums: FloatArray) -> FloatArray:
    return divide(sums[1], sums[0], np.nan)


def _root_of_mean(sums: FloatArray) -> FloatArray:
    return np.sqrt(_mean(sums))


def _correlation(sums: FloatArray) -> FloatArray:
    n, x, y, xx, yy, xy = sums
    spreads = np.array([n * xx - x**2, n * yy - y**2])
    spreads *= spreads > 1e-12 * n**2  # a constant has no correlation, whatever rounding leaves
    return divide(n * xy - x * y, np.sqrt(np.abs(spreads.prod(axis=0))), np.nan)
