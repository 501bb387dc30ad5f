"""Every claim of both papers in one table."""

import pandas as pd

from recdiv.study.claims import cost, pcf, readings, triangle
from recdiv.study.claims.verdicts import HOLDS, Claim
from recdiv.study.settings import Study


def pcf_claims(study: Study) -> list[Claim]:
    judges = pcf.p1, pcf.p2, cost.p3, pcf.p4, pcf.p5, pcf.p6, pcf.p7, pcf.p8, pcf.p9, pcf.p10
    return [judge(study) for judge in (*judges, pcf.p11)]


def claims_table(study: Study) -> pd.DataFrame:
    """A row a claim: its verdict, why, and under which of the readings tried it holds."""
    reruns = pd.DataFrame(
        {"reading": reading, "claim": claim.id, "holds": claim.verdict == HOLDS}
        for paper in (readings, triangle)
        for reading, claims in paper.claims_by_reading(study).items()
        for claim in claims
    )

    def row(claim: Claim) -> dict[str, object]:
        tried = reruns[reruns["claim"] == claim.id]
        return {
            "claim": claim.id,
            "section": claim.section,
            "statement": claim.statement,
            "verdict": claim.verdict,
            "reason": claim.reason,
            "readings_tried": len(tried),
            "readings_holding": int(tried["holds"].sum()),
            "holds_under": "; ".join(tried.loc[tried["holds"], "reading"]),
        }

    return pd.DataFrame(map(row, pcf_claims(study) + triangle.claims(study)))
