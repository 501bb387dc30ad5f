"""Timing a model's own work."""

import platform
import time
from copy import deepcopy

from recdiv.blocks import one_thread
from recdiv.data.dataset import Dataset
from recdiv.data.example import example
from recdiv.models.base import Model
from recdiv.study import cache

REPEATS = 3


def serial_seconds(model: Model, train: Dataset, test: Dataset) -> list[float]:
    """Processor seconds, on one thread, to fit from scratch and predict the test ratings.

    No result is reused in the timed work. The times themselves are kept, for this machine only,
    so that all the pages of a build quote the same ones.
    """
    pairs = test.users[test.user], test.items[test.item]

    def once() -> float:
        fresh, start = deepcopy(model), time.process_time()
        fresh.fit(train).predict(*pairs)
        return time.process_time() - start

    def repeat() -> list[float]:
        deepcopy(model).fit(example()).recommend()  # compiling is not part of the method
        with one_thread():
            return [once() for _ in range(REPEATS)]

    return cache.cached(cache.path_for("timing", platform.uname(), model, train.checksum), repeat)
