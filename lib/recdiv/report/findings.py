"""The one place where evidence is put into words."""

import html
from collections.abc import Sequence

import pandas as pd

from recdiv.report.tables import Markup, chip
from recdiv.study.claims.verdicts import HOLDS, REVERSED, Comparison, Finding
from recdiv.study.measures import label
from recdiv.study.statistics import Estimate
from recdiv.text import interval, listing


def reading_name(finding: Finding) -> str:
    return finding.reading.capitalize() or "Verdict"


def count(finding: Finding) -> str:
    """Such as "5 of 6 hold, 1 reversed"."""
    held, failed = finding.counts[HOLDS], finding.counts[REVERSED]
    return (
        f"{held} of {len(finding.rows)} hold" + f", {failed} reversed" * bool(failed)
        if finding.rows
        else ""
    )


def summary(finding: Finding) -> str:
    """The verdict, its count and any warning, as HTML."""
    weak = f"Lists no better than random: {listing(finding.no_better_than_random)}."
    notes = [count(finding), weak * bool(finding.no_better_than_random), finding.obstacle]
    return chip(finding.verdict) + "".join(
        f"<br><small>{html.escape(n)}</small>" for n in notes if n
    )


def brief(finding: Finding, link: str = "") -> Markup:
    """The verdict and its count, for a table's cell. ⚠ marks lists no better than random ones."""
    flag = " ⚠" * bool(finding.no_better_than_random)
    verdict = link + chip(finding.verdict) + "</a>" * bool(link)
    return Markup(f"{verdict}<br><small>{count(finding)}{flag}</small>")


def wording(comparison: Comparison) -> str:
    first, side, second, _, margin = comparison
    other = f"the midpoint of {listing(second)}" if isinstance(second, tuple) else second
    words = {
        "≈": f"within {margin:.0%} of" if margin else "equals",
        "≉": f"more than {margin:.0%} from",
    }
    words |= {"≥": f"at most {margin:.0%} below", "≤": f"at most {margin:.0%} above"}
    return f"{first} {words.get(side, side)} {other}"


def evidence_table(findings: Sequence[Finding]) -> pd.DataFrame:
    """A row a comparison, and a column a reading."""
    several = len({data for data, *_ in findings[0].rows}) > 1

    def cell(comparison: Comparison, estimate: Estimate, outcome: str) -> Markup:
        kind = "f" if comparison.side in "<>" else "%"
        size = interval(estimate.mean, estimate.low, estimate.high, kind=kind)
        return Markup(f"{chip(outcome)}<br><small>{size}</small>")

    def name(data: str, comparison: Comparison) -> Markup:
        where = html.escape(label(comparison.metric) + f", {data}" * several)
        return Markup(f"{html.escape(wording(comparison))}<br><small>{where}</small>")

    names = [name(data, comparison) for data, comparison, *_ in findings[0].rows]
    columns = {
        finding.reading.capitalize() or "Outcome": [cell(*row[1:]) for row in finding.rows]
        for finding in findings
    }
    return pd.DataFrame({"Comparison": names} | columns)


def verdict_table(findings: Sequence[Finding], folder: str) -> pd.DataFrame:
    """One paper's claims, the readings side by side, each verdict linked to its evidence."""
    rows: dict[str, dict[str, Markup]] = {}
    for finding in findings:
        claim = finding.claim
        link = f'<a href="{folder}{claim.chapter}.ipynb#{claim.id}" style="color:inherit">'
        row = rows.setdefault(
            claim.id,
            {"Claim": Markup(f"{link}<b>{claim.id}</b></a> {html.escape(claim.statement)}")},
        )
        row[reading_name(finding)] = brief(finding, link)
    return pd.DataFrame(rows.values())
