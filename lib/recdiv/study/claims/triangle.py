"""The claims of Cai et al. (2018), T1 to T9. TR is our reconstruction, and its verdicts say so."""

from collections.abc import Callable
from dataclasses import replace
from itertools import product
from typing import Any

import numpy as np
import pandas as pd

from recdiv.data.dataset import Dataset
from recdiv.errors import UnsuitableData
from recdiv.models.base import Model
from recdiv.models.diffusion import ICF, UCF, CosRA, HeatConduction, MassDiffusion
from recdiv.models.simple import GlobalRanking
from recdiv.models.triangle import Triangle
from recdiv.models.triangle.sides import item_categories
from recdiv.study.claims.verdicts import (
    FAILS,
    HOLDS,
    INCONCLUSIVE,
    NOT_TESTED,
    Claim,
    all_of,
    beats,
    evidence_row,
    listing,
    tally,
)
from recdiv.study.experiment import compare
from recdiv.study.measures import METRICS
from recdiv.study.results import Results
from recdiv.study.settings import Reading, Study

Judge = Callable[[Results], pd.DataFrame]

ACCURACY = ("auc", "map", "precision", "recall")
DIVERSITY = ("hamming", "intra_similarity")
VARIETY = (*DIVERSITY, "popularity")  # diversity and novelty
FIVE = ("GR", "UCF", "ICF", "MD", "CosRA")
CLOSE, NOTHING = 0.10, 0.05  # relative differences: T5's "close"; T7's "nothing" and T8's "free"
FEW_FOLDS = 3
# Ratings, users, rated items and the threshold for a link: a release, whatever its folder's name.
RELEASES: dict[tuple[float, ...], str] = {
    (100_000, 943, 1_682, 3): "MovieLens 100K",
    (1_000_209, 6_040, 3_706, 3): "MovieLens 1M",
}
PAPERS_LINKS = {"MovieLens 100K": 82_520, "MovieLens 1M": 836_478}

STATEMENTS = {
    "T1": ("3.1", "MovieLens 100K has 82,520 links and MovieLens 1M has 836,478"),
    "T2": ("4", "TR's lists are more diverse and novel than those of GR, UCF, ICF, MD and CosRA"),
    "T3": ("4", "TR is less accurate than GR, UCF, ICF, MD and CosRA"),
    "T4": ("4", "On MovieLens 100K, HC beats TR only on AUC and novelty"),
    "T5": ("4", "On MovieLens 1M, TR and HC are close on diversity and novelty, not on accuracy"),
    "T6": ("2.4.2", "The third dimension raises diversity (Theorem 1)"),
    "T7": ("2.4.2", "A fourth dimension adds nothing (Theorem 2)"),
    "T8": ("1", "TR is parameter-free"),
    "T9": ("4", "HC is more diverse and novel than GR, UCF, ICF, MD and CosRA, and less accurate"),
}
_ABSOLUTE, _DIVIDED = {"correction": "absolute"}, {"correction": "absolute-divided"}
READINGS = (
    Reading("Default"),
    Reading("Clustered together", "clusters", {"join": "together"}),
    Reading("1 step", "steps", {"steps": 1}),
    Reading("5 steps", "steps", {"steps": 5}),
    Reading("Sides rescaled", "scales", {"rescale": True}),
    Reading("Absolute", "correction", _ABSOLUTE),
    Reading("Absolute, unreached kept", "correction", _ABSOLUTE | {"keep_unreached": True}),
    Reading("Absolute ÷ x", "correction", _DIVIDED),
    Reading("Absolute ÷ x, unreached kept", "correction", _DIVIDED | {"keep_unreached": True}),
)


def release(data: Dataset) -> str | None:
    """Which of the paper's data sets this is, if either."""
    rated = int(np.count_nonzero(data.item_degree))
    return RELEASES.get((len(data), data.n_users, rated, data.threshold))


def obstacle(data: Dataset, third: str | tuple[str, str] = "genre") -> str:
    """Why TR cannot run on this data; empty if it can."""
    if data.timestamp is None:
        return f"TR orders each history by time, and {data.name} has no timestamps."
    try:
        for attribute in Triangle(third).dimensions:
            item_categories(data.links(), attribute)
    except UnsuitableData:
        return f"TR needs the items' {attribute} here, and no linked item of {data.name} has one."
    return ""


def small(study: Study) -> Study:
    """The study for sensitivity runs: a few folds of the smallest data set that suits TR."""
    data = min(study.datasets, key=lambda each: bool(obstacle(each)))
    reading = replace(study.reading, protocol={"first": FEW_FOLDS})
    return replace(study, data=data, second=None, reading=reading)


def tr(study: Study, **changes: Any) -> Triangle:
    """TR under this run's reading, with its seed."""
    return replace(Triangle(seed=study.seed), **study.reading.model | changes)


