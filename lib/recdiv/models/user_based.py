"""User-based collaborative filtering, and the two models that change only who counts as similar."""

from dataclasses import KW_ONLY, dataclass
from typing import Self

import numpy as np

from recdiv.arrays import FloatArray, IntArray, Sparse, random_stream
from recdiv.data.dataset import Dataset
from recdiv.errors import check_choice, check_number
from recdiv.metrics.diversity import ITEM_SIMILARITIES, genre_distribution, past_diversity
from recdiv.metrics.exposure import novelty_taste
from recdiv.models.base import is_built_in
from recdiv.models.neighbours import (
    NEAREST,
    Neighbourhood,
    nearest,
    nearest_voter_sums,
    nearness_rank,
    predicted_rating,
)
from recdiv.models.similarity import Votes, common_items, cosine, pearson, pearson_on_common_means
from recdiv.products import product, sum_rows

CONTROLS = (None, "shuffled", "constant")
FULL_TRUST = 50  # common items, from which a "weighted" Pearson similarity counts in full


def vote_sums(by_item: Votes, similarity: FloatArray, absolute: bool) -> tuple[FloatArray, ...]:
    """The numerator and denominator of Eq. 2, for every item (rows) and user of a block."""
    numerator = product(by_item.deviation, similarity)
    denominator = product(by_item.rated, np.abs(similarity) if absolute else similarity)
    return numerator, denominator


def weighted_votes(ratings: Sparse, neighbours: IntArray, similarity: FloatArray) -> FloatArray:
    """Section 4.2.2: each item's sum of similarity x rating over a user's nearest neighbours."""
    return sum_rows(ratings, neighbours, weights=similarity)


def taste_similarity(taste: FloatArray, block: IntArray) -> FloatArray:
    """One minus the gap between two users' diversities (Eq. 7): every user against a block."""
    return 1 - np.abs(taste[:, None] - taste[block])


def blend(alpha: float, by_diversity: FloatArray, by_ratings: FloatArray) -> FloatArray:
    """The total similarity (Eq. 8)."""
    return alpha * by_diversity + (1 - alpha) * by_ratings


