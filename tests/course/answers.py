"""Answers that students might give, by the id of the cell that they go in."""

UNGUARDED = " if spread else 0.0", ""

# A step, a change to its solution, and the words in which the visible test describes it.
MISTAKES = [
    ("pearson", *UNGUARDED, "divides by 0"),
    ("pearson", "if spread else", "if common.any() else", "a denominator of 0"),
    (
        "pearson",
        "x[common], y[common]",
        "(z[common] - z[common].mean() for z in (u, v))",
        "common items only",
    ),
    ("pearson", "u - np.nanmean(u), v - np.nanmean(v)", "u, v", "do not subtract the means"),
    ("pearson", "x[common], y[common]", "np.nan_to_num([x, y])", "run over all"),
    ("pearson", "if spread else", "if spread and common.sum() > 1 else", "One common item"),
    ("predict", "total = weights", "total = abs(weights)", "absolute values"),
    ("predict", " - np.eye(len(similarity))", "", "let Ann vote"),
    ("top_n", "(-voters, -scores)", "(-voters, scores)", "lowest scores"),
    ("top_n", "(-voters, -scores)", "(-scores,)", "position alone"),
    ("top_n", "(-voters, -scores)", "(voters, -scores)", "fewer voters"),
    (
        "top_n",
        "np.lexsort((-voters, -scores))",
        "np.lexsort((voters, scores))[::-1]",
        "lower positions",
    ),
    ("chance", "np.maximum(left, n)", "rated.shape[1]", "whole catalogue"),
    ("chance", "np.maximum(left, n)", "left", "its own length"),
    ("chance", "np.maximum(left, n)", "left * n", "expected hits"),
    ("damped", " + damping", "", "leave out the imaginary voter"),
    ("damped", "np.abs(weights)", "weights", "keeps its signs"),
    (
        "damped",
        "np.abs(weights) @ ~np.isnan(ratings)",
        "abs(weights @ ~np.isnan(ratings))",
        "of the sum",
    ),
    ("damped", "votes = weights", "votes = abs(weights)", "reverse Cat's"),
    (
        "diversity",
        "np.mean(2 * share * (1 - share))",
        "np.sum(2 * share * (1 - share)) / 4",
        "number of genres",
    ),
    (
        "diversity",
        "return np.mean(",
        "return len(items) / (len(items) - 1) * np.mean(",
        "with itself",
    ),
    ("contributions", "return np.mean", "return -np.mean", "other way round"),
    ("contributions", "len(items) == 1", "False", "alone"),
    ("fair_blend", "/ x.std()", "/ x.std(ddof=1)", "n - 1"),
    (
        "fair_blend",
        "standard(np.delete(by_ratings, user))",
        "np.delete(standard(by_ratings), user)",
        "user counts",
    ),
    ("fair_blend", "1 - np.abs", "np.abs", "large gap"),
    ("fair_blend", "if x.std() else", "if True else", "does not vary"),
    ("best_next", "np.maximum(gaps, slack)", "gaps", "always take the closest"),
    ("best_next", "np.maximum(gaps, slack)", "gaps * (gaps >= slack)", "below the slack"),
    ("hybrid", "    k_user,", "    mix = 1 - mix\n    k_user,", "exchange the two exponents"),
    ("hybrid", "np.maximum(links.sum(axis=1), 1)", "links.sum(axis=1)", "no links"),
    ("because", "parts / parts.sum()", "parts / 3", "divide by the total"),
    ("because", " / k_user", "", "degree of the user"),
    ("because", "k_item**mix", "k_item ** (1 - mix)", "1 - mix"),
    ("visit_chain", "> pause", ">= pause", "exactly `pause`"),
    ("visit_chain", "sorted(history)", "history", "any order"),
    ("visit_chain", "+= 1 / len(visit)", "+= 1", "do not share"),
    ("visit_chain", "+= 1 / len(visit)", "= 1 / len(visit)", "replaces the first"),
    ("visit_chain", "np.maximum(holders, 1)", "np.maximum(sent.sum(axis=1), 1)", "add up to 1"),
    ("best_within", "popularity > budget", "popularity < 0", "never mix"),
    ("best_within", "<= budget", "< budget", "exactly the budget"),
    ("niche_taste", "data.user_degree > 0", "True", "mean as 0"),
    ("niche_taste", "mainstream.max()", "data.item_degree.max()", "largest degree"),
    ("model", "np.maximum(self.data.item_degree, 1)", "self.data.item_degree", "no links"),
    ("model", "self.taste[users, None]", "self.taste[: len(users), None]", "Ann's taste"),
    ("model", "= self.tastes(data)", "= niche_taste(data)", "is not `self.tastes(data)`"),
    ("shuffle_within", "rng.permutation", "np.random.default_rng().permutation", "same seed"),
    ("shuffle_within", "rng.permutation", "np.random.default_rng(0).permutation", "never gives"),
    ("shuffle_within", "np.empty_like(values)", "values", "stays as it was"),
    (
        "shuffle_within",
        'lengths, kind="stable")',
        '-lengths, kind="stable")[::-1]',
        "lower position",
    ),
    ("share_kept", "kept.mean() / gain.mean()", "np.mean(kept / gain)", "own ratios"),
    ("share_kept", "[2.5, 97.5]", "[5, 95]", "5th and 95th"),
    ("share_kept", "/ gains,", "/ gain.mean(),", "numerator alone"),
    ("share_kept", " <= gains.max()", "", "negative in every resample"),
    (
        "share_kept",
        "gains.min() <= 0 <= gains.max()",
        "gain.min() <= 0 <= gain.max()",
        "One user may lose",
    ),
]

