"""Diversity by content: how unlike each other the items of a history or a list are."""

import numpy as np

from recdiv.arrays import NO_ITEM, BoolArray, FloatArray, IntArray, Sparse, divide
from recdiv.blocks import map_blocks
from recdiv.data.dataset import Dataset
from recdiv.metrics.mean import Mean
from recdiv.products import columns, product

ITEM_SIMILARITIES = ("matching", "jaccard")


def item_similarity(first: BoolArray, second: BoolArray, kind: str = "matching") -> FloatArray:
    """The share of genres on which two items agree, present or absent (Eq. 3), for every pair.

    With `kind="jaccard"` the genres that both items lack are left out of the count.
    """
    x, y = first.astype(np.float32), second.astype(np.float32).swapaxes(-1, -2)
    shared = x @ y
    either = x.sum(axis=-1, keepdims=True) + y.sum(axis=-2, keepdims=True) - shared
    compared = either if kind == "jaccard" else np.float32(x.shape[-1])
    return 1 - divide(either - shared, compared)


def intra_diversity(genre_share: FloatArray) -> FloatArray:
    """One minus the mean Eq. 3 similarity over all ordered pairs of a set of items (Eqs. 5, 6).

    If a share p of the set has a genre, two draws from it differ on that genre with probability
    2p(1 - p). The double sum over items therefore needs only one pass over the genres.
    """
    return divide((2 * genre_share * (1 - genre_share)).sum(axis=-1), genre_share.shape[-1])


def past_diversity(data: Dataset, kind: str = "matching") -> FloatArray:
    """The diversity of what each user has rated (Eq. 5); NaN for a user with no ratings."""
    return set_diversity(data.seen, data.genres, kind)


def list_diversity(lists: IntArray, genres: BoolArray, kind: str = "matching") -> FloatArray:
    """The diversity of each user's list (Eq. 6); NaN for an empty list."""
    return set_diversity(membership(lists, len(genres)), genres, kind)


def personal_diversity_error(past: FloatArray, listed: FloatArray) -> Mean:
    """How far a list's diversity is from its user's own, averaged over users (Eq. 4)."""
    return Mean(np.abs(past - listed))


def intra_list_similarity(listed: FloatArray, length: IntArray) -> FloatArray:
    """The sum of Eq. 3 over a list's unordered pairs (Eq. 11), from its Eq. 6 diversity.

    Eq. 6 holds the sum over all ordered pairs, in which each item also meets itself and scores 1.
    """
    return (length**2 * (1 - listed) - length) / 2


def intra_list_diversity(similarity_sum: FloatArray, length: IntArray) -> Mean:
    """One minus the mean similarity of a pair (Eq. 12), over lists of two items or more."""
    pairs = length * (length - 1) / 2
    return Mean(1 - divide(similarity_sum, pairs, otherwise=np.nan))


def genre_votes(genres: BoolArray) -> FloatArray:
    """Each item's one vote, split equally among its genres."""
    return divide(genres, genres.sum(axis=1, keepdims=True)).astype(np.float32)


def divergence(past: FloatArray, listed: FloatArray) -> FloatArray:
    """The Kullback-Leibler divergence between two mixes of genres, given as votes along axis 1.

    A hundredth of the history is mixed into the list, which keeps the divergence finite.
    """
    tiny = np.float32(1e-20)
    p = past / (past.sum(axis=1, keepdims=True) + tiny)
    q = listed * (0.99 / (listed.sum(axis=1, keepdims=True) + tiny)) + (0.01 * p + tiny)
    return (p * np.log(p + tiny)).sum(axis=1) - (p * np.log(q)).sum(axis=1)


def miscalibration(lists: IntArray, train: Dataset) -> Mean:
    """How far a list's mix of genres is from its user's history (Steck 2018)."""
    votes = genre_votes(train.genres)
    past, listed = product(train.seen, votes), product(membership(lists, train.n_items), votes)
    defined = past.any(axis=1) & (lists != NO_ITEM).any(axis=1)
    return Mean(np.where(defined, divergence(past, listed).astype(float), np.nan))


def membership(lists: IntArray, n_items: int) -> Sparse:
    """Lists as a users x items matrix of ones."""
    filled = lists != NO_ITEM
    starts = np.append(0, filled.sum(axis=1).cumsum()).astype(np.int32)
    cells = (np.ones(starts[-1], np.float32), lists[filled].astype(np.int32), starts)
    return Sparse(cells, shape=(len(lists), n_items))


def set_diversity(sets: Sparse, genres: BoolArray, kind: str = "matching") -> FloatArray:
    """One minus the mean similarity over all ordered pairs, for the items in each row."""
    size = np.diff(sets.indptr).astype(float)
    if kind == "matching":
        diversity = intra_diversity(divide(product(sets, genres), size[:, None]))
    else:
        diversity = 1 - divide(_similarity_sums(sets, genres, kind), size**2)
    return np.where(size > 0, diversity, np.nan)


def _similarity_sums(sets: Sparse, genres: BoolArray, kind: str) -> FloatArray:
    # No shortcut here, but items with the same genres are interchangeable.
    patterns, pattern_of = np.unique(genres, axis=0, return_inverse=True)
    counts = Sparse(sets @ membership(pattern_of.reshape(-1, 1), len(patterns)))
    by_pattern = counts.T.tocsr()

    def sums(block: IntArray) -> FloatArray:
        similarity = item_similarity(patterns, patterns[block], kind)
        return (product(counts, similarity) * columns(by_pattern, block)).sum(axis=1, dtype=float)

    return np.sum(map_blocks(sums, np.arange(len(patterns))), axis=0)