@dataclass
class UBCF(Neighbourhood):
    """User-based collaborative filtering: ratings by Eqs. 1 and 2, and lists by section 4.2.2.

    Args:
        lists: rank by the weighted "votes" of the nearest users, or by "predicted" ratings.
        neighbours: how many users vote. None is 40 for votes, and everyone for a predicted rating.
        by_ratings: the similarity: "pearson" (Eq. 1), Pearson "weighted" by min(common items, 50)
            / 50, or the "cosine" on what was rated.
        min_common: users with fewer common items have a rating similarity of 0.
        means: Eq. 1 centres on a user's "overall" mean, or on their mean over "common" items.
        denominator: Eq. 2 divides by the "signed" sum of similarities, by the "absolute" sum, or
            listens to "positive" neighbours only.
        nearest: with `neighbours`, Eq. 2 takes the nearest "voters" of each item, or the nearest
            "users" whatever they rated.
    """

    _: KW_ONLY
    neighbours: int | None = None
    by_ratings: str = "pearson"
    min_common: int = 1
    means: str = "overall"
    denominator: str = "signed"
    nearest: str = "voters"

    def __post_init__(self) -> None:
        super().__post_init__()
        check_choice("by_ratings", self.by_ratings, ("pearson", "weighted", "cosine"))
        check_number("min_common", self.min_common, whole=True)
        check_choice("means", self.means, ("overall", "common"))
        check_choice("denominator", self.denominator, ("signed", "absolute", "positive"))
        check_choice("nearest", self.nearest, ("voters", "users"))
        if self.neighbours is not None:
            check_number("neighbours", self.neighbours, 1, whole=True)

    def fit(self, data: Dataset) -> Self:
        self.ratings = data.matrix(data.positive_rating)
        self.by_user = Votes.around(data.user_mean[data.user], data)
        self.by_item = self.by_user.transposed()
        if self.means == "common":  # any centre will do, and a whole one leaves no rounding
            self.by_user = Votes.around(data.user_mean.round()[data.user], data)
        order = random_stream(self.seed, "neighbour ties").permutation(data.n_users)
        self.user_tie_order = order.astype(np.uint32)
        return self

    def rating_similarity(self, users: IntArray) -> FloatArray:
        """Every user (rows) against each of `users` (columns), by their ratings alone."""
        correlation = pearson if self.means == "overall" else pearson_on_common_means
        similarity = (cosine if self.by_ratings == "cosine" else correlation)(self.by_user, users)
        if self.by_ratings == "weighted":
            similarity *= np.minimum(common_items(self.by_user, users), FULL_TRUST) / FULL_TRUST
        if self.min_common > 1:
            similarity *= common_items(self.by_user, users) >= self.min_common
        return similarity

    def combine(self, by_ratings: FloatArray, users: IntArray) -> FloatArray:
        """What a model adds to the similarity by ratings. UBCF adds nothing."""
        return by_ratings

    def similarity(self, users: IntArray) -> FloatArray:
        """Every user (rows) against each of `users` (columns)."""
        return self.combine(self.rating_similarity(users), users)

    def nearest_users(
        self, users: IntArray, similarity: FloatArray | None = None
    ) -> tuple[IntArray, FloatArray]:
        """Each user's nearest neighbours, nearest first, and their similarities."""
        similarity = self.similarity(users) if similarity is None else similarity
        return nearest(similarity, users, self.neighbours or NEAREST, self.user_tie_order)

    def votes(self, users: IntArray) -> FloatArray:
        return weighted_votes(self.ratings, *self.nearest_users(users))

    def sums(self, users: IntArray, similarity: FloatArray | None = None) -> tuple[FloatArray, ...]:
        """Eq. 2's numerator and denominator under this model's reading: each items x users."""
        similarity = self.similarity(users) if similarity is None else similarity
        own, absolute = np.arange(len(users)), self.denominator == "absolute"
        if self.neighbours and self.nearest == "users":
            neighbours, weight = self.nearest_users(users, similarity)
            similarity = np.zeros_like(similarity)
            similarity[neighbours, own[:, None]] = weight
        if self.denominator == "positive":
            similarity = np.maximum(similarity, 0)
        if not self.neighbours or self.nearest == "users":
            similarity[users, own] = 0
            return vote_sums(self.by_item, similarity, absolute)
        similarity[users, own] = np.finfo(np.float32).min
        rank = nearness_rank(similarity, self.user_tie_order)
        similarity[users, own] = 0
        return tuple(nearest_voter_sums(self.by_item, similarity, rank, self.neighbours, absolute))

    def score(self, users: IntArray, similarity: FloatArray | None = None) -> FloatArray:
        mean = self.data.user_mean[users].astype(np.float32)
        return predicted_rating(mean, *self.sums(users, similarity)).T

    def both_scores(self, users: IntArray) -> tuple[FloatArray, FloatArray]:
        if self.ranks_by_score or not is_built_in(self):
            return super().both_scores(users)
        similarity = self.similarity(users)  # once for both
        votes = weighted_votes(self.ratings, *self.nearest_users(users, similarity))
        return self.score(users, similarity), votes


