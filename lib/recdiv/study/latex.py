"""Results as a table for a paper."""

import re
from collections.abc import Iterable, Mapping

import numpy as np
import pandas as pd
from scipy import optimize, stats

from recdiv.arrays import BoolArray, FloatArray
from recdiv.errors import check_choice
from recdiv.study.measures import METRICS, label, metric_names
from recdiv.study.results import Results
from recdiv.study.statistics import Estimate
from recdiv.text import column_decimals

USUAL = ("mae_clipped", "precision", "recall", "ndcg", "intra_list_diversity", "coverage")
WORDS = {"\\": "textbackslash", "~": "textasciitilde", "^": "textasciicircum", "|": "textbar"}
WORDS |= {"<": "textless", ">": "textgreater", "[": "lbrack", "*": "textasteriskcentered"}


def to_latex(
    results: Results,
    metrics: Iterable[str] | None = None,
    baseline: str | None = None,
    better: Mapping[str, str] | None = None,
) -> str:
    own = [name for name in results.metrics if name not in METRICS]
    usual = [m for m in results.metrics if m in USUAL or len(results.metrics) <= len(USUAL)]
    table = results.table(dict.fromkeys([*usual, *own]) if metrics is None else metrics)
    for name in metric_names(better := better or {}, own):
        check_choice(f"better, for {name},", better[name], ("higher", "lower"))
    directions = {name: metric.better for name, metric in METRICS.items()} | dict(better)
    table["marked"] = False
    if baseline is not None:
        runs = results._runs(baseline)
        others = [model for model in results.models if results.runs[model] is not runs]
        tested = table[table["metric"].isin(runs[0].metrics) & table["model"].isin(others)]
        gaps = [results.difference(row.model, baseline, row.metric) for row in tested.itertuples()]
        table.loc[tested.index, "marked"] = holm(np.array(list(map(p_value, gaps))))
    columns = {}
    for metric, rows in table.groupby("metric", sort=False):
        means, direction = rows["mean"], directions.get(metric, "")
        best = {"higher": means.max(), "lower": means.min()}.get(direction)
        cells = means.map(f"{{:.{column_decimals(means)}f}}".format).replace("nan", "--")
        cells = cells.mask(means == best, r"\textbf{" + cells + "}")
        cells += np.where(rows["marked"], r"$^\dagger$", "")
        arrow = {"higher": r" $\uparrow$", "lower": r" $\downarrow$"}.get(direction, "")
        columns[_escaped(label(str(metric))) + arrow] = cells.set_axis(rows["model"])
    wide = pd.DataFrame(columns, results.models).fillna("--")
    lines = [["Model", *wide], *([_escaped(model), *row] for model, row in wide.iterrows())]
    head, *body = (" & ".join(line) + r" \\" for line in lines)
    opening = rf"\begin{{tabular}}{{l{'r' * len(columns)}}}"
    rules = [r"\toprule", head, r"\midrule", *body, r"\bottomrule"]
    return "\n".join([opening, *rules, r"\end{tabular}", ""])


def p_value(gap: Estimate) -> float:
    """The level at which the interval would just reach 0, taking the resamples to be normal."""
    draws, folds = gap.draws[np.isfinite(gap.draws)], gap.folds[np.isfinite(gap.folds)]
    if np.isnan(gap.low) or gap.mean == 0:
        return 1.0
    by_users = draws.std() if len(draws) else 0
    by_split = stats.sem(folds) if gap.across_folds else 0

    def spare(p: float) -> float:
        t = stats.t.isf(p / 2, max(len(folds) - 1, 1))
        return abs(gap.mean) - np.hypot(stats.norm.isf(p / 2) * by_users, t * by_split)

    return 0.0 if spare(1e-9) > 0 else optimize.brentq(spare, 1e-9, 1)


def holm(p: FloatArray, level: float = 0.05) -> BoolArray:
    """The significant tests: from the smallest p up, until one is above level / tests left."""
    order = np.argsort(p, kind="stable")
    passed = np.logical_and.accumulate(p[order] <= level / np.arange(len(p), 0, -1))
    return passed[np.argsort(order)]


def _escaped(text: object) -> str:
    def escape(mark: re.Match[str]) -> str:
        return f"\\{WORDS[mark[0]]}{{}}" if mark[0] in WORDS else f"\\{mark[0]}"

    return re.sub(r"[\\~^|<>\[*&%$#_{}]", escape, " ".join(str(text).split()))
