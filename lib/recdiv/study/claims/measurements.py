"""The measurements behind P1, P3 and T1, which are not about the quality of lists or ratings."""

import platform
import time
from collections.abc import Mapping
from copy import deepcopy

import numpy as np

from recdiv.arrays import FloatArray
from recdiv.blocks import one_thread
from recdiv.data.dataset import Dataset
from recdiv.data.example import example
from recdiv.data.order import ages
from recdiv.errors import RecdivError, UnsuitableData
from recdiv.metrics.diversity import past_diversity
from recdiv.models.base import Model
from recdiv.models.item_based import IICF, VOTERS
from recdiv.models.naming import fingerprint
from recdiv.models.svd import SVD
from recdiv.models.user_based import PCF, UBCF, DivClust
from recdiv.study import cache
from recdiv.study.claims.verdicts import Measurements, release
from recdiv.study.experiment import folds
from recdiv.study.statistics import Estimate, correlation

DRAWS, TIMED_FOLDS = 5, 3
PAPERS_LINKS = {"MovieLens 100K": 82_520, "MovieLens 1M": 836_478}


def split_halves(data: Dataset, seed: int = 0) -> tuple[FloatArray, FloatArray]:
    """Each user's diversity on two disjoint draws of one size from their history.

    One size for all, because Eq. 5 favours long histories: half the median history, from 2 to 10.
    NaN for users with too few ratings.
    """
    size = int(np.clip(np.median(data.user_degree) // 2, 2, 10))
    half, enough = ages(data, seed, by_time=False) // size, data.user_degree[data.user] >= 2 * size
    first, second = (past_diversity(data.subset(enough & (half == which))) for which in (0, 1))
    return first, second


def stability(data: Dataset, seed: int = 0) -> Measurements:
    """The correlation of the two halves. Five such draws take the place of folds."""
    first, second = np.stack([split_halves(data, DRAWS * seed + n) for n in range(DRAWS)], axis=1)
    estimates = {"Two halves of a history": {"correlation": correlation(first, second, seed)}}
    return Measurements(data, estimates)


def link_count(data: Dataset) -> Measurements:
    if (name := release(data)) is None:
        raise UnsuitableData(f"{data.name} is neither MovieLens 100K nor 1M with links at 3 stars")
    counts = {"Our count": data.is_link().sum(), "The paper's": PAPERS_LINKS[name]}
    estimates = {who: {"links": Estimate.of_folds([n, n])} for who, n in counts.items()}
    return Measurements(data, estimates)


def costs(models: Mapping[str, Model], data: Dataset, seed: int = 0) -> Measurements:
    """Each model's "operations" and "seconds" on three folds."""
    splits = list(folds(data, first=TIMED_FOLDS, seed=seed))
    estimates = {
        name: {
            "operations": Estimate.of_folds([sum(operations(model, train)) for train, _ in splits]),
            "seconds": Estimate.of_folds([serial_seconds(model, *split) for split in splits]),
        }
        for name, model in models.items()
    }
    return Measurements(data, estimates)


def operations(model: Model, train: Dataset) -> tuple[float, float]:
    """Multiply-adds that a method's definition needs to learn and to predict every rating."""

    def user_based(data: Dataset) -> FloatArray:
        # Three sums for each pair of an item's voters; two for each vote, for each user.
        active = np.count_nonzero(data.user_degree)
        return np.array([3.0 * np.sum(data.item_degree**2), 2.0 * active * len(data)])

    users, items = float(train.n_users), float(train.n_items)
    diversities = np.diff(train.genre_matrix.indptr)[train.item].sum()
    match model:
        case IICF():
            votes = np.minimum(train.user_degree, model.neighbours or VOTERS).sum()
            return 3.0 * np.sum(train.user_degree**2), 2 * items * votes
        case SVD():
            return 5.0 * model.epochs * len(train) * model.factors, users * items * model.factors
        case DivClust():
            segment = deepcopy(model).fit(train).segment[train.user]
            apart = [user_based(train.subset(segment == each)) for each in np.unique(segment)]
            learning, predicting = np.sum(apart, axis=0)
            return learning + diversities, predicting
        case UBCF():
            learning, predicting = user_based(train)
            return learning + (diversities + 3 * users**2) * isinstance(model, PCF), predicting
    raise RecdivError(f"we have no count of operations for {model.name}")


def serial_seconds(model: Model, train: Dataset, test: Dataset) -> float:
    """Processor seconds, on one thread, to fit from scratch and predict the test ratings.

    A build keeps the times, for this machine only, so that all its pages quote the same ones.
    """

    def once() -> float:
        deepcopy(model).fit(example()).predict("Ann", "D")  # compiling is not part of the method
        fresh, pairs = deepcopy(model), (test.users[test.user], test.items[test.item])
        with one_thread():
            start = time.process_time()
            fresh.fit(train).predict(*pairs)
            return time.process_time() - start

    return cache.cached(cache.path_for(platform.uname(), fingerprint(model), train.checksum), once)
