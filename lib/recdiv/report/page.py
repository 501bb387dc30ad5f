"""The parts that recur on the book's pages: what data it ran on, results and verdicts."""

from collections.abc import Iterable
from typing import Any

import numpy as np
import pandas as pd

from recdiv.data.dataset import Dataset
from recdiv.errors import UnsuitableData
from recdiv.report import show
from recdiv.study.claims.verdicts import Claim, listing
from recdiv.study.measures import METRICS
from recdiv.study.results import Results
from recdiv.study.settings import Study


def open_study(
    dataset: Any, alpha: float, seed: int, second_dataset: Any, read_options: dict[str, Any]
) -> Study:
    """Check a notebook's parameters, load its data, and say on the page what it runs on."""
    study = Study.open(dataset, alpha, seed, second_dataset, read_options)
    data = study.data
    if data.clicks:
        raise UnsuitableData(f"the book needs ratings, and {data.name} has only clicks")
    second = (
        f" The triangle paper's pages also use {describe(study.second)}." if study.second else ""
    )
    show.note(
        f"This page ran on {describe(data)}, with α = {study.alpha:g} and seed {study.seed}. "
        f"Ratings run from {data.scale[0]:g} to {data.scale[1]:g}; one above {data.threshold:g} is "
        f"relevant, and one of at least {data.threshold:g} is a link.{second}"
    )
    return study


def describe(data: Dataset) -> str:
    sizes = f"{len(data):,} ratings, {data.n_users:,} users, {data.n_items:,} items"
    return f"**{show.plain(data.name)}** ({sizes})"


def show_claim(claim: Claim, evidence: bool = True) -> None:
    """A claim's verdict in a callout, and the comparisons on which it rests."""
    statement, reason = show.plain(claim.statement), show.plain(claim.reason)
    show.note(f"**{claim.id}: {claim.verdict}.** *{statement}.* {reason}", claim.verdict)
    if not evidence or claim.evidence.empty:
        return
    shown = claim.evidence.copy()
    caption = f"The evidence on {claim.id}."
    if "mean" in shown:
        shown["mean"] = [interval(*row) for row in shown[["mean", "low", "high"]].to_numpy(float)]
        shown["metric"] = shown["metric"].map(label)
        shown = shown.drop(columns=["low", "high"]).rename(columns={"mean": "size (95% interval)"})
        if shown["comparison"].str.contains(r" [<>] \D").any():
            caption += " The size of a comparison with < or > is its first side less its second."
    shown = shown.rename(columns=str.capitalize)
    show.table(shown, f"evidence-{claim.id}", caption, data=claim.evidence, digits=2)


def show_results(
    results: Results | list[Results],
    metrics: Iterable[str],
    name: str,
    caption: str,
    intervals: bool = True,
) -> None:
    """A row a model and a column a metric, then who was left out and why anything is missing.

    A list of results gives a group of rows for each data set.
    """
    metrics, rows = list(metrics), ["model"]
    if isinstance(results, Results):
        tidy = results.table(metrics)
    else:
        parts = {each.data.name: each.table(metrics) for each in results}
        tidy = pd.concat(parts, names=["dataset"]).reset_index("dataset").reset_index(drop=True)
        rows = ["dataset", "model"]
    places = tidy.groupby("metric")["mean"].transform(column_decimals).astype(int)
    bounds = tidy[["low", "high"]].to_numpy() * (1 if intervals else np.nan)
    cells = list(map(interval, tidy["mean"], *bounds.T, places))
    wide = tidy.assign(cell=cells).pivot_table("cell", rows, "metric", "first", sort=False)
    names = ["Data", "Model"][-len(rows) :]
    wide = wide.rename(columns=heading).rename_axis(index=names, columns=None)
    for (note, *where), noted in tidy[tidy["note"] != ""].groupby(["note", *rows[:-1]], sort=False):
        on = "".join(f" on {show.plain(data)}" for data in where)
        caption += f" {listing(map(label, noted['metric'].unique()))}{on}: {note}."
    if wide.isna().any(axis=None):
        caption += " A dash marks an error of a model that predicts no ratings."
    show.table(wide, name, caption, data=tidy)


def label(metric: str) -> str:
    return METRICS[metric].label if metric in METRICS else metric


def heading(metric: str) -> str:
    """A metric's name, with an arrow that points to better."""
    return label(metric) + {"higher": " ↑", "lower": " ↓", "": ""}[METRICS[metric].better]


def decimals(size: float) -> int:
    """Enough decimal places for two digits of `size`."""
    return int(np.clip(1 - np.floor(np.log10(size)), 0, 6)) if size > 0 else 3


def column_decimals(values: pd.Series) -> int:
    """Three digits of a typical value (two if tiny), and more if a small one would show as 0."""
    typical, least = values.abs().median(), values[values != 0].abs().min()
    return max(min(decimals(typical / 10), max(decimals(typical), 4)), min(decimals(least) - 1, 4))


def interval(mean: float, low: float, high: float, places: int | None = None) -> str:
    """Such as "0.725 (0.720 to 0.731)", with as many digits as the interval's width deserves."""
    if np.isnan(mean):
        return "undefined"
    if places is None:
        places = decimals(abs(mean) / 10 if np.isnan(low) else min(high - low, 10) * 3)
    text = f"{mean:z,.{places}f}" + (
        "" if np.isnan(low) else f" ({low:z.{places}f} to {high:z.{places}f})"
    )
    return text.replace("-", "−")
