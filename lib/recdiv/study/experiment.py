"""Comparing models on a data set."""

from collections.abc import Iterable, Iterator, Mapping
from typing import Any

import pandas as pd

from recdiv.data.dataset import Dataset
from recdiv.models.naming import Models, name_models
from recdiv.study.jobs import Job, run_jobs
from recdiv.study.measures import METRICS, applicable, metric_names
from recdiv.study.protocol import Protocol
from recdiv.study.results import OwnMetric, Results, check_own_metrics
from recdiv.study.splits import Splits


def evaluate(
    models: Models, data: Dataset, protocol: str | Protocol = "pcf", **options: Any
) -> pd.DataFrame:
    """A tidy table: model, metric, mean, the 95% interval's low and high, and a note.

    It takes the same arguments as `compare`.
    """
    return compare(models, data, protocol, **options).table()


def compare(
    models: Models,
    data: Dataset,
    protocol: str | Protocol = "pcf",
    *,
    test: Any = None,
    metrics: Mapping[str, OwnMetric] | None = None,
    only: Iterable[str] | None = None,
    scheduler: str | None = None,
    **changes: Any,
) -> Results:
    """Run every model on every fold, and keep what paired comparisons need.

    Args:
        models: a list, or a dictionary that names them. They are copied, and stay unfitted.
        protocol: "pcf", "triangle" or a `Protocol`.
        test: your own test ratings (a Dataset, a DataFrame or a file); `data` is then all training.
        metrics: metrics of your own, by name: each a `function(lists, train, test)` that returns a
            value for each user. The lists are item positions, a row a user, padded with -1.
        only: the built-in metrics to compute, if not all. Lists alone are quicker than errors.
        scheduler: the address of a Dask scheduler to send the jobs to.
        changes: settings of the protocol to change, such as `seed=1` or `length=10`.
    """
    named, own = name_models(models), {} if metrics is None else metrics
    check_own_metrics(own)
    wanted = metric_names(METRICS if only is None else only)
    splits = Splits.of(data, Protocol.named(protocol, **changes), test)
    jobs = [
        Job(model.for_fold(fold, splits.n_folds), fold, applicable(wanted, model, splits.protocol))
        for fold in range(len(splits))
        for model in named.values()
    ]
    measured = run_jobs(jobs, splits, scheduler)
    results = Results({name: measured[i :: len(named)] for i, name in enumerate(named)}, splits)
    results.add_metrics(own)
    return results


def folds(
    data: Dataset, protocol: str | Protocol = "pcf", **changes: Any
) -> Iterator[tuple[Dataset, Dataset]]:
    """The training and test set of each fold, as `compare` makes them from the same arguments."""
    splits = Splits.of(data, Protocol.named(protocol, **changes))
    return ((fold.train, fold.test) for fold in map(splits.fold, range(len(splits))))
