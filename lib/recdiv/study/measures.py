"""Every metric that an experiment reports: its name, its direction and where it comes from."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass

from recdiv.arrays import NO_ITEM, IntArray
from recdiv.errors import check_choice
from recdiv.metrics import accuracy as acc
from recdiv.metrics import diversity as div
from recdiv.metrics import exposure as exp
from recdiv.metrics.mean import Correlation, Mean, Statistic
from recdiv.models.base import Model
from recdiv.study.fold import Fold, Outcome
from recdiv.study.protocol import Protocol
from recdiv.study.statistics import Tally

NOTHING_WANTED = "users with no relevant test item"
NO_LIST = "users with an empty list"
NO_PAIR = "users with fewer than two listed items"
NO_HISTORY = "users with no training ratings or an empty list"


@dataclass(frozen=True)
class Metric:
    label: str
    better: str  # "higher", "lower", or "" for a description
    compute: Callable[[Outcome], Statistic | float]
    leaves_out: str = ""  # for whom it is undefined
    needs: str = ""  # predicted "ratings", lists of "test items", "links" or "absent links"
    per_rating: bool = False


def _error(label: str, compute: Callable[[Outcome], Mean]) -> Metric:
    return Metric(label, "lower", compute, needs="ratings", per_rating=True)


def _auc(label: str, compute: Callable[[Outcome], Mean]) -> Metric:
    return Metric(label, "higher", compute, "links with no absent one", "absent links", True)


def _eq_12(o: Outcome) -> Mean:
    length = (o.lists != NO_ITEM).sum(axis=1)
    return div.intra_list_diversity(div.intra_list_similarity(o.list_diversity, length), length)


METRICS = {
    "mae": _error("MAE", lambda o: acc.mae(o.test.rating, o.predicted)),
    "rmse": _error("RMSE", lambda o: acc.rmse(o.test.rating, o.predicted)),
    "mae_clipped": _error("MAE, clipped", lambda o: acc.mae(o.test.rating, o.clipped)),
    "rmse_clipped": _error("RMSE, clipped", lambda o: acc.rmse(o.test.rating, o.clipped)),
    "auc": _auc("AUC", lambda o: acc.auc(o.test_scores, o.absent_scores)),
    "auc_within_user": _auc("AUC within a user", lambda o: Mean(o.wins)),
    "precision": Metric("Precision", "higher", lambda o: acc.precision(o.hits)),
    "recall": Metric("Recall", "higher", lambda o: acc.recall(o.hits, o.n_wanted), NOTHING_WANTED),
    "precision_test_items": Metric("Precision among test items", "higher",
        lambda o: acc.precision(o.test_item_hits), needs="test items"),
    "recall_test_items": Metric("Recall among test items", "higher",
        lambda o: acc.recall(o.test_item_hits, o.n_wanted), NOTHING_WANTED, "test items"),
    "map": Metric("MAP", "higher",
        lambda o: acc.mean_average_precision(o.hits, o.n_wanted), NOTHING_WANTED),
    "ndcg": Metric("nDCG", "higher", lambda o: acc.ndcg(o.hits, o.n_wanted), NOTHING_WANTED),
    "list_diversity": Metric("List diversity", "", lambda o: Mean(o.list_diversity), NO_LIST),
    "intra_list_diversity": Metric("Intra-list diversity", "higher", _eq_12, NO_PAIR),
    "personal_diversity_error": Metric("Personal-diversity error", "lower",
        lambda o: div.personal_diversity_error(o.fold.past_diversity, o.list_diversity),
        NO_HISTORY),
    "diversity_correlation": Metric("Correlation of list and history diversity", "higher",
        lambda o: Correlation(o.fold.past_diversity, o.list_diversity), NO_HISTORY),
    "held_out_diversity_error": Metric("Held-out diversity error", "lower",
        lambda o: div.personal_diversity_error(o.fold.held_out_diversity, o.list_diversity),
        "users with fewer than two test items or an empty list"),
    "miscalibration": Metric("Genre miscalibration", "lower",
        lambda o: div.miscalibration(o.lists, o.train),
        "users with no genre in their training ratings or an empty list"),
    "hamming": Metric("Hamming distance", "higher",
        lambda o: exp.hamming_distance(o.lists, o.train.n_items)),
    "intra_similarity": Metric("Intra-similarity", "lower",
        lambda o: exp.intra_similarity(o.lists, o.train), NO_PAIR, "links"),
    "popularity": Metric("Popularity", "lower",
        lambda o: exp.popularity(o.lists, o.train.item_degree), NO_LIST),
    "coverage": Metric("Coverage", "higher", lambda o: exp.coverage(o.lists, o.train.n_items)),
    "gini": Metric("Gini index", "lower", lambda o: exp.gini(o.lists, o.train.n_items)),
}  # fmt: skip


@dataclass(frozen=True)
class Measured:
    """What is kept of an outcome. Metrics of the whole set of lists are plain numbers."""

    metrics: dict[str, Tally | float]
    lists: IntArray


def label(metric: str) -> str:
    return METRICS[metric].label if metric in METRICS else metric


def metric_names(names: Iterable[str], own: Iterable[str] = ()) -> list[str]:
    """One name or several, each checked against our metrics and one's `own`."""
    listed, known = [names] if isinstance(names, str) else list(names), METRICS | dict.fromkeys(own)
    for name in listed:
        check_choice("metric", name, known)
    return listed


def applicable(names: Iterable[str], model: Model, protocol: Protocol) -> tuple[str, ...]:
    """The metrics that mean something for this model under this protocol."""
    available = {
        "": True,
        "ratings": model.predicts_ratings and not protocol.links,
        "test items": model.scores_every_item and not protocol.links,
        "links": protocol.links,
        "absent links": model.scores_every_item and protocol.links,
    }
    return tuple(name for name in names if available[METRICS[name].needs])


def measure(model: Model, fold: Fold, names: Iterable[str]) -> Measured:
    outcome = Outcome(fold, frozenset(METRICS[name].needs for name in names)).run(model)
    return Measured({name: tally(name, outcome) for name in names}, outcome.lists)


def tally(name: str, outcome: Outcome) -> Tally | float:
    value = METRICS[name].compute(outcome)
    if not isinstance(value, Statistic):
        return value
    user = outcome.test.user if METRICS[name].per_rating else None
    return Tally.of(value, user, outcome.train.n_users)
