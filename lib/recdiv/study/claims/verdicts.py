"""What a claim is, and the rule that turns intervals into a verdict."""

from collections.abc import Iterable
from dataclasses import dataclass, field

import pandas as pd

from recdiv.study.measures import METRICS
from recdiv.study.results import Results
from recdiv.study.statistics import Estimate

HOLDS, FAILS, INCONCLUSIVE, NOT_TESTED = "holds", "does not hold", "inconclusive", "not tested"


@dataclass(frozen=True)
class Claim:
    id: str
    section: str
    statement: str
    verdict: str
    reason: str  # a computed sentence or two of plain text
    evidence: pd.DataFrame = field(default_factory=pd.DataFrame, repr=False)


def above_zero(estimate: Estimate) -> str:
    """The verdict on "this is positive": by which side of 0 the whole interval lies."""
    return HOLDS if estimate.low > 0 else FAILS if estimate.high < 0 else INCONCLUSIVE


def all_of(verdicts: Iterable[str]) -> str:
    """A claim holds if every part does, and does not hold if any part does not."""
    parts = set(verdicts)
    return FAILS if FAILS in parts else HOLDS if parts == {HOLDS} else INCONCLUSIVE


def evidence_row(
    comparison: str, metric: str, estimate: Estimate, verdict: str
) -> dict[str, object]:
    return {"comparison": comparison, "metric": metric, **estimate.row(), "verdict": verdict}


def beats(results: Results, pairs: Iterable[tuple[str, str]], *metrics: str) -> pd.DataFrame:
    """Evidence that the first of each pair is the better. `mean` is the first less the second."""
    rows, pairs = [], list(pairs)
    for metric in metrics:
        higher = METRICS[metric].better == "higher"
        for first, second in pairs:
            gap = results.difference(first, second, metric)
            lead = gap if higher else results.difference(second, first, metric)
            comparison = f"{first} {'>' if higher else '<'} {second}"
            rows.append(evidence_row(comparison, metric, gap, above_zero(lead)))
    return pd.DataFrame(rows)


def tally(evidence: pd.DataFrame) -> str:
    """Such as "Of 6 comparisons, 4 hold, 1 is reversed and 1 is too close to call." """
    words = {
        HOLDS: ("holds", "hold"),
        FAILS: ("is reversed", "are reversed"),
        INCONCLUSIVE: ("is too close to call", "are too close to call"),
    }
    counts = evidence["verdict"].value_counts()
    parts = [
        f"{counts[v]} {forms[int(counts[v] > 1)]}" for v, forms in words.items() if v in counts
    ]
    return f"Of {len(evidence)} comparisons, {listing(parts)}."


def listing(parts: Iterable[object]) -> str:
    """ "a", "a and b", "a, b and c"."""
    *most, last = [str(part) for part in parts] or ["none"]
    return f"{', '.join(most)} and {last}" if most else last
