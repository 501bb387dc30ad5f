"""How right a model is: about ratings, about lists, and about the order of all items."""

import numpy as np

from recdiv.arrays import BoolArray, FloatArray, IntArray, divide
from recdiv.compiling import compiled
from recdiv.data.dataset import Dataset
from recdiv.metrics.mean import Mean
from recdiv.products import Cells, cells


def mae(actual: FloatArray, predicted: FloatArray) -> Mean:
    """Mean absolute error, over ratings (Eq. 9)."""
    return Mean(np.abs(actual - predicted))


def rmse(actual: FloatArray, predicted: FloatArray) -> Mean:
    """Root mean square error (Eq. 10, with the root outside the sum)."""
    return Mean((actual - predicted) ** 2, root=True)


def relevant(test: Dataset, threshold: float) -> Dataset:
    """The held-out ratings above the threshold: the condition in Eq. 13."""
    return test.subset(test.rating > threshold)


def true_positives(lists: IntArray, wanted: Dataset, users: IntArray | None = None) -> BoolArray:
    """For each place in each user's list, whether it holds an item they wanted (Eq. 13)."""
    hits, marked = np.zeros(lists.shape, bool), np.zeros(wanted.n_items + 1, bool)
    users = np.arange(len(lists)) if users is None else users
    _mark_hits(cells(wanted.seen), users, np.array(lists, np.int32, order="C"), marked, hits)
    return hits


@compiled
def _mark_hits(
    matrix: Cells, users: IntArray, lists: IntArray, marked: BoolArray, hits: BoolArray
) -> None:
    starts, wanted, _ = matrix
    for row, user in enumerate(users):
        for cell in range(starts[user], starts[user + 1]):
            marked[wanted[cell]] = True
        for place in range(lists.shape[1]):
            hits[row, place] = marked[lists[row, place]]  # -1 finds the spare mark at the end
        for cell in range(starts[user], starts[user + 1]):
            marked[wanted[cell]] = False


def precision(hits: BoolArray) -> Mean:
    """The share of a list's L places that are hits, averaged over all users (PCF's Eq. 14)."""
    return Mean(hits.sum(axis=1) / hits.shape[1])


def recall(hits: BoolArray, n_wanted: IntArray) -> Mean:
    """The share of a user's wanted items that are listed, over users with any (PCF's Eq. 15)."""
    return Mean(divide(hits.sum(axis=1), n_wanted, otherwise=np.nan))


def mean_average_precision(hits: BoolArray, n_wanted: IntArray) -> Mean:
    """The sum of s / (rank of the s-th hit) within the list, over the user's wanted items."""
    rank = np.arange(1, hits.shape[1] + 1)
    precision_at_hits = hits * hits.cumsum(axis=1) / rank
    return Mean(divide(precision_at_hits.sum(axis=1), n_wanted, otherwise=np.nan))


def ndcg(hits: BoolArray, n_wanted: IntArray) -> Mean:
    """Hits discounted by log2(1 + rank), over the most that the user's list could have earned."""
    discount = 1 / np.log2(np.arange(hits.shape[1]) + 2)
    ideal = np.append(0, discount.cumsum())[np.minimum(n_wanted, hits.shape[1])]
    return Mean(divide((hits * discount).sum(axis=1), ideal, otherwise=np.nan))


def auc(test_scores: FloatArray, absent_scores: FloatArray) -> Mean:
    """The chance that a test link outscores an absent link of any user; a tie counts half."""
    absent = np.sort(absent_scores)
    below = np.searchsorted(absent, test_scores, side="left")
    not_above = np.searchsorted(absent, test_scores, side="right")
    return Mean(divide((below + not_above) / 2, len(absent), otherwise=np.nan))


def wins_within_user(test_scores: FloatArray, row: IntArray, absent: FloatArray) -> FloatArray:
    """For each test link, the share of its own user's absent links that it outscores.

    `absent[row[i]]` holds that user's scores, with minus infinity for every link.
    """
    n_links, points = np.isinf(absent).sum(axis=1)[row], np.empty(len(row))
    _count_wins(test_scores, row.astype(int), absent, points)
    return divide(points - n_links, absent.shape[1] - n_links, otherwise=np.nan)


@compiled
def _count_wins(tested: FloatArray, row: IntArray, absent: FloatArray, out: FloatArray) -> None:
    for i in range(len(row)):
        scores, score, half_points = absent[row[i]], tested[i], 0
        for item in range(len(scores)):
            half_points += (score > scores[item]) + (score >= scores[item])
        out[i] = half_points / 2
