"""Our own claim, that lists can match a user's diversity at little cost: line-ups and analyses."""

from dataclasses import replace
from itertools import pairwise

import numpy as np

from recdiv.arrays import BoolArray
from recdiv.data.dataset import Dataset
from recdiv.models.base import Model
from recdiv.models.diffusion import Hybrid
from recdiv.models.ease import EASE
from recdiv.models.rerankers import MMR, Calibrated, DiversityMatched
from recdiv.models.simple import GlobalRanking, Random
from recdiv.models.svd import SVD
from recdiv.study.claims import triangle
from recdiv.study.claims.pcf import four_models, pcf
from recdiv.study.claims.verdicts import all_of, beats
from recdiv.study.results import Results
from recdiv.study.settings import Study
from recdiv.study.statistics import Estimate

CONTROL = "Matched, common target"
ERROR = "personal_diversity_error"
HELD_OUT = "held_out_diversity_error"
STRENGTHS = (0.1, 0.2, 0.3, 0.5, 0.9)
# Precision at 10 on MovieLens 1M in Dacrema et al. (2021), appendix, Table 79.
PUBLISHED = {"GR": 0.1832, "EASE": 0.3857}


def reranked() -> dict[str, Model]:
    """EASE, and each way of choosing a list from its best items."""
    return {
        "EASE": EASE(),
        "Matched": DiversityMatched(),
        CONTROL: DiversityMatched(target="common"),
        "MMR": MMR(),
        "Calibrated": Calibrated(),
    }


def link_models(study: Study) -> dict[str, Model]:
    """The triangle paper's models, TR if it can run, the hybrid and the floor."""
    tr = {} if triangle.obstacle(study.data) else {"TR": triangle.tr(study)}
    return triangle.baselines() | tr | {"Hybrid": Hybrid(), "Random": Random()}


def lineup(study: Study) -> Results:
    """Every model in the book, under the PCF paper's protocol."""
    return study.compare(four_models(study) | {"SVD": SVD()} | link_models(study) | reranked())


def triangle_lineup(study: Study) -> Results:
    """The models that learn from links, on a few folds of the triangle paper's protocol."""
    ours = {name: model for name, model in reranked().items() if name != CONTROL}
    return study.compare(link_models(study) | ours, "triangle", first=triangle.FEW_FOLDS)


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
        "held-out error / EASE": ratio("EASE", HELD_OUT),
        "held-out error / control": ratio(CONTROL, HELD_OUT),
    }


def held_out_verdict(results: Results) -> str:
    """Whether matched lists beat both EASE and the control on items that they never saw."""
    return all_of(beats(results, [("Matched", "EASE"), ("Matched", CONTROL)], HELD_OUT)["verdict"])


def strength_sweep(study: Study) -> Results:
    """Matched lists on one fold. The models are named by strength; "0" is EASE itself."""
    strengths = sorted({*STRENGTHS, DiversityMatched().strength})
    models = {f"{strength:g}": DiversityMatched(strength=strength) for strength in strengths}
    return study.compare({"0": EASE(), **models}, first=1)


def activity_groups(data: Dataset) -> dict[str, BoolArray]:
    """The users in quarters by their number of ratings; in fewer groups where many are tied."""
    cuts = np.unique(np.quantile(data.user_degree, [0.25, 0.5, 0.75], method="lower"))
    group = np.searchsorted(cuts, data.user_degree)
    between = (f"{a + 1:,} to {b:,}" if b > a + 1 else f"{b:,}" for a, b in pairwise(cuts))
    names = [f"up to {cuts[0]:,}", *between, f"over {cuts[-1]:,}"]
    return {names[each]: group == each for each in np.unique(group)}


def outside_check(study: Study) -> Results:
    """Dacrema et al.'s set-up: every rating is a positive of weight 1, 80/20, lists of 10."""
    ones = replace(study.data, rating=np.ones_like(study.data.rating))
    models = {"GR": GlobalRanking(), "EASE": EASE(l2=887)}
    return study.compare(models, data=ones, threshold=0, length=10, first=1)
