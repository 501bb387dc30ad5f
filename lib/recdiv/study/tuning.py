"""Choosing a model's settings on validation data."""

from collections.abc import Iterable, Mapping
from copy import copy
from itertools import product
from typing import Any

import numpy as np
import pandas as pd

from recdiv.data.dataset import Dataset
from recdiv.errors import RecdivError, UnsuitableData, check_choice
from recdiv.models.base import Model
from recdiv.models.naming import with_settings
from recdiv.study.experiment import compare
from recdiv.study.measures import METRICS
from recdiv.study.protocol import Protocol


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
            value of another metric may win.
        options: as for `compare`, such as `split="last"` or `metrics=`.
    """
    better = better or (METRICS[metric].better if metric in METRICS else None)
    check_choice(f"better, for {metric},", better, ("higher", "lower"))
    if not isinstance(grid, Mapping) or not all(
        pd.api.types.is_list_like(v) for v in grid.values()
    ):
        raise RecdivError(
            'grid takes a list of values for each setting, such as {"l2": [100, 500]}'
        )
    settings = [dict(zip(grid, values, strict=True)) for values in product(*grid.values())]
    candidates = {str(n): with_settings(model, each) for n, each in enumerate(settings)}
    wanted = list(dict.fromkeys([metric, *(keep or {})]))
    only = [name for name in wanted if name not in options.get("metrics", {})]
    options.update(only=only, validation=True)
    results = compare(candidates, data, protocol, **options)

    def choose(scores: pd.DataFrame) -> int:
        loss = scores[metric] * (1 if better == "lower" else -1)
        for other, share in (keep or {}).items():
            loss = loss.where(scores[other] >= share * scores[other].max())
        if loss.isna().all():
            raise UnsuitableData(f"{metric} is undefined on the validation part of {data.name}")
        return int(loss.idxmin())

    values = np.array([[results.by_fold(name, m) for m in wanted] for name in candidates])
    by_fold = [choose(pd.DataFrame(fold, columns=wanted)) for fold in np.moveaxis(values, 2, 0)]
    means = pd.DataFrame(values.mean(axis=2), columns=wanted)
    best: Any = copy(candidates[str(choose(means))])
    best.tuned_by_fold = [candidates[str(choice)] for choice in by_fold]
    votes = np.bincount(by_fold, minlength=len(settings))
    best.tuning = pd.DataFrame(settings).join(means).assign(folds_choosing=votes)
    return best
