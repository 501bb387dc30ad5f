"""What a claim is, and the rule that turns intervals into a verdict."""

from collections import Counter
from collections.abc import Container
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import pandas as pd

from recdiv.data.dataset import Dataset
from recdiv.errors import RecdivError
from recdiv.study.measures import METRICS
from recdiv.study.results import Results
from recdiv.study.statistics import Estimate

HOLDS, PARTLY, FAILS = "holds", "partly holds", "does not hold"
INCONCLUSIVE, NOT_TESTED = "inconclusive", "not tested"
REVERSED, UNDECIDED = "reversed", "undecided"  # what else can become of one comparison
READINGS = {"P": ("equations", "prose"), "T": ("as worded", "workable")}
# Users and items with a link, and the threshold: a release, whatever its folder is called.
RELEASES = {(943, 1_574, 3): "MovieLens 100K", (6_039, 3_628, 3): "MovieLens 1M"}


@dataclass(frozen=True)
class Measurements:
    """Estimates by model and metric, for a claim that `recdiv.compare` does not measure."""

    data: Dataset
    estimates: dict[str, dict[str, Estimate]]

    @property
    def models(self) -> dict[str, dict[str, Estimate]]:
        return self.estimates

    def estimate(self, model: str, metric: str) -> Estimate:
        return self.estimates[model][metric]


class Comparison(NamedTuple):
    """`first side second` on a metric. `second` may be a number, or two models for their midpoint.

    With < and >, the estimate is first minus second. With ≈ (within the margin), ≉ (beyond it),
    ≥ and ≤ (or short by less than the margin), it is that difference as a share of the second.
    """

    first: str
    side: str
    second: str | float | tuple[str, str]
    metric: str
    margin: float = 0.0

    @property
    def models(self) -> list[str]:
        others = self.second if isinstance(self.second, tuple) else [self.second]
        return [name for name in (self.first, *others) if isinstance(name, str)]

    def estimate(self, results: Results | Measurements, reading: str = "") -> Estimate:
        names = [under(reading, model, results.models) for model in self.models]
        first, *others = (results.estimate(name, self.metric) for name in names)
        second = sum(others[1:], others[0]) / len(others) if others else float(str(self.second))
        return first - second if self.side in "<>" else (first - second) / second

    def outcome(self, estimate: Estimate) -> str:
        """It holds if the whole interval is where the claim says; it is reversed if none is."""
        low, high, margin = estimate.low, estimate.high, self.margin
        inside, outside = -margin <= low and high <= margin, low > margin or high < -margin
        holds, fails = {
            ">": (low > 0, high < 0),
            "<": (high < 0, low > 0),
            "≥": (low > -margin, high < -margin),
            "≤": (high < margin, low > margin),
            "≈": (inside, outside),
            "≉": (outside, inside),
        }[self.side]
        decided = estimate.across_folds and (holds or fails)  # one fold decides nothing
        return UNDECIDED if not decided else HOLDS if holds else REVERSED


@dataclass(frozen=True)
class Finding:
    """A claim under one reading. The reading is empty if the models were not named for one."""

    claim: "Claim"
    reading: str
    rows: list[tuple[str, Comparison, Estimate, str]]  # data set, comparison, estimate, outcome
    no_better_than_random: tuple[str, ...] = ()
    obstacle: str = ""  # why there are no rows

    @property
    def counts(self) -> Counter[str]:
        return Counter(outcome for *_, outcome in self.rows)

    @property
    def verdict(self) -> str:
        held, failed = self.counts[HOLDS], self.counts[REVERSED]
        if held == len(self.rows):
            return HOLDS if held else NOT_TESTED
        return PARTLY if held > failed else FAILS if failed else INCONCLUSIVE

    @property
    def evidence(self) -> pd.DataFrame:
        """A row a comparison, with its data set, its estimate and its outcome."""
        return pd.DataFrame(
            {"data": data, **comparison._asdict(), **estimate.row(), "outcome": outcome}
            for data, comparison, estimate, outcome in self.rows
        )

    def row(self) -> dict[str, object]:
        named = {"claim": self.claim.id, "reading": self.reading, "verdict": self.verdict}
        counts = {"holding": self.counts[HOLDS], "reversed": self.counts[REVERSED]}
        weak = {"no_better_than_random": "; ".join(self.no_better_than_random)}
        return {**named, **counts, "comparisons": len(self.rows), **weak}


@dataclass(frozen=True)
class Claim:
    id: str
    section: str  # of the paper
    chapter: str  # of this book
    statement: str
    comparisons: list[Comparison]
    experiment: str = "pcf"  # see recdiv.study.replication
    release: str = ""  # if it is about one data set only

    @property
    def readings(self) -> tuple[str, ...]:
        return READINGS.get(self.id[0], ("",))

    @property
    def models(self) -> list[str]:
        return list(dict.fromkeys(name for each in self.comparisons for name in each.models))

    def judge(self, *results: Results | Measurements) -> list[Finding]:
        """A finding for each reading, from the results on one data set or more.

        A model that depends on the reading is named for it, as in "PCF, prose".
        """
        named = [(f"{model}, {each}", each) for each in self.readings for model in self.models]
        present = [each for name, each in named if any(name in r.models for r in results)]
        return [self.under(reading, *results) for reading in dict.fromkeys(present or [""])]

    def missing(self, reading: str, results: Results | Measurements) -> list[str]:
        return [m for m in self.models if under(reading, m, results.models) not in results.models]

    def under(self, reading: str, *results: Results | Measurements) -> Finding:
        rows, weak = [], dict[str, None]()
        for each in results:
            if self.release and self.release != release(each.data):
                continue
            if missing := self.missing(reading, each):
                raise RecdivError(f"{self.id} needs a model called {missing[0]!r}")
            for comparison in self.comparisons:
                estimate = comparison.estimate(each, reading)
                rows.append((each.data.name, comparison, estimate, comparison.outcome(estimate)))
            if "Random" in each.models and self._is_about_lists:
                models = (model for model in self.models if model != "Random")
                weak |= {m: None for m in models if not beats_random(m, each, reading)}
        obstacle = f"It is about {self.release}, which this run lacks." if self.release else ""
        return Finding(self, reading, rows, tuple(weak), "" if rows else obstacle)

    @property
    def _is_about_lists(self) -> bool:
        metrics = (METRICS.get(comparison.metric) for comparison in self.comparisons)
        return any(metric and metric.needs != "ratings" for metric in metrics)


def under(reading: str, model: str, names: Container[str]) -> str:
    """A model's name under a reading, if it has one of its own there."""
    return f"{model}, {reading}" if f"{model}, {reading}" in names else model


def beats_random(model: str, results: Results | Measurements, reading: str = "") -> bool:
    """Whether a model's lists are clearly more precise than random ones."""
    comparison = Comparison(model, ">", "Random", "precision")
    return comparison.outcome(comparison.estimate(results, reading)) == HOLDS


def release(data: Dataset) -> str | None:
    """Which of the triangle paper's data sets this is, if either, by its users and linked items."""
    linked = data.is_link()
    shape = (np.count_nonzero(np.bincount(ids[linked])) for ids in (data.user, data.item))
    return RELEASES.get((*shape, data.threshold))  # type: ignore[arg-type]
