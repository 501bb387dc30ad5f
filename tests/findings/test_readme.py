"""The findings of the README and the landing page, against the landing page's tables."""

import re
from pathlib import Path

import pytest

from recdiv.publish import book, notebooks
from recdiv.study.claims import CLAIMS

ROOT = Path(__file__).parents[2]
ERROR, HELD_OUT = "personal_diversity_error", "held_out_diversity_error"


@pytest.fixture
def pcf(published):
    return published("index", "headline-pcf", 3).loc["ml-1m"].sort_index()


@pytest.fixture
def future(published):
    return published("index", "headline-beyond", 3).loc["ml-1m"].sort_index()


def test_the_readme_quotes_the_published_numbers(pcf, future, published):
    findings = (ROOT / "README.md").read_text("utf-8").split("## Findings")[1].split("<img")[0]
    old, new = pcf["mean"], future["mean"]
    matched = [f"Matched, {target}" for target in ("own history", "one target", "forecast")]
    expected = [
        *(
            f"{old[m, ERROR]:.3f}"
            for m in ("UBCF, prose", "PCF, prose", "PCF, shuffled", "IICF, prose")
        ),
        *(f"{old[m, 'precision']:.4f}" for m in ("PCF, equations", "Random")),
        *(f"{old[m, 'mae']:.3f}" for m in ("PCF, prose", "UBCF, prose", "PCF, shuffled")),
        *(f"{new[m, HELD_OUT]:.3f}" for m in ("EASE", *matched)),
        f"{new[matched[-1], 'ndcg'] / new['EASE', 'ndcg']:.1%}",
    ]
    assert re.findall(r"\d+\.\d+%?", findings) == expected
    assert (
        f"None of {len(published('beyond/04-pcf-multiverse', 'multiverse-pcf'))} readings"
        in findings
    )


def test_the_readmes_figure_is_the_landing_pages():
    landing = notebooks.read(ROOT / book.LANDING_PAGE)
    assert (ROOT / book.README_FIGURE).read_bytes() == notebooks.images(landing)[0]


def test_the_findings_in_words(pcf, future, published):
    def clearly_below(table, first, second, metric):
        return table.loc[(first, metric), "high"] < table.loc[(second, metric), "low"]

    assert clearly_below(pcf, "PCF, prose", "UBCF, prose", ERROR)
    assert not clearly_below(pcf, "PCF, shuffled", "UBCF, prose", ERROR)
    assert clearly_below(pcf, "PCF, equations", "Random", "precision")
    assert clearly_below(pcf, "PCF, prose", "IICF, prose", "precision")
    assert clearly_below(pcf, "PCF, shuffled", "UBCF, prose", "mae")
    assert not clearly_below(pcf, "PCF, prose", "PCF, shuffled", "mae")
    assert clearly_below(future, "Matched, one target", "Matched, own history", HELD_OUT)
    assert clearly_below(future, "Matched, forecast", "Matched, one target", HELD_OUT)
    claims = published("index", "claims", 2)
    assert set(claims.loc["T2", "verdict"]) == {"holds"}
    assert (claims.loc["T3", "holding"] > 0.9 * claims.loc["T3", "comparisons"]).all()


@pytest.mark.parametrize("claim", [c for c in CLAIMS.values() if c.experiment], ids=lambda c: c.id)
def test_each_verdict_is_that_of_the_evidence_in_its_chapter(claim, published):
    rows = published("index", "claims", 2).loc[claim.id]
    evidence = published(claim.chapter, f"evidence-{claim.id}", 0)
    assert tuple(rows.index) == claim.readings
    for reading, row in rows.iterrows():
        outcomes = evidence.loc[
            evidence["reading"].isna() | evidence["reading"].eq(reading), "outcome"
        ]
        counts = [(outcomes == "holds").sum(), (outcomes == "reversed").sum(), len(outcomes)]
        assert counts == row[["holding", "reversed", "comparisons"]].tolist()
