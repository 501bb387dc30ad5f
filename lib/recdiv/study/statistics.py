"""Intervals. All models meet the same resamples, so a difference of estimates is a paired one."""

from dataclasses import dataclass
from functools import cached_property, lru_cache

import numpy as np

from recdiv.arrays import FloatArray, IntArray, divide, random_stream
from recdiv.blocks import serial_blas

RESAMPLES = 1000


@dataclass(frozen=True, eq=False)
class Estimate:
    """A number with its 95% interval. `a - b` and `a / b` are paired.

    `draws` holds the number recomputed on each resample of users or, if `across_folds`, on each
    fold. Formatting shows the interval too: f"{estimate:.3f}".
    """

    mean: float
    draws: FloatArray
    across_folds: bool = False

    @cached_property
    def interval(self) -> tuple[float, float]:
        draws = self.draws[np.isfinite(self.draws)]
        if len(draws) < 2:
            return np.nan, np.nan
        if not self.across_folds:
            low, high = np.percentile(draws, [2.5, 97.5])
            return float(low), float(high)
        from scipy.special import stdtrit

        margin = stdtrit(len(draws) - 1, 0.975) * draws.std(ddof=1) / np.sqrt(len(draws))
        return float(self.mean - margin), float(self.mean + margin)

    @property
    def low(self) -> float:
        return self.interval[0]

    @property
    def high(self) -> float:
        return self.interval[1]

    def row(self) -> dict[str, float]:
        return {"mean": self.mean, "low": self.low, "high": self.high}

    def __sub__(self, other: "Estimate") -> "Estimate":
        return Estimate(self.mean - other.mean, self.draws - other.draws, self.across_folds)

    def __truediv__(self, other: "Estimate") -> "Estimate":
        mean = float(divide(self.mean, other.mean, np.nan))
        return Estimate(mean, divide(self.draws, other.draws, np.nan), self.across_folds)

    def __format__(self, spec: str) -> str:
        if np.isnan(self.mean):
            return "undefined on this data"
        mean, low, high = (format(x, spec).replace("-", "−") for x in self.row().values())
        return mean if np.isnan(self.low) else f"{mean} (95% interval {low} to {high})"


@lru_cache(maxsize=3)
def times_drawn(n_users: int, seed: int) -> IntArray:
    """How often each resample draws each user. The first row is the data as it is."""
    rng = random_stream(seed, "bootstrap")
    counts = np.ones((1 + RESAMPLES, n_users), np.uint8)
    for row in counts[1:]:
        row[:] = np.bincount(rng.integers(n_users, size=n_users), minlength=n_users)
    return counts


def resampled_sums(per_user: FloatArray, seed: int) -> FloatArray:
    """The sum of each row of `per_user` over all users, and then over each resample of them."""
    counts = times_drawn(per_user.shape[1], seed)
    with serial_blas():
        return np.hstack([per_user @ part.T.astype(float) for part in np.array_split(counts, 16)])


def from_sums(values: FloatArray) -> Estimate:
    return Estimate(float(values[0]), values[1:])


def mean_of(values: FloatArray, seed: int) -> Estimate:
    """The mean of a value a user, or of a row of them a fold. NaN is left out."""
    values = np.atleast_2d(values)
    sums = np.stack([np.nansum(values, axis=0), np.sum(~np.isnan(values), axis=0)])
    total, count = resampled_sums(sums, seed)
    return from_sums(divide(total, count, np.nan))


def correlation(x: FloatArray, y: FloatArray, seed: int) -> Estimate:
    """Pearson's r over users, folds (rows) pooled. A pair with a NaN is left out."""
    both = np.atleast_2d(~np.isnan(x + y))
    x, y = np.where(both, x, 0), np.where(both, y, 0)
    moments = np.stack([both, x, y, x * x, y * y, x * y]).sum(axis=1)
    n, sx, sy, sxx, syy, sxy = resampled_sums(moments, seed)
    spreads = np.stack([n * sxx - sx**2, n * syy - sy**2])
    spreads *= spreads > 1e-12 * n**2  # a constant has no correlation, whatever rounding leaves
    return from_sums(divide(n * sxy - sx * sy, np.sqrt(np.abs(spreads.prod(axis=0))), np.nan))
