"""From scores to lists: the one ranking routine behind every model and both papers."""

import numpy as np
from numba import njit

from recdiv.arrays import NO_ITEM, FloatArray, IntArray

HIDDEN = -np.inf  # the score of an item that is not a candidate


@njit(cache=True, nogil=True)
def top_items(scores: FloatArray, n: int, tie_order: IntArray) -> IntArray:
    """Each row's n best columns, best first. Of equal scores, the earlier in `tie_order` wins."""
    lists = np.full((len(scores), n), NO_ITEM, np.int32)
    best = np.empty(n, scores.dtype)
    for row in range(len(scores)):
        best[:] = HIDDEN
        worst = best[n - 1]
        for item in tie_order:
            score = scores[row, item]
            if score > worst:
                place = n - 1
                while place > 0 and score > best[place - 1]:
                    best[place], lists[row, place] = best[place - 1], lists[row, place - 1]
                    place -= 1
                best[place], lists[row, place] = score, item
                worst = best[n - 1]
    return lists
