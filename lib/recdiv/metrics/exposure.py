"""Diversity and novelty by behaviour: which items the lists hold, and who else has them."""

import numpy as np

from recdiv.arrays import NO_ITEM, FloatArray, IntArray, divide
from recdiv.blocks import map_blocks
from recdiv.data.dataset import Dataset
from recdiv.metrics.diversity import membership
from recdiv.metrics.mean import Mean
from recdiv.products import columns, product


def times_listed(lists: IntArray, n_items: int) -> IntArray:
    return np.bincount(lists[lists != NO_ITEM], minlength=n_items)


def hamming_distance(lists: IntArray, n_items: int) -> float:
    """One minus the share of L items that two users' lists have in common, over all pairs.

    An item on c lists is shared by c(c - 1) ordered pairs, so no two lists need be compared.
    """
    n_users, length = lists.shape
    count = times_listed(lists, n_items)
    shared = divide(np.sum(count * (count - 1)), n_users * (n_users - 1), otherwise=np.nan)
    return float(1 - shared / length)


def intra_similarity(lists: IntArray, train: Dataset) -> Mean:
    """The mean cosine between the audiences of two different items of a list.

    The squared length of a sum of unit vectors is the sum of all their cosines, self-pairs too.
    """
    listed = membership(lists, train.n_items)
    unit_audience = train.matrix(train.item_degree[train.item] ** -0.5)

    def all_cosines(users: IntArray) -> FloatArray:
        summed = product(unit_audience, columns(listed, users))
        return np.einsum("ij,ij->j", summed, summed)

    total = np.concatenate(map_blocks(all_cosines, np.arange(len(lists))))
    self_pairs, length = listed @ (train.item_degree > 0), np.diff(listed.indptr)
    return Mean(divide(total - self_pairs, length * (length - 1), otherwise=np.nan))


def popularity(lists: IntArray, item_degree: IntArray) -> Mean:
    """The mean number of training ratings of a listed item. Lower is more novel."""
    filled = lists != NO_ITEM
    total = (item_degree[lists] * filled).sum(axis=1)
    return Mean(divide(total, filled.sum(axis=1), otherwise=np.nan))


def coverage(lists: IntArray, n_items: int) -> float:
    """The share of the catalogue that is on at least one list."""
    return float(np.mean(times_listed(lists, n_items) > 0))


def gini(lists: IntArray, n_items: int) -> float:
    """How unequally the places on lists are shared among items: 0 is evenly, near 1 is by few."""
    count = np.sort(times_listed(lists, n_items))
    weight = 2 * np.arange(1, n_items + 1) - n_items - 1
    return float(divide(np.sum(weight * count), n_items * count.sum(), otherwise=np.nan))


def novelty_taste(data: Dataset) -> FloatArray:
    """The mean surprise, -log(audience share), of each user's items, scaled to [0, 1]."""
    surprise = divide(np.log(data.n_users / data.item_degree[data.item]), np.log(data.n_users))
    total = np.bincount(data.user, surprise, data.n_users)
    return divide(total, data.user_degree, otherwise=np.nan)
