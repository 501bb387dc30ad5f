"""The papers' equations as plain loops over dictionaries, for the fast code to agree with."""

from itertools import combinations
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
    p, q = genre_mix(history, genres), genre_mix(listed, genres)
    return sum(a * log(a / (0.99 * b + 0.01 * a)) for a, b in zip(p, q, strict=True) if a)


def distinct_pairs_diversity(items, genres):
    return fmean(1 - eq3(genres[i], genres[j]) for i, j in combinations(items, 2))


def rating_similarity(first, second, by_ratings="pearson", min_common=1):
    common = len(first.keys() & second.keys())
    if common < max(min_common, 1):
        return 0.0
    if by_ratings == "cosine":
        return common / sqrt(len(first) * len(second))
    return eq1(first, second) * (min(common, 50) / 50 if by_ratings == "weighted" else 1)


def adjusted_cosines(ratings, n_items):
    """Between every two items, with each norm over all of that item's users."""
    centred = [{} for _ in range(n_items)]
    for user, own in ratings.items():
        for item, rating in own.items():
            centred[item][user] = rating - fmean(own.values())
    norm = [sqrt(sum(x * x for x in column.values())) for column in centred]

    def cosine(i, j):
        top = sum(x * centred[j].get(user, 0) for user, x in centred[i].items())
        return top / (norm[i] * norm[j]) if norm[i] * norm[j] > 1e-9 else 0.0

    return [[cosine(i, j) for j in range(n_items)] for i in range(n_items)]


def nearest(similarities, k):
    """The k keys of highest similarity; None if a tie at the edge leaves them open."""
    order = sorted(similarities, key=similarities.get, reverse=True)
    if len(order) > k:
        last, following = similarities[order[k - 1]], similarities[order[k]]
        if last - following < 1e-5 and (last or following):
            return None
    return order[:k]


def votes(ratings, neighbours, sim, item):
    """Section 4.2.2: the sum of the chosen users' weighted votes."""
    return sum(sim[h] * ratings[h][item] for h in neighbours if item in ratings[h])


def genre_mix(items, genres):
    return [fmean(genres[i][g] / sum(genres[i]) for i in items) for g in range(genres.shape[1])]
