"""Claims and effects under many readings, and what can be read off them."""

from collections.abc import Iterable, Mapping, Sequence
from itertools import product
from typing import Any

import pandas as pd

from recdiv.study.claims import CLAIMS
from recdiv.study.claims.verdicts import HOLDS, Measurements, beats_random, under
from recdiv.study.results import Results

Choices = Mapping[str, Sequence[Any]]


def combinations(choices: Choices) -> dict[str, dict[str, Any]]:
    """Every reading, by a name such as "steps=3; join=nearest"."""
    readings = (dict(zip(choices, values, strict=True)) for values in product(*choices.values()))
    return {"; ".join(f"{k}={v}" for k, v in reading.items()): reading for reading in readings}


class Multiverse:
    """Judges claims under every reading, from results with models named as in "TR, <reading>".

    Args:
        model: the paper's own model, whose lists are checked against random ones.
        effects: (first, second, metric) by label. An effect is the first minus the second, as a
            share of their mean; for a correlation it is the plain difference.

    Attributes:
        table: a row a reading: its choices, whether its lists beat random ones, each claim's
            verdict, and how many of the claims and of their comparisons hold.
        effects: a row for each reading and effect, with its mean, low and high.
        findings: by reading, then by claim. A claim that is not tested is left out.
    """

    def __init__(
        self,
        results: Results | Measurements,
        choices: Choices,
        model: str,
        claims: Iterable[str],
        effects: Mapping[str, tuple[str, str, str]],
    ) -> None:
        self.data, self.choices, self.model, self.findings = results.data, dict(choices), model, {}
        self.plain_differences = [name for name, (*_, m) in effects.items() if "correlation" in m]
        rows, sizes, names, claims = [], [], set(results.models), list(claims)
        for name, reading in combinations(choices).items():
            found = {key: f for key in claims if (f := CLAIMS[key].under(name, results)).rows}
            self.findings[name] = found
            row = {"reading": name, **reading, "beats_random": beats_random(model, results, name)}
            row |= {key: finding.verdict for key, finding in found.items()}
            row["claims_holding"] = sum(finding.verdict == HOLDS for finding in found.values())
            row["comparisons_holding"] = sum(finding.counts[HOLDS] for finding in found.values())
            rows.append(row | {"comparisons": sum(len(finding.rows) for finding in found.values())})
            for label, (*pair, metric) in effects.items():
                first, second = (results.estimate(under(name, m, names), metric) for m in pair)
                scale = 1 if label in self.plain_differences else (first + second) / 2
                sizes.append({"reading": name, "effect": label, **((first - second) / scale).row()})
        self.table, self.claims = pd.DataFrame(rows), list(found)
        self.effects = self.table[["reading", *choices, "beats_random"]].merge(pd.DataFrame(sizes))

    def wide(self) -> pd.DataFrame:
        """`table`, with three more columns for each effect."""
        sizes = self.effects.pivot_table(["mean", "low", "high"], "reading", "effect", dropna=False)
        sizes.columns = [f"{effect} ({part})" for part, effect in sizes.columns]
        return self.table.join(sizes.sort_index(axis=1), on="reading")

    def explained(self) -> pd.DataFrame:
        """The share of each effect's variance (rows) that each choice explains alone (columns)."""

        def shares(rows: pd.DataFrame) -> dict[str, float]:
            effect, total = rows["mean"], rows["mean"].var() or 1
            groups = {choice: effect.groupby(rows[choice].map(str)) for choice in self.choices}
            return {choice: each.transform("mean").var() / total for choice, each in groups.items()}

        by_effect = self.effects.dropna(subset="mean").groupby("effect", sort=False)
        table = pd.DataFrame({effect: shares(rows) for effect, rows in by_effect}, [*self.choices])
        return table.T.reindex(self.effects["effect"].unique()).rename_axis("effect")

    def nearest(self, n: int = 1) -> pd.DataFrame:
        """The readings under which most claims hold, and then most comparisons: found by search."""
        return self.table.nlargest(n, ["claims_holding", "comparisons_holding"])
