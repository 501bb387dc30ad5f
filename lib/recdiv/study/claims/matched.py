"""Our own claim, that lists can match a user's diversity at little cost: line-ups and analyses."""

import numpy as np
import pandas as pd

from recdiv.data.dataset import Dataset
from recdiv.models.base import Model
from recdiv.models.diffusion import ICF, UCF, CosRA, HeatConduction, Hybrid, MassDiffusion
from recdiv.models.ease import EASE
from recdiv.models.rerankers import MMR, Calibrated, DiversityMatched
from recdiv.models.simple import GlobalRanking, Random
from recdiv.models.svd import SVD
from recdiv.models.triangle import Triangle
from recdiv.study.claims.pcf import four_models, pcf
from recdiv.study.results import Results
from recdiv.study.settings import Study
from recdiv.study.statistics import Estimate

CONTROL = "Matched, common target"
ERROR = "personal_diversity_error"
STRENGTHS = (0.05, 0.2, 0.5, 0.9)


def reranked() -> dict[str, Model]:
    """EASE, and each way of choosing a list from its best items."""
    return {
        "EASE": EASE(),
        "Matched": DiversityMatched(),
        CONTROL: DiversityMatched(target="common"),
        "MMR": MMR(),
        "Calibrated": Calibrated(),
    }


def link_models(data: Dataset) -> dict[str, Model]:
    """The triangle paper's models and the hybrid. TR needs timestamps."""
    return {
        "GR": GlobalRanking(),
        "UCF": UCF(),
        "ICF": ICF(),
        "MD": MassDiffusion(),
        "HC": HeatConduction(),
        "CosRA": CosRA(),
        **({} if data.timestamp is None else {"TR": Triangle()}),
        "Hybrid": Hybrid(),
    }


def lineup(study: Study) -> Results:
    """Every model in the book, under the PCF paper's protocol."""
    papers = four_models(study) | {"SVD": SVD()} | link_models(study.data)
    return study.compare(papers | {"Random": Random()} | reranked())


def triangle_lineup(study: Study) -> Results:
    """Every model that can learn from links, on one fold of the triangle paper's protocol."""
    ours = {name: model for name, model in reranked().items() if name != CONTROL}
    return study.compare(link_models(study.data) | {"Random": Random()} | ours, "triangle", first=1)


def main_results(study: Study, data: Dataset | None = None) -> Results:
    """The method, its base, its control and PCF, on this run's data or another."""
    ours = {name: reranked()[name] for name in ("EASE", "Matched", CONTROL)}
    return study.compare(ours | {"PCF": pcf(study)}, data=data)


def headline(results: Results) -> dict[str, Estimate]:
    """The matched lists' scores as paired ratios to those of other models."""

    def ratio(other: str, metric: str) -> Estimate:
        return results.estimate("Matched", metric) / results.estimate(other, metric)

    return {
        "precision / EASE": ratio("EASE", "precision"),
        "error / EASE": ratio("EASE", ERROR),
        "error / PCF": ratio("PCF", ERROR),
        "held-out error / EASE": ratio("EASE", "held_out_diversity_error"),
        "held-out error / control": ratio(CONTROL, "held_out_diversity_error"),
    }


def strength_sweep(study: Study) -> Results:
    """Matched lists on one fold. The models are named by strength; "0" is EASE itself."""
    strengths = sorted({*STRENGTHS, DiversityMatched().strength})
    models = {f"{strength:g}": DiversityMatched(strength=strength) for strength in strengths}
    return study.compare({"0": EASE(), **models}, first=1)


def by_activity(results: Results, metric: str, first: str, second: str) -> pd.DataFrame:
    """Two models' scores and their paired difference, in each quarter of users by activity."""
    degree = results.data.user_degree
    cuts = np.quantile(degree, [0.25, 0.5, 0.75], method="lower")
    quarter = np.searchsorted(cuts, degree)  # users with as many ratings stay together
    rows = []
    for users in (quarter == each for each in np.unique(quarter)):
        # Named by the quartiles, since a group's largest degree would describe one user.
        place = quarter[users][0]
        ratings = f"up to {cuts[place]:,}" if place < len(cuts) else f"over {cuts[-1]:,}"
        a, b = (results.estimate(model, metric, users) for model in (first, second))
        for name, estimate in {first: a, second: b, "difference": a - b}.items():
            rows.append({"ratings": ratings, "users": users.sum(), "model": name, **estimate.row()})
    return pd.DataFrame(rows)
