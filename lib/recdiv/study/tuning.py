"""Choosing the default settings on validation data: `python -m recdiv.study.tuning ml-1m`.

Each fold's training set is split again and chooses for itself, so no choice sees its own test set.
A default is the median of the five choices.
"""

import sys
from itertools import product

import pandas as pd

import recdiv as rd
from recdiv.data.dataset import Dataset
from recdiv.models.base import Model
from recdiv.study.measures import METRICS

ERROR_LEFT = 1 / 25  # matching takes the gentlest strength that leaves this much of EASE's error
KEPT_PRECISION = 0.99  # its rivals take the one that serves their goal best at this precision
STRENGTHS = (0.1, 0.2, 0.3, 0.4, 0.5, 0.6, 0.7, 0.8, 0.9)


def searches() -> list[tuple[list[Model], str, str]]:
    """The candidates, the protocol and the metric of each search."""
    iicf = product((20, 40, 80, 160), (True, False))
    svd = product((32, 64), (20, 40), (0.03, 0.05, 0.08))
    return [
        ([rd.IICF(k, centred) for k, centred in iicf], "pcf", "mae"),
        ([rd.DivClust(segments) for segments in (2, 3, 4, 6)], "pcf", "mae_clipped"),
        ([rd.SVD(f, epochs, regularisation=r) for f, epochs, r in svd], "pcf", "rmse"),
        ([rd.PCF(novelty=weight) for weight in (0.05, 0.1, 0.2, 0.4)], "pcf", "mae"),
        ([rd.Hybrid(mix) for mix in (0.02, 0.05, 0.1, 0.2, 0.5)], "triangle", "precision"),
        ([rd.EASE(l2) for l2 in (125, 250, 500, 1000, 2000)], "pcf", "precision"),
        ([rd.DiversityMatched(strength=s) for s in STRENGTHS], "pcf", "personal_diversity_error"),
        ([rd.MMR(strength=s) for s in STRENGTHS], "pcf", "intra_list_diversity"),
        ([rd.Calibrated(strength=s) for s in STRENGTHS], "pcf", "miscalibration"),
    ]


def choose(candidates: list[Model], protocol: str, metric: str, data: Dataset) -> list[str]:
    """The candidate that each of five folds chooses."""
    base = getattr(candidates[0], "base", None)
    results = rd.compare(
        [*candidates, *[base] * bool(base)], data, protocol, validation=True, first=5
    )

    def by_fold(name: str) -> pd.DataFrame:
        return pd.DataFrame({model: results.by_fold(model, name) for model in results.models})

    loss = by_fold(metric) * (1 if METRICS[metric].better == "lower" else -1)
    if isinstance(candidates[0], rd.DiversityMatched):
        return loss.le(ERROR_LEFT * loss["EASE"], axis=0).idxmax(axis=1).tolist()
    if base:
        precision = by_fold("precision")
        loss = loss.where(precision.ge(KEPT_PRECISION * precision[base.name], axis=0))
    return loss.idxmin(axis=1).tolist()


if __name__ == "__main__":
    ratings = rd.load(*sys.argv[1:2])
    for models, protocol_name, metric_name in searches():
        print(metric_name, *choose(models, protocol_name, metric_name, ratings), sep="\n  ")
