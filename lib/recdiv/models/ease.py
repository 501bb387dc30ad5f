"""EASE, a linear model with a closed form (Steck 2019)."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from recdiv.arrays import FloatArray, IntArray, Sparse
from recdiv.blocks import map_blocks, require_memory, serial_blas
from recdiv.data.dataset import Dataset
from recdiv.errors import RecdivError, check_number
from recdiv.models.base import Model
from recdiv.products import aligned_zeros, columns, product


@dataclass
class EASE(Model):
    """Predicts each item from all the others by ridge regression.

    With X the ratings over the top of the scale and P = (X'X + l2 I)^-1, the scores are
    X - X P / diag(P). With fewer users than items, the same X P is (X X' + l2 I)^-1 X.
    """

    l2: float = 500.0

    block_size = 256  # each block reads the whole inverse

    def __post_init__(self) -> None:
        check_number("l2", self.l2, 1e-3)

    def fit(self, data: Dataset) -> Self:
        side = min(data.n_users, data.n_items)
        way_out = "use Hybrid or MassDiffusion, which hold no square matrix, or drop rare items"
        require_memory(8 * side**2, f"EASE on {side:,} users and items or more", way_out)
        self.x = data.matrix(data.positive_rating / data.positive_rating.max(initial=1e-9))
        self.by_item = self.x.T.tocsr()
        self.through_users = data.n_users < data.n_items
        self.inverse = ridge_inverse(self.x if self.through_users else self.by_item, self.l2)
        if self.through_users:
            leverage = map_blocks(self._leverage, np.arange(data.n_items), 1024)
            self.diagonal: FloatArray = (1 - np.concatenate(leverage)) / np.float32(self.l2)
        else:
            self.diagonal = self.inverse.diagonal().copy()
        return self

    def _leverage(self, items: IntArray) -> FloatArray:
        audience = self.by_item[items]
        return audience.multiply(product(audience, self.inverse)[:, : self.data.n_users]).sum(
            axis=1
        )

    def score(self, users: IntArray) -> FloatArray:
        own = self.x[users]
        if self.through_users:
            xp = product(self.by_item, self.inverse[users, : self.data.n_users].T).T
        else:
            xp = product(own, self.inverse)[:, : self.data.n_items]
        return own.toarray() - xp / self.diagonal


def ridge_inverse(rows: Sparse, l2: float) -> FloatArray:
    """(rows rows' + l2 I)^-1, with columns of zeros after it so that `product` need not copy it."""
    n = rows.shape[0]
    result = aligned_zeros(n, n)
    gram = result[:, :n]

    def fill(block: IntArray) -> None:
        gram[:, block[0] : block[-1] + 1] = product(rows, columns(rows, block))

    map_blocks(fill, np.arange(n))
    gram[np.diag_indices(n)] += l2
    with serial_blas():
        _invert(gram)
    return result


def _invert(matrix: FloatArray) -> None:
    """Invert a positive definite matrix in place, by halves and the Schur complement.

    Nearly all the work is then matrix products, which split over threads in a fixed way. LAPACK's
    own threads would round differently on every machine size, and now and then reorder a list.
    """
    half = len(matrix) // 2
    if half < 128:
        if np.any(matrix.diagonal() <= 0):
            raise RecdivError("EASE cannot invert its matrix: raise l2")
        matrix[:] = np.linalg.inv(matrix)
        return
    a, b, d = matrix[:half, :half], matrix[:half, half:], matrix[half:, half:]
    _invert(a)
    ab = _multiply(a, b)
    d -= _multiply(b.T, ab)
    _invert(d)
    b[:] = -_multiply(ab, d)
    a -= _multiply(b, ab.T)
    matrix[half:, :half] = b.T


def _multiply(left: FloatArray, right: FloatArray) -> FloatArray:
    result = np.empty((len(left), right.shape[1]), np.float32)

    def fill(block: IntArray) -> None:
        rows = slice(block[0], block[-1] + 1)
        np.matmul(left[rows], right, out=result[rows])

    map_blocks(fill, np.arange(len(left)), 256)
    return result
