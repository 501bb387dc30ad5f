"""Choosing a model's settings on validation data."""

from collections.abc import Iterable, Mapping
from copy import copy
from itertools import product
from typing import Any

import numpy as np
import pandas as pd

from recdiv.arrays import FloatArray
from recdiv.data.dataset import Dataset
from recdiv.errors import RecdivError, UnsuitableData, check_choice, check_number
from recdiv.models.base import Model
from recdiv.models.naming import with_settings
from recdiv.study.experiment import compare
from recdiv.study.measures import METRICS, metric_names
from recdiv.study.protocol import Protocol
from recdiv.text import listing


def tune(
    model: Model,
    grid: Mapping[str, Iterable[Any]],
    data: Dataset,
    metric: str = "ndcg",
    protocol: str | Protocol = "pcf",
    *,
    better: str | None = None,
    keep: Mapping[str, float] | None = None,
    **options: Any,
) -> Model:
    """The unfitted model with the best of the settings in `grid`, such as {"l2": [100, 500]}.

    Each training set is split again, and the candidates are scored on that validation part. Their
    scores are in the returned model's `tuning`, a DataFrame. Give `compare` the same data and
    split: each fold then uses its own choice, so that no test rating has a say in it.

    Args:
        better: "higher" or "lower", for a metric of your own.
        keep: such as {"ndcg": 0.98}: only candidates that keep this share of the best candidate's
            value of another metric (of its inverse, if lower is better) may win.
        options: as for `compare`, such as `split="last"` or `metrics=`.
    """
    shares, own = {} if keep is None else keep, options.get("metrics") or {}
    if not isinstance(shares, Mapping):
        raise RecdivError('keep takes a share for each metric, such as {"ndcg": 0.98}')
    for name, share in shares.items():
        check_number(f"keep, for {name},", share, 0, 1)
    wanted = metric_names(dict.fromkeys([metric, *shares]), own)
    directions = {name: each.better for name, each in METRICS.items()}
    better = better or directions.get(metric)
    check_choice(f"better, for {metric},", better, ("higher", "lower"))
    listed = isinstance(grid, Mapping) and all(map(pd.api.types.is_list_like, grid.values()))
    if not (combined := list(product(*grid.values())) if listed else []):
        raise RecdivError('grid takes a list of values for each setting, as in {"l2": [100, 500]}')
    settings = [dict(zip(grid, values, strict=True)) for values in combined]
    candidates = {str(n): with_settings(model, each) for n, each in enumerate(settings)}
    options.update(only=[name for name in wanted if name not in own], validation=True)
    results = compare(candidates, data, protocol, **options)

    def choose(values: FloatArray) -> int:
        scores = pd.DataFrame(values, columns=wanted)
        loss = scores[metric] * (1 if better == "lower" else -1)
        for name, share in shares.items():
            x, lower = scores[name], directions.get(name) == "lower"
            loss = loss.where(share * x <= x.min() if lower else x >= share * x.max())
        if loss.isna().all():
            raise UnsuitableData(f"no candidate has {listing(wanted)} as asked, on validation data")
        return int(loss.idxmin())

    values = np.array([[results.by_fold(name, m) for m in wanted] for name in candidates])
    by_fold, means = list(map(choose, np.moveaxis(values, 2, 0))), values.mean(axis=2)
    not_run = [choose(means)] * (results.splits.n_folds - len(by_fold))
    best: Any = copy(candidates[str(choose(means))])
    best.tuned_by_fold = [candidates[str(choice)] for choice in by_fold + not_run]
    best.tuning = pd.DataFrame(settings).join(pd.DataFrame(means, columns=wanted))
    best.tuning["folds_choosing"] = np.bincount(by_fold, minlength=len(settings))
    return best
