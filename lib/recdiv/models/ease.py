"""EASE, a linear model with a closed form (Steck 2019)."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from recdiv.arrays import FloatArray, IntArray, Sparse
from recdiv.blocks import map_blocks, require_memory, serial_blas
from recdiv.data.dataset import Dataset
from recdiv.errors import RecdivError, check_choice, check_number
from recdiv.models.base import Model
from recdiv.products import aligned_zeros, columns, product, row_major, sum_rows


@dataclass
class EASE(Model):
    """Predicts each item from all the others by ridge regression.

    With X the ratings over the top of the scale and P = (X'X + l2 I)^-1, the scores are
    X - X P / diag(P). A user who has liked nothing gets the items that are liked most.

    Args:
        dislikes: "ignore" leaves ratings below the threshold out of X. With "count" they are weak
            likes, and pull similar items up.
    """

    l2: float = 500.0
    dislikes: str = "ignore"

    block_size = 256  # each block reads the whole inverse

    def __post_init__(self) -> None:
        check_number("l2", self.l2, 1e-3)
        check_choice("dislikes", self.dislikes, ("ignore", "count"))

    def fit(self, data: Dataset) -> Self:
        liked = data.subset(data.is_link()) if self.dislikes == "ignore" else data
        self.x = liked.matrix(liked.positive_rating / liked.positive_rating.max(initial=1e-9))
        self.popularity = liked.item_degree / data.n_users
        shared = int(np.count_nonzero(liked.item_degree > 1))
        side = min(data.n_users, shared)
        way_out = "use Hybrid or MassDiffusion, which hold no square matrix, or min_ratings"
        require_memory(8 * side**2, f"EASE on {side:,} users and items or more", way_out)
        self.solved = (_ThroughUsers if side < shared else _ThroughItems)(self.x, self.l2)
        return self

    def score(self, users: IntArray) -> FloatArray:
        scores = self.solved.xp(users)
        scores /= -self.solved.diagonal
        sum_rows(self.x, users[:, None], onto=scores)
        scores[self.x.indptr[users] == self.x.indptr[users + 1]] = self.popularity
        return scores


class _ThroughUsers:
    """X P is also (X X' + l2 I)^-1 X, which inverts a matrix of users x users."""

    def __init__(self, x: Sparse, l2: float) -> None:
        self.by_item, self.inverse = x.T.tocsr(), ridge_inverse(x, l2)
        self.diagonal = (1 - _leverage(self.by_item, self.inverse)) / np.float32(l2)

    def xp(self, users: IntArray) -> FloatArray:
        return row_major(product(self.by_item, self.inverse[users, : len(self.inverse)].T).T)


class _ThroughItems:
    """Inverts a matrix of only the items that several users share: on sparse data, half of them.

    The other items just lower their one user's weight, and follow by Woodbury's identity.
    """

    def __init__(self, x: Sparse, l2: float) -> None:
        by_item = x.T.tocsr()
        is_shared = np.diff(by_item.indptr) > 1
        shared, lone = by_item[is_shared], by_item[~is_shared]
        self.place = np.argsort(np.argsort(~is_shared, kind="stable"))
        weight = l2 / (l2 + lone.power(2).sum(axis=0))
        self.inverse = ridge_inverse(Sparse(shared.multiply(np.sqrt(weight))), l2)
        self.weighted = Sparse(shared.multiply(weight).T, dtype=np.float32)
        self.owners = np.unique(lone.indices)
        self.owned = Sparse(lone.multiply(weight / l2), dtype=np.float32)[:, self.owners]
        self.of_owners = shared.T.tocsr()[self.owners]
        left = 1 - weight[self.owners] * _leverage(self.of_owners, self.inverse)
        lone_diagonal = (1 - self.owned.multiply(lone[:, self.owners]) @ left) / l2
        self.diagonal = np.append(self.inverse.diagonal(), lone_diagonal).astype(np.float32)
        self.diagonal = self.diagonal[self.place]

    def xp(self, users: IntArray) -> FloatArray:
        shared = product(self.weighted[users], self.inverse)[:, : len(self.inverse)]
        left = (self.owners[:, None] == users) - product(self.of_owners, shared.T)
        return np.hstack([shared, row_major(product(self.owned, left).T)]).take(self.place, axis=1)


def _leverage(rows: Sparse, inverse: FloatArray) -> FloatArray:
    """x inverse x' for each row x."""

    def of_some(block: IntArray) -> FloatArray:
        return rows[block].multiply(product(rows[block], inverse)[:, : len(inverse)]).sum(axis=1)

    return np.concatenate(map_blocks(of_some, np.arange(rows.shape[0]), 1024))


def ridge_inverse(rows: Sparse, l2: float) -> FloatArray:
    """(rows rows' + l2 I)^-1, with columns of zeros after it so that `product` need not copy it."""
    n = rows.shape[0]
    result = aligned_zeros(n, n)
    gram = result[:, :n]

    def fill(block: IntArray) -> None:
        gram[block] = product(rows, columns(rows, block)).T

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