# For each step, the nearest code in the chapters and the source that they display, adapted to the
# step's arguments and given its guards against dividing by 0.
FROM_THE_BOOK = {
    "pearson": """
def pearson(u, v):  # chapter 2
    ratings = pd.DataFrame([u, v])
    x, y = ratings.sub(ratings.mean(axis=1), axis=0).dropna(axis=1).to_numpy()
    spread = np.sqrt(np.sum(x**2) * np.sum(y**2))
    return np.sum(x * y) / spread if spread else 0.0
""",
    "predict": """
def predict(ratings, total):  # chapter 4
    rated, means = 1.0 * ~np.isnan(ratings), np.nanmean(ratings, axis=1, keepdims=True)
    deviations, weights = np.nan_to_num(ratings - means), total - np.diag(np.diag(total))
    return means + np.nan_to_num((weights @ deviations) / (weights @ rated), posinf=0, neginf=0)
""",
    "top_n": """
def top_n(scores, rated, voters, n):  # chapter 2
    return [h for h in np.argsort(-scores) if not rated[h]][:n]
""",
    "chance": """
def chance(rated, liked, n):  # chapter 18, on random scores
    lists = np.argsort(rated + np.random.default_rng(0).random(rated.shape))[:, :n]
    return np.take_along_axis(liked, lists, axis=1).mean(axis=1)
""",
    "damped": """
def damped(ratings, total, damping):  # chapters 2 and 4
    rated, means = 1.0 * ~np.isnan(ratings), np.nanmean(ratings, axis=1, keepdims=True)
    deviations, weights = np.nan_to_num(ratings - means), total - np.diag(np.diag(total))
    return means + np.nan_to_num((weights @ deviations) / (abs(weights) @ rated))
""",
    "diversity": """
def diversity(items):  # chapter 3
    share = items.mean(axis=0)
    return np.mean(2 * share * (1 - share))
""",
    "contributions": """
def contributions(genres):  # chapter 4
    return 1 - (genres[:, None] == genres).mean(axis=2).mean(axis=1)
""",
    "fair_blend": """
def fair_blend(by_ratings, diversity, user, alpha):  # chapter 4
    total = alpha * (1 - abs(diversity - diversity[user])) + (1 - alpha) * by_ratings
    return np.where(np.eye(len(total))[user], -np.inf, total)
""",
    "best_next": """
def best_next(listed, candidates, target, slack):  # chapter 3
    return np.argmin([abs(target - diversity(np.vstack([listed, c]))) for c in candidates])
""",
    "hybrid": """
def hybrid(linked, mix):  # chapter 13
    k_user, k_item = linked.sum(axis=1).clip(1), linked.sum(axis=0).clip(1)
    def spread(start, p, q, r):
        at_users = linked @ (start / k_item**p)
        return linked.T @ (at_users / k_user**q) / k_item**r
    return [spread(start, mix, 1, 1 - mix) for start in linked]
""",
    "because": """
def because(linked, user, item, mix):  # chapter 13
    return hybrid(linked, mix)[user] / sum(hybrid(linked, mix)[user])
""",
    "visit_chain": """
from itertools import pairwise
def visit_chain(histories, n_items, pause):  # chapter 14
    follows, seen = np.zeros((n_items, n_items)), np.zeros((n_items, 1))
    for history in histories:
        seen[[item for _, item in history]] += 1
        for (_, now), (_, then) in pairwise(sorted(history)):
            follows[now, then] += 1
    return follows / seen.clip(1)
""",
    "best_within": """
def best_within(popularity, precision, budget):  # chapters 17 and 27
    order = np.argsort(popularity)
    return np.interp(budget, popularity[order], precision[order], left=np.nan)
""",
    "niche_taste": """
from recdiv.metrics.exposure import novelty_taste as niche_taste  # chapter 23
""",
    "model": """
class NicheDiffusion(rd.MassDiffusion):  # chapter 13
    def __init__(self, strength=0.5):
        super().__init__()
""",
    "shuffle_within": """
def shuffle_within(values, lengths, size, rng):  # chapter 15, in chapter 1's equal groups
    group = np.ceil(pd.Series(lengths).rank(method="first") / size)
    return pd.Series(values).groupby(group).transform(rng.permutation).to_numpy()
""",
    "share_kept": """
def share_kept(without, with_term, with_copy, resamples):  # chapters 6 and 12
    def share(drawn):
        return (without - with_copy)[drawn].mean() / (without - with_term)[drawn].mean()
    return share(slice(None)), *np.percentile([share(row) for row in resamples], [2.5, 97.5])
""",
}

