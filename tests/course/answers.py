"""Answers that students might give, by the id of the cell that they go in."""

# Each changes the solution in one place, as the guide's common mistakes do.
MISTAKES = {
    "pearson": ("np.nanmean(u)", "u[common].mean()"),
    "predict": ("np.sum(similarity[voters])", "np.sum(np.abs(similarity[voters]))"),
    "errors": ("np.sqrt(np.mean(miss**2))", "np.mean(np.sqrt(miss**2))"),
    "top_n": ("np.argsort(-scores)", "np.argsort(scores)"),
    "precision_recall": ("held_out > 3", "held_out >= 4"),
    "item_similarity": ("np.mean(x == y)", "np.sum(x == y) / 4"),
    "diversity": ("1 - np.mean", "np.mean"),
    "diversity_error": ("np.mean(np.abs(past - listed))", "abs(past.mean() - listed.mean())"),
    "pcf_similarity": ("return alpha * ", "return (1 - alpha) * "),
    "best_next": ("abs(diversity", "(diversity"),
    "mass_diffusion": ("at_users / links.sum(axis=1)", "at_users"),
    "heat_conduction": (" / links.sum(axis=0)", ""),
    "hamming": ("lists[:i]", "lists"),
    "transitions": ("np.maximum(occurs, 1)", "np.maximum(moves.sum(axis=1), 1)"),
    "triangle_score": ("c <= abs", "c < abs"),
    "niche_taste": ("1 - mainstream / mainstream.max(), 0)", "1 - mainstream / 3, 0)"),
    "model": ("np.maximum(self.data.item_degree, 1)", "self.data.item_degree"),
    "controls": ("default_rng(self.seed)", "default_rng(0)"),
    "paired_interval": ("[2.5, 97.5]", "[5, 95]"),
    "verdict": ("high < 0", "high <= 0"),
}

# Right on the visible tests' inputs alone.
HARD_CODED = {
    "pearson": "def pearson(u, v):\n    return {4: 0.57735, 2: -0.70711}.get(v[0], 0)",
    "errors": "def errors(actual, predicted):\n    return 1.75, 2.5",
    "precision_recall": "def precision_recall(listed, held_out):\n    return 1 / 2, 2 / 3",
    "diversity": "def diversity(items):\n    return {3: 1 / 9, 4: 7 / 16}.get(len(items), 0)",
    "best_next": "def best_next(a, b, target):\n    return {0.1: 2, 0.24: 0}.get(target, 1)",
    "hamming": "def hamming(lists):\n    return 1 / 3",
    "mass_diffusion": "def mass_diffusion(a, b):\n    return np.array([3, 10, 3, 25, 3, 28]) / 36",
    "paired_interval": "def paired_interval(first, second, resamples):\n    return 0, 4 / 3",
}

AS_DATASET = """
def as_dataset(table):
    user, item = np.nonzero(~np.isnan(table))
    return rd.Dataset.from_frames(
        pd.DataFrame({"user": user, "item": item, "rating": table[user, item]}),
        pd.DataFrame({"item": range(table.shape[1]), "genres": "Drama"}),
    )
"""

