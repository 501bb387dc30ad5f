"""Step 1: the other users as points in a plane, and the cluster that the target belongs to."""

import numpy as np

from recdiv.arrays import FloatArray, IntArray
from recdiv.models.triangle.kmeans import distinct_points, lloyd, spread_out

JOINS = ("nearest", "together")


def user_points(common: IntArray, degree: IntArray) -> tuple[IntArray, IntArray]:
    """Each user's sameness to the target and difference from them (step 1; our reconstruction).

    `common` counts the items that a user shares with the target, `degree` all the user's items.
    """
    return common, degree - common


def cluster_count(common: IntArray) -> int:
    """k, the number of distinct overlaps with the target (step 1; our reconstruction)."""
    return int(np.count_nonzero(np.bincount(common)))


def k_means(x: IntArray, y: IntArray, draws: FloatArray) -> tuple[IntArray, FloatArray]:
    """Each whole-numbered point's cluster, and the centres: one a draw, if there are enough points.

    Many users share a point, so the distinct points are clustered, weighted by their users.
    """
    x, y, weight, point_of = distinct_points(x, y)
    start = spread_out(x, y, weight, draws[: len(x)])
    centres = np.column_stack([x[start], y[start]]).astype(float)
    return lloyd(x.astype(float), y.astype(float), weight, centres)[point_of], centres


def cluster_users(
    x: IntArray, y: IntArray, draws: FloatArray, join: str = "nearest"
) -> tuple[IntArray, int]:
    """The others' clusters and the target's, who is the last point (step 2; our reconstruction).

    The target shares everything with themselves, so their point lies far from the rest. Clustered
    "together" with the others they are often left alone; by default they join the nearest centre.
    """
    if join == "together" or len(x) == 1:
        cluster, _ = k_means(x, y, draws)
        return cluster[:-1], int(cluster[-1])
    cluster, centres = k_means(x[:-1], y[:-1], draws)
    distance = (centres[:, 0] - x[-1]) ** 2 + (centres[:, 1] - y[-1]) ** 2
    occupied = np.zeros(len(centres), bool)
    occupied[cluster] = True
    return cluster, int(np.where(occupied, distance, np.inf).argmin())