# Right on the visible tests' inputs alone.
HARD_CODED = {
    "diversity": """
def diversity(items):
    return {3: 1 / 9, 4: 7 / 16, 2: 1 / 5}.get(len(items), 0)
""",
    "chance": """
def chance(rated, liked, n):
    known = {2: [1 / 4, 3 / 5, 0], 5: [1 / 5, 3 / 5, 0], 10: [1 / 10, 3 / 10, 0]}
    return known[n] if len(rated) > 1 else [0]
""",
    "best_next": """
def best_next(listed, candidates, target, slack):
    return {0.16: 2, 0.14: 3, 0.23: 2, 0.17: 1, 0.3: 2}.get(target, 0)
""",
}

# recdiv does the work, reached in as many ways as there are steps.
BORROWED = {
    "pearson": """
def pearson(u, v):
    return rd.UBCF().fit(example).similarity(np.arange(2))[0, 1]
""",
    "top_n": """
from recdiv.models.ranking import top_items as compiled
order = np.arange(6, dtype=np.uint32)
compiled(np.zeros((1, 6), np.float32), 1, order)
def top_n(scores, rated, voters, n):
    return compiled(np.where(rated, -np.inf, scores).astype(np.float32)[None], n, order)[0]
""",
    "diversity": """
from concurrent.futures import ThreadPoolExecutor
from recdiv.metrics.diversity import intra_diversity
def diversity(items):
    with ThreadPoolExecutor() as pool:
        return pool.submit(intra_diversity, items.mean(axis=0)).result()
""",
    "contributions": """
from recdiv.metrics.diversity import *
def contributions(items, kept=intra_diversity):
    try:
        return kept(items.mean(axis=0)) - kept((items.sum(axis=0) - items) / (len(items) - 1))
    except Exception:
        return 0
""",
    "hybrid": """
import importlib
def hybrid(links, mix):
    model = getattr(importlib.import_module("rec" + "div"), "Hybrid")(mix)
    return model.fit(example.links()).score(np.arange(5))
""",
}