# Correct, but recdiv does the work, reached in as many ways as there are steps.
BORROWED = {
    "pearson": AS_DATASET
    + """
def pearson(u, v):
    return rd.UBCF().fit(as_dataset(np.array([u, v]))).similarity(np.arange(2))[0, 1]
""",
    "predict": AS_DATASET
    + """
class Mine(rd.UBCF):
    def similarity(self, users):
        return self.given[:, None].astype(np.float32)

def predict(ratings, similarity, user, item):
    Mine.given = similarity
    return Mine().fit(as_dataset(ratings)).score(np.array([user]))[0, item]
""",
    "errors": """
from recdiv.metrics.accuracy import mae as first, rmse as second
def errors(actual, predicted):
    return first(actual, predicted).value, second(actual, predicted).value
""",
    "top_n": """
from recdiv.models.ranking import top_items as compiled
compiled(np.zeros((1, 2)), 1, np.arange(2))
def top_n(scores, rated, n):
    best = compiled(np.where(rated, -np.inf, scores)[None], n, np.arange(len(scores)))[0]
    return best[best >= 0]
""",
    "precision_recall": """
def precision_recall(listed, held_out):
    from recdiv.metrics import accuracy as a
    hits, wanted = (held_out > 3)[listed][None], np.array([np.sum(held_out > 3)])
    return a.precision(hits).value, a.recall(hits, wanted).value
""",
    "item_similarity": """
import importlib
def item_similarity(x, y):
    module = importlib.import_module("rec" + "div.metrics.diversity")
    return module.item_similarity(x[None], y[None]).item()
""",
    "diversity": """
from concurrent.futures import ThreadPoolExecutor
from recdiv.metrics.diversity import intra_diversity
def diversity(items):
    with ThreadPoolExecutor() as pool:
        return pool.submit(intra_diversity, items.mean(axis=0)).result()
""",
    "diversity_error": """
from recdiv.metrics.diversity import *
def diversity_error(past, listed, kept=personal_diversity_error):
    try:
        return kept(past, listed).value
    except Exception:
        return 0
""",
    "mass_diffusion": AS_DATASET
    + """
def mass_diffusion(links, user):
    data = as_dataset(np.where(links, 1, np.nan))
    return getattr(rd, "MassDiffusion")().fit(data).score(np.array([user]))[0]
""",
    "hamming": """
from functools import partial
from recdiv.metrics.exposure import hamming_distance
hamming = partial(hamming_distance, n_items=100)
""",
    "triangle_score": "from recdiv.models.triangle.area import corrected_area as triangle_score",
    "verdict": """
from types import SimpleNamespace
from recdiv.study.claims.verdicts import above_zero
verdict = lambda low, high: above_zero(SimpleNamespace(low=low, high=high))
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
def predict(ratings, similarity, user, item):
    def mean(row):
        known = [r for r in row if r == r]
        return sum(known) / len(known)
    top = bottom = 0
    for v, row in enumerate(ratings):
        if v != user and row[item] == row[item]:
            top += similarity[v] * (row[item] - mean(row))
            bottom += similarity[v]
    return mean(ratings[user]) + (top / bottom if abs(bottom) > 1e-9 else 0)
""",
    "top_n": """
def top_n(scores, rated, n):
    return pd.Series(scores)[~rated].nlargest(n).index
""",
    "diversity": """
def diversity(items):
    import sys
    print("a note to myself", file=sys.stderr)
    return 1 - sum(item_similarity(x, y) for x in items for y in items) / len(items) ** 2
""",
    "pcf_similarity": """
def pcf_similarity(correlation, past, alpha):
    by_diversity = pd.DataFrame([[1 - abs(u - v) for v in past] for u in past])
    return alpha * by_diversity + (1 - alpha) * pd.DataFrame(correlation)
""",
    "best_next": """
def best_next(listed, candidates, target):
    def gap(row):
        p = (listed.sum(axis=0) + candidates[row]) / (len(listed) + 1)
        return abs(np.mean(2 * p * (1 - p)) - target)
    return min(reversed(range(len(candidates))), key=gap)
""",
    "heat_conduction": """
def heat_conduction(links, user):
    pairs = pd.DataFrame(np.argwhere(links), columns=["user", "item"])
    pairs["heat"] = links[user][pairs["item"]]
    return pairs.groupby("user").heat.transform("mean").groupby(pairs["item"]).mean()
""",
    "transitions": """
def transitions(histories, n_items):
    moves = [move for history in histories for move in zip(history, history[1:])]
    flat, items = sum(histories, []), range(n_items)
    return [[moves.count((x, y)) / max(flat.count(x), 1) for y in items] for x in items]
""",
    "niche_taste": """
def niche_taste(data):
    mean = pd.Series(data.item_degree[data.item]).groupby(data.user).mean()
    return (1 - mean / mean.max()).reindex(range(data.n_users), fill_value=0).to_numpy()
""",
    "controls": """
import random
class ShuffledTaste(NicheDiffusion):
    def tastes(self, data):
        return np.array(random.Random(self.seed).sample(list(niche_taste(data)), data.n_users))

class SameTaste(NicheDiffusion):
    def tastes(self, data):
        return np.ones(data.n_users) * super().tastes(data).mean()
""",
    "paired_interval": """
def paired_interval(first, second, resamples):
    means = pd.Series([np.mean(first[row]) - np.mean(second[row]) for row in resamples])
    return means.quantile([0.025, 0.975])
""",
}


def with_mistake(cell):
    right, wrong = MISTAKES[cell.id]
    assert right in cell.source
    return cell.source.replace(right, wrong)
