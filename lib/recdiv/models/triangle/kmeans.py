"""Weighted k-means in the plane, quick enough to run afresh for every user."""

import numpy as np

from recdiv.arrays import FloatArray, IntArray
from recdiv.compiling import compiled

MAX_ROUNDS = 300


def distinct_points(x: IntArray, y: IntArray) -> tuple[IntArray, ...]:
    """The distinct points by rising y and then x, how often each occurs, and each point's place."""
    width = x.max() + 1
    if (y.max() + 1) * width > 16 * len(x):
        cells, place, weight = np.unique(y * width + x, return_inverse=True, return_counts=True)
    else:  # a table of all possible points is small, and counting is quicker than sorting
        table = np.bincount(key := y * width + x)
        cells = np.flatnonzero(table)
        weight, table[cells] = table[cells], np.arange(len(cells))
        place = table[key]
    return cells % width, cells // width, weight, place


@compiled
def spread_out(x: IntArray, y: IntArray, weight: IntArray, draws: FloatArray) -> IntArray:
    """The k-means++ start: one of the distinct points for each of the uniform `draws`."""
    chosen = np.empty(len(draws), np.int64)
    odds, total = weight.copy(), weight.sum()
    for centre in range(len(draws)):
        pick, ticket = 0, int(draws[centre] * total)
        for pick in range(len(x)):
            ticket -= odds[pick]
            if ticket < 0:
                break
        chosen[centre], total = pick, 0
        at_x, at_y = x[pick], y[pick]
        for i in range(len(x)):
            dx, dy = x[i] - at_x, y[i] - at_y
            new = weight[i] * (dx * dx + dy * dy)
            odds[i] = min(odds[i], new) if centre else new
            total += odds[i]
    return chosen


@compiled
def lloyd(x: FloatArray, y: FloatArray, weight: IntArray, centres: FloatArray) -> IntArray:
    """Move `centres` until no point changes cluster, and return the clusters. `y` must ascend."""
    label: IntArray = np.zeros(len(x), np.int64)
    sums = np.zeros((len(centres), 3))
    for turn in range(MAX_ROUNDS):
        nearest, settled = _nearest(x, y, centres, label), True
        for i in range(len(x)):
            if turn == 0 or nearest[i] != label[i]:
                settled = False
                for axis, value in enumerate((x[i], y[i], 1.0)):
                    sums[nearest[i], axis] += weight[i] * value
                    sums[label[i], axis] -= weight[i] * value if turn else 0.0
        if settled:
            break
        label = nearest
        for j in range(len(centres)):
            if sums[j, 2] > 0:  # a centre that lost all its points stays where it is
                centres[j, 0], centres[j, 1] = sums[j, 0] / sums[j, 2], sums[j, 1] / sums[j, 2]
    return label


@compiled
def _nearest(x: FloatArray, y: FloatArray, centres: FloatArray, label: IntArray) -> IntArray:
    # A point's nearest centre is no further off than its present one, so each centre need only
    # be tried on a band of y. The answer is that of trying every centre on every point.
    n = len(x)
    best, up, down = np.empty(n), np.empty(n), np.empty(n)
    for i in range(n):
        own = np.uint64(label[i])
        reach = abs(x[i] - centres[own, 0]) + abs(y[i] - centres[own, 1]) + 1e-6
        best[i], up[i], down[i] = np.inf, y[i] + reach, y[i] - reach
    highest, lowest = -np.inf, np.inf
    for i in range(n):
        up[i] = highest = max(highest, up[i])
        down[n - 1 - i] = lowest = min(lowest, down[n - 1 - i])
    nearest = np.empty(n, np.int64)
    for j in range(len(centres)):
        at_x, at_y = centres[j, 0], centres[j, 1]
        first, end = np.uint64(np.searchsorted(up, at_y)), np.uint64(np.searchsorted(down, at_y))
        for i in range(first, end):  # unsigned, or the loop is not vectorised
            distance = (x[i] - at_x) ** 2 + (y[i] - at_y) ** 2
            nearest[i] = j if distance < best[i] else nearest[i]
            best[i] = min(distance, best[i])
    return nearest