def baselines() -> dict[str, Model]:
    models = GlobalRanking(), UCF(), ICF(), MassDiffusion(), HeatConduction(), CosRA()
    return dict(zip(("GR", "UCF", "ICF", "MD", "HC", "CosRA"), models, strict=True))


def main_results(study: Study, data: Dataset) -> Results:
    """The paper's seven models under its protocol; six where TR cannot run."""
    models = baselines() | ({} if obstacle(data) else {"TR": tr(study)})
    return study.compare(models, "triangle", data)


def variants(study: Study, changes: dict[str, dict[str, Any]]) -> Results:
    """A sensitivity run: "TR", and TR with each named change of settings."""
    study = small(study)
    models = {"TR": tr(study)} | {name: tr(study, **change) for name, change in changes.items()}
    return compare(models, study.data, study.protocol("triangle"))


def t1(study: Study) -> Claim:
    found = {name: int(d.is_link().sum()) for d in study.datasets if (name := release(d))}
    if not found:
        return _claim(
            "T1", NOT_TESTED, "This run has neither MovieLens 100K nor 1M with links at 3 stars."
        )
    evidence = pd.DataFrame(
        {"data": name, "paper": PAPERS_LINKS[name], "ours": n} for name, n in found.items()
    )
    evidence["verdict"] = np.where(evidence["paper"] == evidence["ours"], HOLDS, FAILS)
    reason = f"We count {listing(f'{n:,} in {name}' for name, n in found.items())}"
    reason += "." if len(found) == 2 else "; the other release is not in this run."
    return _claim("T1", all_of(evidence["verdict"]), reason, evidence)


def t2(study: Study) -> Claim:
    return _on_each("T2", study, study.datasets, lambda r: _more_varied(r, "TR"))


def t3(study: Study) -> Claim:
    return _on_each("T3", study, study.datasets, lambda r: _less_accurate(r, "TR"))


def t4(study: Study) -> Claim:
    def evidence(results: Results) -> pd.DataFrame:
        hc_wins = beats(results, [("HC", "TR")], "auc", "popularity")
        return pd.concat([hc_wins, beats(results, [("TR", "HC")], *ACCURACY[1:], *DIVERSITY)])

    return _on_release("T4", study, "MovieLens 100K", evidence)


def t5(study: Study) -> Claim:
    def evidence(results: Results) -> pd.DataFrame:
        close = relative_gaps(results, ["TR"], "HC", VARIETY, CLOSE)
        return pd.concat([close, relative_gaps(results, ["TR"], "HC", ACCURACY, CLOSE, apart=True)])

    return _on_release("T5", study, "MovieLens 1M", evidence)


def t6(study: Study) -> Claim:
    if why := obstacle(small(study).data):
        return _claim("T6", NOT_TESTED, why)
    # Side a knows nothing of the triangle's settings, so those readings share one run of it.
    plain = Triangle()
    alone = {name: getattr(plain, name) for name in ("rescale", "correction", "keep_unreached")}
    results = variants(study, {"side a alone": alone | {"third": None}})
    evidence = beats(results, [("TR", "side a alone")], *DIVERSITY)
    reason = _moves(results, "the third dimension", "side a alone", "TR")
    return _claim("T6", all_of(evidence["verdict"]), reason, evidence)


def t7(study: Study) -> Claim:
    both = ("genre", "decade")
    if why := obstacle(small(study).data, both):
        return _claim("T7", NOT_TESTED, why)
    results = variants(study, {"genre and decade": {"third": both}})
    evidence = relative_gaps(results, ["genre and decade"], "TR", DIVERSITY, NOTHING)
    reason = _moves(results, "adding the decade to the genre", "TR", "genre and decade")
    return _claim("T7", all_of(evidence["verdict"]), reason, evidence)


def settings_results(study: Study) -> Results:
    """TR with each of its unadvertised settings changed in turn."""
    steps = {each.name: each.model for each in READINGS if each.factor == "steps"}
    clusters = {f"{k} clusters": {"n_clusters": k} for k in (10, 100)}
    return variants(study, steps | clusters | {"another seed": {"seed": study.seed + 1}})


def t8(study: Study) -> Claim:
    if why := obstacle(small(study).data):
        return _claim("T8", NOT_TESTED, why)
    results = settings_results(study)
    evidence = relative_gaps(results, results.models[1:], "TR", DIVERSITY, NOTHING)
    sizes = evidence.fillna({"mean": 0})
    worst = sizes.iloc[int(sizes["mean"].abs().argmax())]
    change = f"{in_prose(worst['metric'])} with {worst['comparison'].split(' within')[0]}"
    size = f"{'a rise' if worst['mean'] > 0 else 'a fall'} of {abs(worst['mean']):.1%} in {change}"
    reason = f"{_scope(results)}, the largest change is {size if worst['mean'] else 'nil'}."
    return _claim("T8", all_of(evidence["verdict"]), reason, evidence)


