"""From scores to lists: the one ranking routine behind every model and both papers."""

import numpy as np

from recdiv.arrays import NO_ITEM, FloatArray, IntArray
from recdiv.compiling import compiled

HIDDEN = -np.inf  # the score of an item that is not a candidate
RUN = 32  # scores that the processor can compare with one number at once


def top_items(scores: FloatArray, n: int, tie_order: IntArray) -> IntArray:
    """Each row's n best columns, best first. Of equal scores, the earlier in `tie_order` wins."""
    scores = np.ascontiguousarray(scores)
    height, width = scores.shape
    # Deal the columns into groups. If n + 1 groups reach some floor, nothing below it is listed.
    groups, floor = max(4 * n, 256), np.full(height, HIDDEN, scores.dtype)
    if width > n:
        groups = min(groups, width)
        dealt = scores[:, : width - width % groups].reshape(height, width // groups, groups)
        floor[:] = np.sort(dealt.max(axis=1), axis=1)[:, -n - 1]
    tie_place = np.empty_like(tie_order)
    tie_place[tie_order] = np.arange(width)
    lists = np.full((height, n), NO_ITEM, np.int32)
    room = np.empty(width, scores.dtype), np.empty_like(tie_order)
    _rank(scores, floor, tie_order, tie_place, *room, lists)
    return lists


@compiled
def _rank(
    scores: FloatArray, floors: FloatArray, tie_order: IntArray, tie_place: IntArray,
    value: FloatArray, place: IntArray, lists: IntArray,
) -> None:  # fmt: skip
    width, n = scores.shape[1], lists.shape[1]
    for line in range(len(scores)):
        row, floor, found = scores[line], floors[line], 0
        for start in range(0, width, RUN):
            any_above = start + RUN > width
            if not any_above:
                for step in range(RUN):
                    any_above |= row[np.uint64(start + step)] > floor
            if any_above:
                for item in range(np.uint64(start), np.uint64(min(start + RUN, width))):
                    if row[item] > floor:
                        value[found], place[found] = row[item], tie_place[item]
                        found += 1
        for i in range(found):  # counting has no branches, and for a few items beats sorting
            ahead, own_value, own_place = np.int32(0), value[i], place[i]
            for j in range(found):
                tied = (value[j] == own_value) & (place[j] < own_place)
                ahead = np.int32(ahead + ((value[j] > own_value) | tied))
            if ahead < n:
                lists[line, ahead] = tie_order[own_place]
        for item in tie_order:
            if found >= n or floor == HIDDEN:
                break
            if row[item] == floor:
                lists[line, found] = item
                found += 1
