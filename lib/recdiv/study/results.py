"""The results of some models under one protocol."""

from collections.abc import Iterable

import numpy as np
import pandas as pd

from recdiv.arrays import BoolArray, FloatArray, IntArray, divide
from recdiv.data.dataset import Dataset
from recdiv.errors import RecdivError, check_choice
from recdiv.study.measures import METRICS, Measured, Tally
from recdiv.study.protocol import Protocol
from recdiv.study.statistics import Estimate, from_sums, resampled_sums


class Results:
    """Every metric of every model, folds pooled. `data` is what the protocol split."""

    def __init__(self, runs: dict[str, list[Measured]], data: Dataset, protocol: Protocol) -> None:
        self.runs, self.data, self.protocol = runs, data, protocol
        self.models = list(runs)
        self._estimates: dict[str, dict[str, Estimate]] = {}

    def __repr__(self) -> str:
        return f"Results({', '.join(self.models)} on {self.data.name})"

    def estimate(self, model: str, metric: str, users: BoolArray | None = None) -> Estimate:
        """A metric with its interval; over some of the users, if a mask is given."""
        check_choice("model", model, self.models)
        check_choice(f"a metric of {model}", metric, self.runs[model][0].metrics)
        if users is not None:
            return self._resample(model, [metric], users)[metric]
        if model not in self._estimates:
            self._estimates[model] = self._resample(model, self.runs[model][0].metrics)
        return self._estimates[model][metric]

    def difference(self, first: str, second: str, metric: str) -> Estimate:
        """The first model's metric less the second's, paired."""
        return self.estimate(first, metric) - self.estimate(second, metric)

    def per_user(self, model: str, metric: str) -> FloatArray:
        """A metric for each fold (rows) and user (columns); NaN where it is undefined."""
        tallies = self._tallies(model, metric)
        if not tallies:
            raise RecdivError(f"{metric} describes all the lists together, not one user's")
        means = np.stack([divide(each.total, each.count, np.nan) for each in tallies])
        return np.sqrt(means) if tallies[0].root else means

    def by_fold(self, model: str, metric: str) -> FloatArray:
        """A metric on each fold alone."""
        values = [run.metrics[metric] for run in self.runs[model]]
        return np.array([value.value if isinstance(value, Tally) else value for value in values])

    def lists(self, model: str, fold: int = 0) -> IntArray:
        """Each user's list as positions in `data.items`, padded with -1."""
        return self.runs[model][fold].lists

    def table(self, metrics: Iterable[str] | None = None) -> pd.DataFrame:
        """A row for each model and each metric that applies to it: mean, low, high and a note."""
        wanted = list(METRICS if metrics is None else metrics)
        for metric in wanted:
            check_choice("metric", metric, METRICS)
        rows = [
            {"model": model, "metric": metric, **self.estimate(model, metric).row()}
            | {"note": self._note(model, metric)}
            for model in self.models
            for metric in wanted
            if metric in self.runs[model][0].metrics
        ]
        return pd.DataFrame(rows, columns=["model", "metric", "mean", "low", "high", "note"])

    def _tallies(self, model: str, metric: str) -> list[Tally]:
        values = [run.metrics[metric] for run in self.runs[model]]
        return [value for value in values if isinstance(value, Tally)]

    def _resample(
        self, model: str, metrics: Iterable[str], users: BoolArray | bool = True
    ) -> dict[str, Estimate]:
        estimates, pooled, rows = {}, [], []
        for metric in metrics:
            if tallies := self._tallies(model, metric):
                pooled.append((metric, tallies[0].root))
                rows += [sum(each.total for each in tallies), sum(each.count for each in tallies)]
            else:
                by_fold = self.by_fold(model, metric)
                estimates[metric] = Estimate(float(by_fold.mean()), by_fold, across_folds=True)
        if pooled:
            sums = resampled_sums(np.array(rows) * users, self.protocol.seed)
            for (metric, root), total, count in zip(pooled, sums[::2], sums[1::2], strict=True):
                means = divide(total, count, np.nan)
                estimates[metric] = from_sums(np.sqrt(means) if root else means)
        return estimates

    def _note(self, model: str, metric: str) -> str:
        """Who was left out of the denominator, or why a number is missing."""
        tallies, estimate = self._tallies(model, metric), self.estimate(model, metric)
        if left_out := sum(each.left_out for each in tallies):
            cases = left_out + sum(int(each.count.sum()) for each in tallies)
            return f"without {METRICS[metric].leaves_out}, {left_out:,} of {cases:,} cases"
        if np.isnan(estimate.mean):
            return "undefined: too few users, lists or test ratings"
        return "no interval: it takes two folds or more" if np.isnan(estimate.low) else ""