def t9(study: Study) -> Claim:
    def evidence(results: Results) -> pd.DataFrame:
        return pd.concat([_more_varied(results, "HC"), _less_accurate(results, "HC")])

    return _on_each("T9", study, study.datasets, evidence, needs_tr=False)


def claims(study: Study) -> list[Claim]:
    return [judge(study) for judge in (t1, t2, t3, t4, t5, t6, t7, t8, t9)]


def claims_by_reading(study: Study) -> dict[str, list[Claim]]:
    """T2, T3, T6, and T4 or T5 if it is their release, in a sensitivity run of each reading.

    Empty if TR cannot run.
    """
    study = small(study)
    if obstacle(study.data):
        return {}
    studies = [study.under(replace(r, protocol=study.reading.protocol)) for r in READINGS]
    judged = {s.reading.name: [judge(s) for judge in (t2, t3, t4, t5, t6)] for s in studies}
    return {name: [c for c in each if c.verdict != NOT_TESTED] for name, each in judged.items()}


def relative_gaps(
    results: Results,
    models: list[str],
    base: str,
    metrics: tuple[str, ...],
    margin: float,
    apart: bool = False,
) -> pd.DataFrame:
    """Evidence that each model is within a margin of the base, or `apart` from it by more.

    `mean` is the difference as a share of the base's value. The whole interval must agree.
    """
    rows = []
    for metric, model in product(metrics, models):
        gap = results.difference(model, base, metric) / results.estimate(base, metric)
        inside = -margin < gap.low and gap.high < margin
        outside = gap.low > margin or gap.high < -margin
        verdict = INCONCLUSIVE if inside == outside else HOLDS if outside == apart else FAILS
        comparison = f"{model} {'beyond' if apart else 'within'} {margin:.0%} of {base}"
        rows.append(evidence_row(comparison, metric, gap, verdict))
    return pd.DataFrame(rows)


def in_prose(metric: str) -> str:
    """A metric's name as it is written inside a sentence."""
    label = METRICS[metric].label
    return label if metric in ("auc", "map", "hamming") else label.lower()


def _more_varied(results: Results, model: str) -> pd.DataFrame:
    return beats(results, product([model], FIVE), *VARIETY)


def _less_accurate(results: Results, model: str) -> pd.DataFrame:
    return beats(results, product(FIVE, [model]), *ACCURACY)


def _claim(claim: str, verdict: str, reason: str, *evidence: pd.DataFrame) -> Claim:
    return Claim(claim, *STATEMENTS[claim], verdict, reason, *evidence)


def _on_each(
    claim: str, study: Study, datasets: list[Dataset], judge: Judge, needs_tr: bool = True
) -> Claim:
    usable = [data for data in datasets if not (needs_tr and obstacle(data))]
    if not usable:
        return _claim(claim, NOT_TESTED, obstacle(datasets[0]))
    parts = {data.name: judge(main_results(study, data)) for data in usable}
    evidence = pd.concat(parts, names=["data"]).reset_index("data").reset_index(drop=True)
    counts = tally(evidence).replace("is reversed", "fails").replace("are reversed", "fail")
    reason = f"{counts[:-1]} ({listing(parts)}{'; TR is our reconstruction' * needs_tr})."
    if len(failed := evidence[evidence["verdict"] == FAILS]):
        rivals = [model for model in FIVE if failed["comparison"].str.contains(model).any()]
        reason += f" It fails on {listing(map(in_prose, failed['metric'].unique()))}"
        reason += f" against {listing(rivals)}" if rivals else ""
        reason += f", on {listing(failed['data'].unique())}." if len(parts) > 1 else "."
    return _claim(claim, all_of(evidence["verdict"]), reason, evidence)


def _on_release(claim: str, study: Study, name: str, judge: Judge) -> Claim:
    if found := [data for data in study.datasets if release(data) == name]:
        return _on_each(claim, study, found, judge)
    return _claim(
        claim, NOT_TESTED, f"It is about {name} with links at 3 stars, which this run lacks."
    )


def _scope(results: Results) -> str:
    return (
        f"With our reconstruction of TR, on {results.protocol.n_runs} folds of {results.data.name}"
    )


def _moves(results: Results, change: str, before: str, after: str) -> str:
    moves = [
        f"{in_prose(m)} from {results.estimate(before, m).mean:.3f} "
        f"to {results.estimate(after, m).mean:.3f}"
        for m in DIVERSITY
    ]
    return f"{_scope(results)}, {change} takes {listing(moves)}."
