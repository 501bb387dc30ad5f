"""The results of some models under one protocol."""

from collections.abc import Callable, Iterable, Mapping
from functools import reduce
from itertools import product
from operator import add
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from recdiv.arrays import BoolArray, FloatArray, IntArray
from recdiv.data.dataset import Dataset
from recdiv.errors import RecdivError, check_choice, check_number
from recdiv.metrics.mean import Mean
from recdiv.study.measures import METRICS, Measured, metric_names
from recdiv.study.splits import Splits
from recdiv.study.statistics import Estimate, Tally, resample

OwnMetric = Callable[[IntArray, Dataset, Dataset], ArrayLike]


def check_own_metrics(functions: object) -> None:
    if not (isinstance(functions, Mapping) and all(map(callable, functions.values()))):
        raise RecdivError('metrics takes {"name": function}; to choose among ours, use only=')
    if taken := functions.keys() & METRICS.keys():
        raise RecdivError(f"there is already a metric called {min(taken)!r}: choose another name")


class Results:
    """Every metric of every model, folds pooled. `data` is what the protocol split."""

    def __init__(self, runs: dict[str, list[Measured]], splits: Splits) -> None:
        self.runs, self.splits, self.models = runs, splits, list(runs)
        self.data, self.protocol = splits.data, splits.protocol
        self._estimates: dict[str, dict[str, Estimate]] = {}

    def __repr__(self) -> str:
        return f"Results({', '.join(self.models)} on {self.data.name})"

    @property
    def metrics(self) -> list[str]:
        """The names of the metrics that at least one model has."""
        had = dict.fromkeys(name for runs in self.runs.values() for name in runs[0].metrics)
        return [name for name in METRICS | had if name in had]

    def estimate(self, model: str, metric: str, users: BoolArray | None = None) -> Estimate:
        """A metric with its interval; over some of the users, if a mask is given."""
        values = self._values(model, metric)
        if users is not None:
            mask = np.asarray(users)
            if mask.dtype != bool or mask.shape != (self.data.n_users,):
                raise RecdivError(
                    f"users takes True or False for each of the {self.data.n_users:,} users, "
                    "such as results.data.users.isin([4, 7])"
                )
            theirs = (tally.among(mask) for tally in self._tallies(model, metric))
            return resample([reduce(add, theirs)], self.protocol.seed)[0]
        if not isinstance(values[0], Tally):
            return Estimate.of_folds(values)
        known = self._estimates.setdefault(model, {})
        if metric not in known:  # all of a model's at once cost little more than one
            names = [n for n, v in self._runs(model)[0].metrics.items() if isinstance(v, Tally)]
            pooled = [self._pooled(model, name) for name in names]
            known.update(zip(names, resample(pooled, self.protocol.seed), strict=True))
        return known[metric]

    def difference(self, first: str, second: str, metric: str) -> Estimate:
        """The first model's metric minus the second's, paired."""
        return self.estimate(first, metric) - self.estimate(second, metric)

    def ratio(self, first: str, second: str, metric: str) -> Estimate:
        """The first model's metric over the second's, paired."""
        return self.estimate(first, metric) / self.estimate(second, metric)

    def per_user(self, model: str, metric: str) -> FloatArray:
        """A metric for each fold (rows) and user (columns); NaN where it is undefined."""
        return np.stack([tally.finish(tally.sums) for tally in self._tallies(model, metric)])

    def by_fold(self, model: str, metric: str) -> FloatArray:
        """A metric on each fold alone."""
        values = self._values(model, metric)
        return np.array([v.folds[0] if isinstance(v, Tally) else v for v in values])

    def lists(self, model: str, fold: int = 0) -> IntArray:
        """Each user's list as positions in `data.items`, padded with -1."""
        check_number("fold", fold, 0, len(self.splits) - 1, whole=True)
        return self._runs(model)[fold].lists

    def table(self, metrics: Iterable[str] | None = None) -> pd.DataFrame:
        """A row for each model and each metric that applies to it: mean, low, high and a note."""
        wanted = metric_names(self.metrics if metrics is None else metrics, self.metrics)
        rows = [
            {"model": model, "metric": metric, **self.estimate(model, metric).row()}
            | {"note": self._note(model, metric)}
            for model in self.models
            for metric in wanted
            if metric in self.runs[model][0].metrics
        ]
        return pd.DataFrame(rows, columns=["model", "metric", "mean", "low", "high", "note"])

    def to_latex(self, metrics: Iterable[str] | None = None, **options: Any) -> str:
        """A booktabs table with each metric's best value in bold.

        With `baseline="EASE"`, a dagger marks each difference from that model that is significant
        at 5% after Holm's correction over the whole table. `better={"mine": "lower"}` gives the
        direction of your own metrics.
        """
        from recdiv.study.latex import to_latex  # which imports this module

        return to_latex(self, metrics, **options)

    def add_metrics(self, functions: Mapping[str, OwnMetric]) -> None:
        """Measure the stored lists with functions of your own, as `compare(metrics=...)` does."""
        check_own_metrics(functions)
        for number in range(len(self.splits) if functions else 0):
            fold, n_users = self.splits.fold(number), self.data.n_users
            for (name, function), runs in product(functions.items(), self.runs.values()):
                values = np.asarray(function(runs[number].lists.copy(), fold.train, fold.test))
                if values.shape != (n_users,) or values.dtype.kind not in "biuf":
                    raise RecdivError(
                        f"the metric {name!r} must return a number for each of the {n_users:,} "
                        f"users, not {values.dtype} {values.shape}"
                    )
                if np.isinf(values).any():
                    raise RecdivError(f"the metric {name!r} gave infinity; NaN leaves a user out")
                runs[number].metrics[name] = Tally.of(Mean(values.astype(float)))
        self._estimates.clear()

    def _runs(self, model: str) -> list[Measured]:
        """A model's runs, by its label, or by its class's name if only one label has it."""
        matches = [name for name in self.models if str(name).partition("(")[0] == model]
        model = matches[0] if model not in self.runs and len(matches) == 1 else model
        check_choice("model", model, self.models)
        return self.runs[model]

    def _values(self, model: str, metric: str) -> list[Any]:
        check_choice(f"a metric of {model}", metric, self._runs(model)[0].metrics)
        return [run.metrics[metric] for run in self._runs(model)]

    def _tallies(self, model: str, metric: str) -> list[Tally]:
        values = self._values(model, metric)
        if not isinstance(values[0], Tally):
            raise RecdivError(f"{metric} describes all the lists together, not one user's")
        return values

    def _pooled(self, model: str, metric: str) -> Tally:
        return reduce(add, self._tallies(model, metric))

    def _note(self, model: str, metric: str) -> str:
        """Who was left out of the denominator, or why a number is missing."""
        estimate = self.estimate(model, metric)
        if len(estimate.draws) and (pooled := self._pooled(model, metric)).left_out:
            who = METRICS[metric].leaves_out if metric in METRICS else "users given NaN"
            cases = pooled.left_out + int(pooled.sums[0].sum())
            return f"without {who}, {pooled.left_out:,} of {cases:,} cases"
        if np.isnan(estimate.mean):
            return "undefined: too few users, lists or test ratings"
        return "no interval: it takes two folds or more" if np.isnan(estimate.low) else ""
