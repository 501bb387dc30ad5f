"""Biased matrix factorisation."""

from dataclasses import dataclass
from typing import Self

import numpy as np
from numba import njit

from recdiv.arrays import FloatArray, IntArray, random_stream
from recdiv.data.dataset import Dataset
from recdiv.errors import RecdivError, check_number
from recdiv.models.base import Model


@dataclass
class SVD(Model):
    """mean + user's bias + item's bias + p . q, by stochastic gradient descent (Koren et al. 2009).

    Ratings are standardised first, so that the same settings suit any scale.
    """

    factors: int = 64
    epochs: int = 40
    learning_rate: float = 0.01
    regularisation: float = 0.05

    predicts_ratings = True

    def __post_init__(self) -> None:
        check_number("factors", self.factors, 1, whole=True)
        check_number("epochs", self.epochs, 1, whole=True)
        check_number("learning_rate", self.learning_rate, 0, 1)
        check_number("regularisation", self.regularisation)

    def fit(self, data: Dataset) -> Self:
        rng = random_stream(self.seed, "svd")

        def start(degree: IntArray) -> tuple[FloatArray, FloatArray]:
            factors = 0.05 * rng.standard_normal((len(degree), self.factors), np.float32)
            return factors * (degree > 0)[:, None], np.zeros(len(degree), np.float32)

        self.p, self.user_bias = start(data.user_degree)
        self.q, self.item_bias = start(data.item_degree)
        self.spread = float(data.rating.std()) if len(data) and data.rating.std() else 1.0
        order = rng.permutation(len(data))
        target = ((data.rating[order] - data.mean) / self.spread).astype(np.float32)
        ratings = data.user[order], data.item[order], target
        settings = np.float32(self.learning_rate), np.float32(self.regularisation)
        for _ in range(self.epochs):
            descend(*ratings, self.p, self.q, self.user_bias, self.item_bias, *settings)
        if not np.isfinite(self.p).all():
            raise RecdivError(f"SVD diverged: lower its learning_rate from {self.learning_rate}")
        return self

    def score(self, users: IntArray) -> FloatArray:
        standard = self.p[users] @ self.q.T + self.item_bias + self.user_bias[users, None]
        return self.data.mean + self.spread * standard


@njit(cache=True, nogil=True, fastmath={"reassoc", "contract"})
def descend(
    user: IntArray,
    item: IntArray,
    target: FloatArray,
    p: FloatArray,
    q: FloatArray,
    user_bias: FloatArray,
    item_bias: FloatArray,
    rate: np.float32,
    penalty: np.float32,
) -> None:
    """One pass over the ratings, nudging each one's user and item against its error."""
    for n in range(len(target)):
        u, i = user[n], item[n]
        error = target[n] - user_bias[u] - item_bias[i]
        for f in range(p.shape[1]):
            error -= p[u, f] * q[i, f]
        user_bias[u] += rate * (error - penalty * user_bias[u])
        item_bias[i] += rate * (error - penalty * item_bias[i])
        for f in range(p.shape[1]):
            of_user, of_item = p[u, f], q[i, f]
            p[u, f] += rate * (error * of_item - penalty * of_user)
            q[i, f] += rate * (error * of_user - penalty * of_item)
