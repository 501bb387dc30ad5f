"""Diversity by content: how unlike each other the items of a history or a list are."""

from collections.abc import Callable

import numpy as np

from recdiv.arrays import NO_ITEM, BoolArray, FloatArray, IntArray, Sparse, divide, random_stream
from recdiv.data.dataset import Dataset
from recdiv.metrics.distances import GenreBits, distance_sums
from recdiv.metrics.mean import Mean
from recdiv.products import sum_rows

ITEM_SIMILARITIES = ("matching", "jaccard")
ByRows = Callable[[slice], FloatArray]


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
    return set_diversity(data.seen, data, kind)


def list_diversity(lists: IntArray, data: Dataset, kind: str = "matching") -> FloatArray:
    """The diversity of each user's list (Eq. 6); NaN for an empty list."""
    if kind != "matching":
        return set_diversity(membership(lists, data.n_items), data, kind)
    size = (lists != NO_ITEM).sum(axis=1)
    return _from_counts(lambda rows: sum_rows(data.genre_matrix, lists[rows]), size, data)


def without_self_pairs(diversity: FloatArray, size: IntArray | FloatArray) -> FloatArray:
    """Eq. 5 over pairs of different items, which unlike Eq. 5 does not grow with a set's size."""
    return divide(diversity * size, np.maximum(size - 1, 0), otherwise=np.nan)


def held_out_diversity(test: Dataset, length: int, kind: str = "matching") -> FloatArray:
    """Eq. 5 on each user's test items, rescaled so that self-pairs weigh as they do in a list."""
    return without_self_pairs(past_diversity(test, kind), test.user_degree) * (1 - 1 / length)


def noise_floor(data: Dataset, n_held_out: IntArray, length: int, seed: int = 0) -> Mean:
    """The held-out diversity error that would be left if each user's taste were known exactly.

    Each user's `n_held_out` items are drawn independently from their whole history. The true
    diversity of two such draws is the history's Eq. 5, and any gap from it is luck.
    """
    user = np.repeat(np.arange(data.n_users), n_held_out * (data.user_degree > 0))
    drawn = data.seen.indptr[user] + random_stream(seed, "floor").integers(data.user_degree[user])
    draws = Sparse((np.ones(len(user), np.float32), (user, data.item[drawn])), data.seen.shape)
    seen = without_self_pairs(set_diversity(draws, data), n_held_out)
    return Mean(np.abs(seen - past_diversity(data)) * (1 - 1 / length))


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


def genre_votes(data: Dataset) -> Sparse:
    """Each item's one vote, split equally among its genres."""
    votes = data.genre_matrix
    n_genres = np.diff(votes.indptr)
    votes.data = np.repeat(divide(1, n_genres), n_genres).astype(np.float32)
    return votes


def genre_distribution(data: Dataset, users: IntArray | slice = slice(None)) -> FloatArray:
    """How the votes of each user's items are spread over the genres."""
    votes = (data.seen[users] @ genre_votes(data)).toarray()
    return divide(votes, votes.sum(axis=1, keepdims=True))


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

    def of_some(users: slice) -> FloatArray:
        past, listed = genre_distribution(train, users), sum_rows(genre_votes(train), lists[users])
        defined = past.any(axis=1) & (lists[users] != NO_ITEM).any(axis=1)
        return np.where(defined, divergence(past, listed).astype(float), np.nan)

    return Mean(_in_slices(of_some, len(lists), train))


def membership(lists: IntArray, n_items: int) -> Sparse:
    """Lists as a users x items matrix of ones."""
    filled = lists != NO_ITEM
    starts = np.append(0, filled.sum(axis=1).cumsum()).astype(np.int32)
    cells = (np.ones(starts[-1], np.float32), lists[filled].astype(np.int32), starts)
    return Sparse(cells, shape=(len(lists), n_items))


def set_diversity(sets: Sparse, data: Dataset, kind: str = "matching") -> FloatArray:
    """One minus the mean similarity over all ordered pairs, for the weighted items in each row."""
    size = sets.sum(axis=1, dtype=float)
    if kind == "matching":
        return _from_counts(lambda rows: (sets[rows] @ data.genre_matrix).toarray(), size, data)
    return divide(distance_sums(sets, GenreBits.of(data, kind)), size**2, otherwise=np.nan)


def _from_counts(counts: ByRows, size: FloatArray, data: Dataset) -> FloatArray:
    def of_some(rows: slice) -> FloatArray:
        return intra_diversity(divide(counts(rows), size[rows, None], otherwise=np.nan))

    return _in_slices(of_some, len(size), data)


def _in_slices(work: ByRows, n_rows: int, data: Dataset) -> FloatArray:
    """Few enough rows at a time for a table of rows x genres to be small."""
    step = 2**22 // data.genres.shape[1]
    return np.concatenate([work(slice(at, at + step)) for at in range(0, max(n_rows, 1), step)])
