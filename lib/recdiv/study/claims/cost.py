"""P3: what the PCF paper's models cost, in operations and in seconds of our code."""

from itertools import product

import numpy as np
import pandas as pd

from recdiv.data.dataset import Dataset
from recdiv.models.base import Model
from recdiv.models.item_based import IICF
from recdiv.models.svd import SVD
from recdiv.models.user_based import DivClust
from recdiv.study.claims.pcf import four_models
from recdiv.study.claims.verdicts import FAILS, HOLDS, INCONCLUSIVE, Claim, all_of
from recdiv.study.settings import Study
from recdiv.study.timing import serial_seconds

ABOUT_THE_SAME = 1.25  # the largest ratio of times that counts as "about what UBCF costs"


def five_models(study: Study) -> dict[str, Model]:
    return four_models(study) | {"SVD": SVD()}


def operation_counts(study: Study) -> pd.DataFrame:
    """Multiply-adds that each method needs, by its definition, to score every user and item."""
    train, svd = study.split()[0], SVD()
    users, items, ratings = train.n_users, train.n_items, len(train)

    def user_based(data: Dataset) -> np.ndarray:
        # Three sums for each pair of an item's voters; two for each vote, for each user.
        active = np.count_nonzero(data.user_degree)
        return np.array([3.0 * np.sum(data.item_degree**2), 2.0 * active * len(data)])

    diversities = float(train.genres.sum(axis=1)[train.item].sum())
    votes = np.minimum(train.user_degree, IICF().neighbours).sum()
    segment = DivClust().fit(train).segment[train.user]
    by_segment = sum(user_based(train.subset(segment == each)) for each in np.unique(segment))
    counts = {
        "IICF": [3.0 * np.sum(train.user_degree**2), 2.0 * items * votes],
        "UBCF": user_based(train),
        "Div-Clust": by_segment + np.array([diversities, 0]),
        "PCF": user_based(train) + np.array([diversities + 3.0 * users**2, 0]),
        "SVD": [5.0 * svd.epochs * ratings * svd.factors, float(users) * items * svd.factors],
    }
    frame = pd.DataFrame(counts, index=["learning", "prediction"]).T
    return frame.assign(total=frame.sum(axis=1)).rename_axis("model").reset_index()


def timings(study: Study) -> pd.DataFrame:
    """Seconds to fit each model and predict one fold's test ratings, a row for each repeat."""
    train, test = study.split()
    rows = [
        {"model": name, "seconds": seconds}
        for name, model in five_models(study).items()
        for seconds in serial_seconds(study.seeded(model), train, test)
    ]
    return pd.DataFrame(rows)


def p3(study: Study) -> Claim:
    """A part holds if it does in both the operation counts and the timings, and fails likewise."""
    seconds = timings(study).groupby("model")["seconds"].median()
    operations = operation_counts(study).set_index("model")["total"]
    costs = pd.DataFrame({"operations": operations, "seconds": seconds}).clip(lower=1e-9)

    def row(comparison: str, first: str, second: str, low: float, high: float) -> dict[str, object]:
        ratio = costs.loc[first] / costs.loc[second]
        agree = ratio.between(low, high)
        verdict = HOLDS if agree.all() else INCONCLUSIVE if agree.any() else FAILS
        return {"comparison": comparison, **ratio.add_prefix("ratio of "), "verdict": verdict}

    slower = [*product(["IICF"], ["UBCF", "PCF"]), *product(["Div-Clust", "SVD"], ["IICF"])]
    evidence = pd.DataFrame(
        [row("PCF ≈ UBCF", "PCF", "UBCF", 1 / ABOUT_THE_SAME, ABOUT_THE_SAME)]
        + [row(f"{first} > {second}", first, second, 1, np.inf) for first, second in slower]
    )
    statement = "PCF costs about what UBCF costs; IICF is slower; Div-Clust and SVD are slowest"
    reason = (
        f"PCF takes {operations['PCF'] / operations['UBCF']:.2f} times UBCF's operations. "
        f"The slowest in our code is {seconds.idxmax()}, and by count {operations.idxmax()}."
    )
    return Claim("P3", "4.3, 5.4", statement, all_of(evidence["verdict"]), reason, evidence)
