"""These tests pin the chapters' commentary to the tables of the published edition.

If `make paper` changes a result so that a sentence is no longer true, a test here fails.
"""

import io
from functools import cache
from pathlib import Path

import pandas as pd
import pytest

from recdiv.publish import notebooks

BOOK = Path(__file__).parents[2] / "book"


@cache
def _tables(page):
    notebook = notebooks.read(BOOK / f"{page}.ipynb")
    assert notebooks.values_used(notebook)["dataset"] == "ml-1m"
    return dict(notebooks.tables(notebook))


@pytest.fixture(scope="session")
def published():
    """A page's table by name, indexed by its first `labels` columns."""

    def read(page, name, labels=1):
        csv = io.StringIO(_tables(page)[name])
        return pd.read_csv(csv, index_col=list(range(labels)) if labels else False)

    return read
