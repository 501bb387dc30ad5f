"""Biased matrix factorisation."""

from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from typing import Self

import numpy as np

from recdiv.arrays import FloatArray, IntArray, random_stream
from recdiv.blocks import thread_count
from recdiv.compiling import compiled
from recdiv.data.dataset import Dataset
from recdiv.errors import RecdivError, check_number
from recdiv.models.base import Model
from recdiv.products import padded

TILES = 4  # fixed, so that the result does not depend on the number of threads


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
            return padded(factors * (degree > 0)[:, None]), np.zeros(len(degree), np.float32)

        self.p, self.user_bias = start(data.user_degree)
        self.q, self.item_bias = start(data.item_degree)
        self.spread = float(data.rating.std()) if len(data) and data.rating.std() else 1.0
        target = ((data.rating - data.mean) / self.spread).astype(np.float32)
        user, item = data.user.astype(np.uint32), data.item.astype(np.uint32)
        rounds = [[(user[at], item[at], target[at]) for at in tiles] for tiles in tiled(data, rng)]
        weights = self.p, self.q, self.user_bias, self.item_bias
        settings = np.float32(self.learning_rate), np.float32(self.regularisation)
        with ThreadPoolExecutor(thread_count()) as pool:
            for together in rounds * self.epochs:
                for running in [pool.submit(descend, *t, *weights, *settings) for t in together]:
                    running.result()
        if not np.isfinite(self.p).all():
            raise RecdivError(f"SVD diverged: lower its learning_rate from {self.learning_rate}")
        return self

    def score(self, users: IntArray) -> FloatArray:
        standard = self.p[users] @ self.q.T + self.item_bias + self.user_bias[users, None]
        return self.data.mean + self.spread * standard


def tiled(data: Dataset, rng: np.random.Generator) -> list[list[IntArray]]:
    """The shuffled ratings in rounds of tiles. A round's tiles share no user and no item."""

    def band(degree: IntArray) -> IntArray:
        return (degree.cumsum() * TILES // (len(data) + 1)).astype(np.int8)

    order = rng.permutation(len(data))
    row, column = band(data.user_degree)[data.user[order]], band(data.item_degree)[data.item[order]]
    tile = (row + column) % TILES * TILES + row
    return [[order[tile == turn * TILES + n] for n in range(TILES)] for turn in range(TILES)]


@compiled(fastmath={"reassoc", "contract"})
def descend(
    user: IntArray, item: IntArray, target: FloatArray, p: FloatArray, q: FloatArray,
    user_bias: FloatArray, item_bias: FloatArray, rate: np.float32, penalty: np.float32,
) -> None:  # fmt: skip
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
