"""Where each rating stands in its user's history."""

import numpy as np

from recdiv.arrays import IntArray, random_stream
from recdiv.data.dataset import Dataset


def ages(data: Dataset, seed: int, by_time: bool | None = None) -> IntArray:
    """For each rating, how many its user gave later: by time if there is one, else at random."""
    if data.timestamp is not None if by_time is None else by_time:
        order = data.time_order(seed)
    else:
        order = np.argsort(data.user + random_stream(seed, "order").random(len(data)))
    age = np.empty(len(data), int)
    age[order] = data.seen.indptr[1:][data.user] - 1 - np.arange(len(data))
    return age
