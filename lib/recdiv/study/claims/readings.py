"""The PCF paper's claims again, changing one open choice at a time."""

from dataclasses import replace
from functools import partial

import pandas as pd

from recdiv.study.claims import pcf
from recdiv.study.claims.verdicts import Claim
from recdiv.study.settings import Reading, Study

# Section 4.2.2's prose has only the most similar users vote, where Eq. 2 has everyone.
NEAREST_USERS = Reading("40 nearest users", "neighbourhood", {"neighbours": 40, "nearest": "users"})
READINGS = (
    Reading(),
    Reading("Clipped scores", "clipping", protocol={"rank_clipped": True}, clipped=True),
    Reading("Absolute sum", "denominator", {"denominator": "absolute"}),
    Reading("Positive neighbours", "denominator", {"denominator": "positive"}),
    Reading("Means over common items", "Pearson's means", {"means": "common"}),
    NEAREST_USERS,
    Reading("40 nearest voters", "neighbourhood", {"neighbours": 40}),
    Reading("Test items only", "candidates", protocol={"candidates": "test"}),
    Reading("Jaccard", "item similarity", protocol={"item_similarity": "jaccard"}),
    Reading("Temporal split", "split", protocol={"split": "temporal"}),
)
COARSE_ALPHAS = (0, 0.1, 0.2, 0.3, 0.5, 1)
# P1 involves no model and P3 no result, so no reading bears on them.
CLAIMS = (
    partial(pcf.p2, alphas=COARSE_ALPHAS),
    *(pcf.p4, pcf.p5, pcf.p6, pcf.p7, pcf.p8, pcf.p9, pcf.p10, pcf.p11),
)


def on_one_fold(study: Study, reading: Reading) -> Study:
    return study.under(replace(reading, protocol=reading.protocol | {"first": 1}))


def studies(study: Study) -> list[Study]:
    """The study under each reading that its data allows, on one fold."""
    return [
        on_one_fold(study, reading)
        for reading in READINGS
        if reading.factor != "split" or study.data.timestamp is not None
    ]


def claims_by_reading(study: Study) -> dict[str, list[Claim]]:
    return {each.reading.name: [judge(each) for judge in CLAIMS] for each in studies(study)}


def verdicts(by_reading: dict[str, list[Claim]]) -> pd.DataFrame:
    """A row for each reading and claim."""
    return pd.DataFrame(
        {"reading": reading, "claim": claim.id, "verdict": claim.verdict, "reason": claim.reason}
        for reading, claims in by_reading.items()
        for claim in claims
    )
