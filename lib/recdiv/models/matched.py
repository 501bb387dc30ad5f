"""Our own re-ranker: lists as diverse as their user's next choices are likely to be."""

from copy import copy
from dataclasses import KW_ONLY, dataclass
from typing import Self

import numpy as np

from recdiv.arrays import NO_ITEM, FloatArray, IntArray, divide, random_stream
from recdiv.compiling import compiled
from recdiv.data.dataset import Dataset
from recdiv.errors import check_choice, check_number
from recdiv.metrics.accuracy import ndcg, true_positives
from recdiv.metrics.distances import GenreBits, distances
from recdiv.metrics.diversity import ITEM_SIMILARITIES, past_diversity
from recdiv.models.base import Model
from recdiv.models.forecast import Forecast
from recdiv.models.reranking import Reranker

STRENGTHS = (0.5, 0.4, 0.3, 0.2, 0.1, 0.05, 0.02)  # beyond the first, lists gain no more
KEPT, KEPT_BY_EACH = 0.98, 0.97  # of the base model's nDCG
TRIAL_USERS, TRIAL_LENGTH = 8192, 20
FORESEEING = ("forecast", "crowd")  # these targets leave out the self-pairs that Eq. 6 counts
PRICES = (1 / 16, 1 / 8, 1 / 4, 1 / 2, 1.0)  # raised in stages, so that cheap swaps are spent first


@dataclass
class DiversityMatched(Reranker):
    """Lists whose diversity (Eq. 6) is close to a target for each user.

    It swaps items to maximise (1 - strength) x mean relevance - strength x miss / typical, where
    typical is the mean diversity of users' histories, and the miss is `|list diversity - target|`.
    A forecast has an error of its own, which is added to the miss in quadrature, so that little
    relevance is spent on a near miss.

    Args:
        strength: 0 keeps the base model's lists; 1 cares only for the target. For a forecast, None
            fits the base model a second time, without each user's last fifth, and takes the most
            up to 0.5 that keeps 98% of its nDCG on that fifth, and 97% in each quarter of the
            users by length of history. For other targets None is 0.3.
        target: a "forecast" of the diversity of what the user will choose next; their "own"
            history's (Eq. 5); a number; or, as controls, the "crowd" median of what all users
            chose last, which is the best single target, or the histories' "common" mean.
        item_similarity: as in PCF.
    """

    strength: float | None = None
    _: KW_ONLY
    target: str | float = "forecast"
    item_similarity: str = "matching"

    def __post_init__(self) -> None:
        super().__post_init__()
        if isinstance(self.target, str):
            check_choice("target", self.target, ("forecast", "own", "crowd", "common"))
        else:
            check_number("target", self.target, 0, 1)
        check_choice("item_similarity", self.item_similarity, ITEM_SIMILARITIES)

    def fit(self, data: Dataset) -> Self:
        self.genres = GenreBits.of(data, self.item_similarity)
        own = past_diversity(data, self.item_similarity)
        self.typical = float(divide(np.nansum(own), np.count_nonzero(data.user_degree)))
        self.strength_used = 0.3 if self.strength is None else self.strength
        targets = {"own": own, "common": self.typical}
        if self.target in FORESEEING:
            self.forecast = Forecast(data, self.item_similarity, self.seed)
            targets = {"forecast": self.forecast.diversity, "crowd": self.forecast.crowd}
        self.goal = np.full(data.n_users, targets.get(str(self.target), self.target), float)
        if self.target == "forecast" and self.strength is None:
            self.strength_used = self._affordable_strength(data)
        return self

    def _affordable_strength(self, data: Dataset) -> float:
        wanted, trial = data.subset(self.forecast.set_aside & data.is_link()), copy(self)
        trial._begin_fit(data.subset(~self.forecast.set_aside))
        trial.goal = self.forecast.rehearsal
        users = random_stream(self.seed, "trial").permutation(np.flatnonzero(wanted.user_degree))
        users = np.sort(users[:TRIAL_USERS])
        quarters = np.array_split(np.argsort(data.user_degree[users], kind="stable"), 4)

        def quality(model: Model) -> FloatArray:
            hits = true_positives(model.ranked(users, TRIAL_LENGTH)[0], wanted, users)
            by_user = ndcg(hits, wanted.user_degree[users]).terms
            return np.array([by_user.sum(), *(by_user[quarter].sum() for quarter in quarters)])

        enough = np.array([KEPT, *[KEPT_BY_EACH] * 4]) * quality(trial.scorer)
        for trial.strength_used in STRENGTHS:
            if (quality(trial) >= enough).all():
                return trial.strength_used
        return 0.0

    def choose_places(
        self, users: IntArray, pool: IntArray, size: IntArray, relevance: FloatArray, n: int
    ) -> IntArray:
        goal = self.goal[users] * (1 - 1 / n if self.target in FORESEEING else 1)
        doubt = self.forecast.error if self.target == "forecast" else 0.0
        strength, room = float(self.strength_used), np.empty((3, pool.shape[1]))
        gain, cost = (1 - strength) * relevance, strength / (self.typical or 1)
        places = np.tile(np.arange(pool.shape[1]), (len(pool), 1))
        swap_towards(goal, doubt, cost, gain, pool.copy(), size, n, self.genres, places, room)
        return np.where(np.arange(n) < size[:, None], places[:, :n], NO_ITEM)


@compiled(fastmath={"contract", "arcp"})
def swap_towards(
    goals: FloatArray, doubt: float, cost: float, gains: FloatArray, pools: IntArray,
    sizes: IntArray, n: int, genres: GenreBits, places: IntArray, room: FloatArray,
) -> None:  # fmt: skip
    """From each pool's first n, make the best single swap until none raises gain - cost x miss.

    Pools, gains and places are reordered alike. A goal of NaN leaves a list as it is.
    """
    to_list, distance, value = room[0], room[1], room[2]
    for row in range(len(pools)):
        size, goal = sizes[row], goals[row]
        pool, gain, place = pools[row, :size], gains[row], places[row]
        for j in range(size):
            to_list[j] = 0  # each item's total distance to the list
        for inside in range(min(n, size)):
            distances(genres, pool[inside], pool, distance)
            for j in range(size):
                to_list[j] += distance[j]
        for stage in PRICES:
            price = stage * cost * n
            for _ in range(size - n):
                total = 0.0  # Eq. 6 is total / n^2
                for inside in range(n):
                    total += to_list[inside]
                best = 1e-9 - price * np.sqrt((total / n**2 - goal) ** 2 + doubt**2)
                leaving, entering = -1, -1
                for i in range(n):
                    distances(genres, pool[i], pool, distance)
                    without, own, better = total - 2 * to_list[i], gain[i], False
                    for j in range(np.uint64(n), np.uint64(size)):
                        miss = (without + 2 * (to_list[j] - distance[j])) / n**2 - goal
                        value[j] = gain[j] - own - price * np.sqrt(miss * miss + doubt * doubt)
                        better |= value[j] > best
                    for j in range(n, size if better else n):
                        if value[j] > best:
                            best, leaving, entering = value[j], i, j
                if leaving < 0:
                    break
                for sign, moved in ((-1.0, leaving), (1.0, entering)):
                    distances(genres, pool[moved], pool, distance)
                    for j in range(size):
                        to_list[j] += sign * distance[j]
                pool[leaving], pool[entering] = pool[entering], pool[leaving]
                gain[leaving], gain[entering] = gain[entering], gain[leaving]
                place[leaving], place[entering] = place[entering], place[leaving]
                to_list[leaving], to_list[entering] = to_list[entering], to_list[leaving]
