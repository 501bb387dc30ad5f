"""Forecasting the diversity of what each user will choose next."""

import numpy as np

from recdiv.arrays import FloatArray, IntArray, divide
from recdiv.data.dataset import Dataset
from recdiv.data.order import ages
from recdiv.metrics.diversity import past_diversity, set_diversity, without_self_pairs

HALF_LIFE = 5  # in the recent view of a history, an item counts half after this many more
HALF_TRUST = 10  # a history with this many items, beyond its first, is trusted by half


class Forecast:
    """The crowd's diversity, moved towards a user's own as far as their history deserves.

    It learns inside the data that it is given: each user's last fifth is set aside, and predicted
    from the rest. Diversities here leave out self-pairs. If no user has four ratings, there is
    nothing to learn from, and every forecast is NaN.

    Attributes:
        diversity: the forecast for each user.
        weights: a shift for everyone, then the weights of the whole and of the recent history.
        set_aside: which ratings were set aside.
        rehearsal: each user's forecast of those, from the rest.
        error: its mean absolute error.
    """

    def __init__(self, data: Dataset, kind: str = "matching", seed: int = 0) -> None:
        age, degree = ages(data, seed), data.user_degree[data.user]
        self.set_aside = (age < np.maximum(degree // 5, 2)) & (degree >= 4)
        earlier, last = data.subset(~self.set_aside), data.subset(self.set_aside)
        coming = without_self_pairs(past_diversity(last, kind), last.user_degree)
        known = ~np.isnan(coming)
        self.crowd = float(np.median(coming[known])) if known.any() else np.nan
        age_then = (age - last.user_degree[data.user])[~self.set_aside]
        then = signs(earlier, age_then, self.crowd, kind)
        self.weights = median_regression(then[known], coming[known] - self.crowd)
        self.rehearsal = self.crowd + then @ self.weights
        self.error = float(divide(np.abs(self.rehearsal - coming)[known].sum(), known.sum()))
        self.diversity = self.crowd + signs(data, age, self.crowd, kind) @ self.weights


def signs(data: Dataset, age: IntArray, crowd: float, kind: str) -> FloatArray:
    """A column of ones, then each view of a history as a shrunken departure from the crowd."""
    views = [np.ones(len(data))] + [np.exp2(-age / HALF_LIFE)] * (data.timestamp is not None)
    columns = [np.ones(data.n_users)]
    for weight in views:
        total, squares = (np.bincount(data.user, w, data.n_users) for w in (weight, weight**2))
        size = divide(total**2, squares)  # how many equal weights would be worth as much
        own = without_self_pairs(set_diversity(data.matrix(weight), data, kind), size)
        trust = np.maximum(size - 1, 0) / (size - 1 + HALF_TRUST)
        columns.append(trust * np.nan_to_num(own - crowd))
    return np.column_stack(columns)


def median_regression(x: FloatArray, y: FloatArray) -> FloatArray:
    """Weights with the least absolute error, as Eq. 4 counts it, kept near 0 on little evidence."""
    scale, weight = max(float(divide(np.abs(y).sum(), len(y))), 1e-6), np.ones(len(y))
    for _ in range(15):  # reweighted least squares
        weighted = x.T * weight
        best = np.linalg.solve(weighted @ x + 4 * scale**2 * np.eye(x.shape[1]), weighted @ y)
        weight = scale / np.maximum(np.abs(y - x @ best), scale / 10)
    return best
