"""Baselines that pass a resource from a user's items, through other users, to new items."""

from dataclasses import dataclass
from typing import ClassVar, Self

import numpy as np

from recdiv.arrays import FloatArray, IntArray, divide
from recdiv.data.dataset import Dataset
from recdiv.errors import check_number
from recdiv.models.base import Model
from recdiv.products import columns, product


class Diffusion(Model):
    """Item x gets from a collected y the sum over their users v of 1 / (k(y)^a k(v)^b k(x)^c).

    k is a degree, and the three exponents are all that tells the baselines apart.
    """

    EXPONENTS: ClassVar[tuple[float, float, float]]

    def exponents(self) -> tuple[float, float, float]:
        return self.EXPONENTS

    def fit(self, data: Dataset) -> Self:
        a, b, c = self.exponents()
        item_degree, user_degree = data.item_degree[data.item], data.user_degree[data.user]
        self.to_users = data.matrix(item_degree ** -float(a) * user_degree ** -float(b))
        self.to_items = data.matrix(item_degree ** -float(c)).T.tocsr()
        return self

    def score(self, users: IntArray) -> FloatArray:
        collected = columns(self.data.seen, users)
        at_users = product(self.to_users, collected)
        return product(self.to_items, at_users).T


class MassDiffusion(Diffusion):
    """Each node shares what it holds equally among its neighbours, so popular items gather most."""

    EXPONENTS = (1, 1, 0)


class HeatConduction(Diffusion):
    """Each node takes the mean of its neighbours, so an item with one warm fan is warm."""

    EXPONENTS = (0, 1, 1)


class CosRA(Diffusion):
    """Halfway between mass diffusion and heat conduction."""

    EXPONENTS = (0.5, 1, 0.5)


@dataclass
class Hybrid(Diffusion):
    """Heat conduction at `mix=0`, mass diffusion at `mix=1`: the lambda of Zhou et al. (2010)."""

    mix: float = 0.1

    def __post_init__(self) -> None:
        check_number("mix", self.mix, 0, 1)

    def exponents(self) -> tuple[float, float, float]:
        return self.mix, 1, 1 - self.mix


class ICF(Diffusion):
    """The sum of an item's cosines with the user's items."""

    EXPONENTS = (0.5, 0, 0.5)


class UCF(Diffusion):
    """The share of other users who have the item, each weighted by their cosine with the user."""

    EXPONENTS = (0, 0.5, 0)

    def score(self, users: IntArray) -> FloatArray:
        cosine = product(self.to_users, columns(self.data.seen, users))  # up to a factor a user
        cosine[users, np.arange(len(users))] = 0
        return divide(product(self.to_items, cosine), cosine.sum(axis=0)).T