@dataclass
class PCF(UBCF):
    """Personal collaborative filtering: UBCF with Eq. 8's similarity. It takes UBCF's settings too.

    Args:
        alpha: the weight of the diversity similarity.
        item_similarity: Eq. 3 as printed, "matching", or "jaccard".
        control: "shuffled" deals the diversities out to the wrong users; "constant" replaces
            Eq. 7 by its mean.
        novelty: the weight of a third similarity, on taste for novelty, against the other two.
        novelty_control: as `control`, for that third similarity.
    """

    alpha: float = 0.2
    _: KW_ONLY
    item_similarity: str = "matching"
    control: str | None = None
    novelty: float = 0.0
    novelty_control: str | None = None

    def __post_init__(self) -> None:
        super().__post_init__()
        check_number("alpha", self.alpha, 0, 1)
        check_number("novelty", self.novelty, 0, 1)
        check_choice("item_similarity", self.item_similarity, ITEM_SIMILARITIES)
        check_choice("control", self.control, CONTROLS)
        check_choice("novelty_control", self.novelty_control, CONTROLS)
        self.alpha, self.novelty = float(self.alpha), float(self.novelty)

    def fit(self, data: Dataset) -> Self:
        super().fit(data)
        diversity = past_diversity(data, self.item_similarity)
        self.by_diversity = Taste(diversity, self.control, self.seed)
        if self.novelty:
            self.by_novelty = Taste(novelty_taste(data), self.novelty_control, self.seed)
        return self

    def combine(self, by_ratings: FloatArray, users: IntArray) -> FloatArray:
        total = blend(self.alpha, self.by_diversity.similarity(users), by_ratings)
        if self.novelty:
            total = blend(self.novelty, self.by_novelty.similarity(users), total)
        return total


class Taste:
    """One number a user, compared by Eq. 7; or a control that has its size but not its meaning."""

    def __init__(self, values: FloatArray, control: str | None, seed: int) -> None:
        self.values, self.control = _fill_gaps(values).astype(np.float32), control
        if control == "shuffled":
            self.values = random_stream(seed, "control").permutation(self.values)
        # The mean gap over all ordered pairs, from the sorted values.
        n = len(values)
        self.mean = 1 - 2 * np.sum((2 * np.arange(n) - n + 1) * np.sort(self.values)) / n**2

    def similarity(self, users: IntArray) -> FloatArray:
        if self.control == "constant":
            return np.full((len(self.values), len(users)), self.mean, np.float32)
        return taste_similarity(self.values, users)


@dataclass
class DivClust(UBCF):
    """UBCF inside segments of users, found by k-means (Eskandanian et al. 2017).

    Args:
        segments: how many segments.
        on: users are segmented on their "diversity" (Eq. 5), or on their distribution over
            "genres", as the PCF paper's section 2 describes the method.
        item_similarity: as in PCF.
    """

    segments: int = 2
    _: KW_ONLY
    on: str = "diversity"
    item_similarity: str = "matching"

    def __post_init__(self) -> None:
        super().__post_init__()
        check_number("segments", self.segments, 1, whole=True)
        check_choice("on", self.on, ("diversity", "genres"))
        check_choice("item_similarity", self.item_similarity, ITEM_SIMILARITIES)

    def fit(self, data: Dataset) -> Self:
        from scipy.cluster.vq import kmeans, vq  # slow to import, and needed only here

        super().fit(data)
        diversity = _fill_gaps(past_diversity(data, self.item_similarity))
        points = genre_distribution(data) if self.on == "genres" else diversity[:, None]
        # The centres start at users of evenly spread diversity, so no seed is involved.
        spread = (np.arange(self.segments) + 0.5) / self.segments
        start = points[np.argsort(diversity, kind="stable")[(spread * len(points)).astype(int)]]
        if len(np.unique(start, axis=0)) < self.segments:  # equal centres would never part
            distinct = np.unique(points, axis=0)
            start = distinct[(spread * len(distinct)).astype(int)]
        self.segment = vq(points, kmeans(points, start, thresh=1e-12)[0])[0]
        return self

    def combine(self, by_ratings: FloatArray, users: IntArray) -> FloatArray:
        return by_ratings * (self.segment[:, None] == self.segment[users])


def _fill_gaps(values: FloatArray) -> FloatArray:
    """A user with no history is taken to be average."""
    known = ~np.isnan(values)
    return np.where(known, values, values[known].mean() if known.any() else 0)
