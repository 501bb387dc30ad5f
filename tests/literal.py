"""The papers' equations as plain loops over dictionaries, for the fast code to agree with."""

from math import log, sqrt
from statistics import fmean


def ratings_of(data):
    """{user position: {item position: rating}}"""
    ratings = {user: {} for user in range(data.n_users)}
    for user, item, rating in zip(data.user, data.item, data.rating, strict=True):
        ratings[user][int(item)] = float(rating)
    return ratings


def eq1(first, second, means="overall"):
    common = first.keys() & second.keys()
    if not common:
        return 0.0
    x, y = (
        [own[k] - fmean(own[m] for m in (own if means == "overall" else common)) for k in common]
        for own in (first, second)
    )
    bottom = sqrt(sum(a * a for a in x)) * sqrt(sum(b * b for b in y))
    return sum(a * b for a, b in zip(x, y, strict=True)) / bottom if bottom > 1e-9 else 0.0


def eq2_sums(ratings, voters, item, sim, absolute=False):
    top = sum((ratings[h][item] - fmean(ratings[h].values())) * sim[h] for h in voters)
    return top, sum(abs(sim[h]) if absolute else sim[h] for h in voters)


def eq3(first, second, kind="matching"):
    pairs = [(a, b) for a, b in zip(first, second, strict=True) if kind == "matching" or a or b]
    return fmean(a == b for a, b in pairs) if pairs else 1.0


def eq5(items, genres, kind="matching"):
    return 1 - sum(eq3(genres[i], genres[j], kind) for i in items for j in items) / len(items) ** 2


def eq7(first, second):
    return 1 - abs(first - second)


def eq8(alpha, by_diversity, by_ratings):
    return alpha * by_diversity + (1 - alpha) * by_ratings


def eq11(items, genres):
    return sum(eq3(genres[k], genres[j]) for k in items for j in items if j != k) / 2


def miscalibration(history, listed, genres):
    p, q = (
        [fmean(genres[i][g] / sum(genres[i]) for i in items) for g in range(genres.shape[1])]
        for items in (history, listed)
    )
    return sum(a * log(a / (0.99 * b + 0.01 * a)) for a, b in zip(p, q, strict=True) if a)
