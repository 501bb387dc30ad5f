"""Recomputing the published headline tables and verdicts."""

import io
import tempfile
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd

from recdiv.errors import RecdivError
from recdiv.publish import book, notebooks
from recdiv.publish.build import checked
from recdiv.publish.execute import execute

HEADLINES = ["claims", "headline-pcf", "headline-triangle", "headline-beyond"]
KEYS = ["dataset", "claim", "reading", "model", "metric"]
TIMED_CLAIM = "P3"
# Single precision rounds differently from one processor to the next. That reorders a few near
# ties, and moves the unclipped errors most: a handful of near-zero denominators dominate them.
ABSOLUTE_TOLERANCE = 0.00005
RELATIVE_TOLERANCE = 0.002
HEAVY_TAILED = {"mae": 0.02, "rmse": 0.25}


def verify(root: Path | None = None) -> list[str]:
    """Run the landing page from an empty cache, and list where it differs from the stored one."""
    root = root or book.find()
    notebook = notebooks.read(root / book.LANDING_PAGE)
    published = dict(notebooks.tables(notebook))
    if missing := [name for name in HEADLINES if name not in published]:
        raise RecdivError(f"{book.LANDING_PAGE} holds no table {missing[0]}: run `make paper`")
    values, *_ = checked(notebooks.values_used(notebook), root)
    with tempfile.TemporaryDirectory() as cache:
        execute({book.LANDING_PAGE: notebook}, values, 1, {"RECDIV_CACHE": cache}, published=True)
    again = dict(notebooks.tables(notebook))
    found = {name: differences(published[name], again.get(name, "gone")) for name in HEADLINES}
    return [f"{name}: {difference}" for name in HEADLINES for difference in found[name]]


def differences(published_csv: str, recomputed_csv: str) -> list[str]:
    published, recomputed = _rows(published_csv), _rows(recomputed_csv)
    found = [f"{key} is no longer computed" for key in published if key not in recomputed]
    found += [f"{key} is not published" for key in recomputed if key not in published]
    for key in (key for key in published if key in recomputed):
        old, new = published[key], recomputed[key]
        tolerance = HEAVY_TAILED.get(old.get("metric", ""), RELATIVE_TOLERANCE)
        close = partial(np.isclose, rtol=tolerance, atol=ABSOLUTE_TOLERANCE, equal_nan=True)
        for column in ["verdict"] if "claim" in old else ["mean", "low", "high"]:
            was, now = old[column], new[column]
            if was != now and (column == "verdict" or not close(now, was)):
                found.append(f"{key}: {column} was {was}, and is now {now}")
    return found


def _rows(csv: str) -> dict[str, dict]:
    """The rows that do not depend on a clock, by what they measure."""
    rows = {}
    for row in pd.read_csv(io.StringIO(csv)).to_dict("records"):
        key = ", ".join(str(row[column]) for column in KEYS if column in row)
        if key in rows:
            raise RecdivError(f"a headline table has two rows for {key}")
        if row.get("claim") != TIMED_CLAIM and "seconds" not in row.get("metric", ""):
            rows[key] = row
    return rows