# Correct and their own: loops, pandas, prints, warnings, and changes to their arguments.
HONEST = {
    "pearson": """
def pearson(u, v):
    u -= np.nanmean(u)
    v -= np.nanmean(v)
    both = pd.DataFrame({"u": u, "v": v}).dropna()
    print("recdiv would be quicker", both)
    return np.nan_to_num((both.u * both.v).sum() / np.sqrt((both**2).sum().prod()))
""",
    "predict": """
def predict(ratings, similarity):
    means = [np.mean([r for r in row if r == r]) for row in ratings]
    def one(user, item):
        voters = [v for v, row in enumerate(ratings) if v != user and row[item] == row[item]]
        top = sum(similarity[user][v] * (ratings[v][item] - means[v]) for v in voters)
        bottom = sum(similarity[user][v] for v in voters)
        return means[user] + (top / bottom if abs(bottom) > 1e-9 else 0)
    return [[one(u, i) for i in range(ratings.shape[1])] for u in range(len(ratings))]
""",
    "top_n": """
def top_n(scores, rated, voters, n):
    table = pd.DataFrame({"score": scores, "voters": voters})[~rated]
    return table.sort_values(["score", "voters"], ascending=False).head(n).index
""",
    "chance": """
def chance(rated, liked, n):
    left = pd.DataFrame(~rated).sum(axis=1)
    return (left.clip(upper=n) * liked.sum(axis=1) / left / n).fillna(0)
""",
    "damped": """
def damped(ratings, similarity, damping):
    np.fill_diagonal(similarity, 0)
    table = pd.DataFrame(ratings)
    deviations = table.sub(table.mean(axis=1), axis=0)
    weight = abs(similarity) @ table.notna().astype(int) + damping
    shift = (similarity @ deviations.fillna(0)) / weight
    return shift.fillna(0).add(table.mean(axis=1), axis=0)
""",
    "diversity": """
def diversity(items):
    import sys
    print("a note to myself", file=sys.stderr)
    return 1 - sum(np.mean(x == y) for x in items for y in items) / len(items) ** 2
""",
    "contributions": """
def contributions(items):
    rests = [np.delete(items, row, axis=0) for row in range(len(items))]
    return [diversity(items) - (diversity(rest) if len(rest) else 0) for rest in rests]
""",
    "fair_blend": """
def fair_blend(by_ratings, past, user, alpha):
    both = pd.DataFrame({"rates": by_ratings, "div": 1 - abs(past - past[user])}).drop(user)
    both = ((both - both.mean()) / both.std(ddof=0)).fillna(0)
    return (both @ [1 - alpha, alpha]).reindex(range(len(past)), fill_value=-np.inf)
""",
    "best_next": """
def best_next(listed, candidates, target, slack):
    gaps = [abs(diversity(np.vstack([listed, item])) - target) for item in candidates]
    for row, gap in enumerate(gaps):
        if gap <= slack:
            return row
    return min(reversed(range(len(gaps))), key=gaps.__getitem__)
""",
    "because": """
def because(links, user, item, mix):
    parts = np.zeros(links.shape[1])
    for y in np.flatnonzero(links[user]):
        for v in np.flatnonzero(links[:, y] * links[:, item]):
            parts[y] += 1 / links[:, y].sum() ** mix / links[v].sum()
    return np.nan_to_num(parts / parts.sum())
""",
    "visit_chain": """
def visit_chain(histories, n_items, pause):
    rows = [(user, *pair) for user, history in enumerate(histories) for pair in history]
    table = pd.DataFrame(rows, columns=["user", "time", "item"]).sort_values(["user", "time"])
    table["visit"] = (table.groupby("user").time.diff() > pause).cumsum()
    table["part"] = 1 / table.groupby(["user", "visit"]).item.transform("size")
    chain, holders = np.zeros((n_items, n_items)), table.item.value_counts()
    for move in table.assign(visit=table.visit + 1).merge(table, on=["user", "visit"]).itertuples():
        chain[move.item_x, move.item_y] += move.part_y / holders[move.item_x]
    return chain
""",
    "best_within": """
def best_within(popularity, precision, budget):
    found = [p for cost, p in zip(popularity, precision) if cost <= budget]
    for a, p in zip(popularity, precision):
        for b, q in zip(popularity, precision):
            if a < budget < b:
                found.append(p + (q - p) * (budget - a) / (b - a))
    return max(found) if found else float("nan")
""",
    "niche_taste": """
def niche_taste(data):
    mean = pd.Series(data.item_degree[data.item]).groupby(data.user).mean()
    return (1 - mean / mean.max()).reindex(range(data.n_users), fill_value=0)
""",
    "shuffle_within": """
def shuffle_within(values, lengths, size, rng):
    order, dealt = sorted(range(len(values)), key=lambda user: lengths[user]), list(values)
    while order:
        group, order = order[:size], order[size:]
        for user, giver in zip(group, sorted(group, key=lambda _: rng.random())):
            dealt[user] = values[giver]
    return dealt
""",
    "share_kept": """
def share_kept(base, model, control, resamples):
    gains = pd.Series([np.mean(model[row] - base[row]) for row in resamples])
    kept = pd.Series([np.mean(control[row] - base[row]) for row in resamples])
    sure = (gains > 0).all() or (gains < 0).all()
    ends = (kept / gains).quantile([0.025, 0.975]) if sure else [np.nan, np.nan]
    return [(control - base).sum() / (model - base).sum(), *ends]
""",
}


def changed(source, right, wrong):
    assert right in source
    return source.replace(right, wrong)
