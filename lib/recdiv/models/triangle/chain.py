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
    count, size, last = np.zeros(n_items), 0, np.uint64(len(history) - 1)
    for user in members:
        size += starts[user + 1] - starts[user]
    x, y, move = np.empty(size, np.uint32), np.empty(size, np.uint32), 0
    for user in members:
        for now in range(np.uint64(starts[user]), np.uint64(starts[user + 1])):
            count[history[now]] += 1
            x[move], y[move] = history[now], history[min(now + np.uint64(1), last)]
            move += 1
        move -= starts[user + 1] > starts[user]  # a history's last item leads nowhere
    share = np.empty(move)
    for each in range(move):
        share[each] = 1 / count[x[each]]
    return x[:move], y[:move], share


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
