"""Steps 2 to 4: a Markov chain over a cluster's histories, which gives side a."""

import numpy as np

from recdiv.arrays import FloatArray, IntArray
from recdiv.compiling import compiled

Chain = tuple[IntArray, IntArray, FloatArray]


@compiled
def transitions(history: IntArray, starts: IntArray, members: IntArray, n_items: int) -> Chain:
    """P(x, y) = count(x then y) / count(x) in the members' histories (step 3; our reconstruction).

    User u's items are history[starts[u]:starts[u + 1]]. The result lists every move from an x to
    a y with its share, 1 / count(x); the shares of equal moves add up to P(x, y).
    """
    count, size = np.zeros(n_items), 0
    for user in members:
        for item in history[starts[user] : starts[user + 1]]:
            count[item] += 1
            size += 1
    x, y, share = np.empty(size, np.uint32), np.empty(size, np.uint32), np.empty(size)
    move = 0
    for user in members:
        for now in range(starts[user], starts[user + 1] - 1):
            x[move], y[move], share[move] = history[now], history[now + 1], 1 / count[history[now]]
            move += 1
    return x[:move], y[:move], share[:move]


@compiled
def walk(ratings: FloatArray, chain: Chain, steps: int) -> FloatArray:
    """Side a: the user's ratings times P to the power `steps` (step 4; our reconstruction)."""
    x, y, share = chain
    weight = ratings
    for _ in range(steps):
        before, weight = weight, np.zeros(len(weight))
        for move in range(len(x)):
            weight[y[move]] += before[x[move]] * share[move]
    return weight
