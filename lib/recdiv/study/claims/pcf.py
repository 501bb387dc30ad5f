"""The claims of Mehrjoo et al. (2019), P1 to P11. P3 is in cost.py."""

from dataclasses import replace
from itertools import combinations, pairwise
from typing import Any

import numpy as np
import pandas as pd

from recdiv.arrays import FloatArray, random_stream
from recdiv.metrics.diversity import past_diversity
from recdiv.models.base import Model
from recdiv.models.item_based import IICF
from recdiv.models.user_based import PCF, UBCF, DivClust
from recdiv.study.claims.verdicts import (
    FAILS,
    HOLDS,
    INCONCLUSIVE,
    NOT_TESTED,
    Claim,
    above_zero,
    all_of,
    beats,
    evidence_row,
    listing,
    tally,
)
from recdiv.study.measures import METRICS
from recdiv.study.results import Results
from recdiv.study.settings import Study
from recdiv.study.statistics import Estimate, correlation

PAPERS_ALPHA = 0.2
ALPHAS = tuple(step / 10 for step in range(11))
NOVELTY = 0.05  # the weight of P11's third similarity, chosen on validation data


def pcf(study: Study, **changes: Any) -> PCF:
    """PCF at this run's alpha and under its reading."""
    kind = study.protocol().item_similarity
    settings: dict[str, Any] = {"alpha": study.alpha, "item_similarity": kind}
    return PCF(**settings | study.reading.model | changes)


def four_models(study: Study) -> dict[str, Model]:
    settings, kind = study.reading.model, study.protocol().item_similarity
    return {
        "IICF": IICF(),
        "UBCF": UBCF(**settings),
        "Div-Clust": DivClust(item_similarity=kind, **settings),
        "PCF": pcf(study),
    }


def main_results(study: Study) -> Results:
    """The paper's four models under its protocol."""
    return study.compare(four_models(study))


def alpha_sweep(study: Study, alphas: tuple[float, ...] = ALPHAS) -> Results:
    """PCF at each alpha on section 5.3's four folds. The models are named "0", "0.1" and so on."""
    return study.compare({f"{alpha:g}": pcf(study, alpha=alpha) for alpha in alphas}, folds=4)


def split_halves(study: Study) -> tuple[FloatArray, FloatArray, int]:
    """Each user's diversity on two disjoint draws of one size from their history, and that size.

    One size for all, because Eq. 5 favours long histories. NaN for users with too few ratings.
    """
    data = study.data
    size = int(np.clip(np.median(data.user_degree) // 2, 2, 10))
    draw = random_stream(study.seed, "halves").random(len(data))
    half = np.empty(len(data), int)
    half[np.argsort(data.user + draw)] = (
        np.arange(len(data)) - data.seen.indptr[data.user]
    ) // size
    enough = data.user_degree[data.user] >= 2 * size
    first, second = (past_diversity(data.subset(enough & (half == which))) for which in (0, 1))
    return first, second, size


def p1(study: Study) -> Claim:
    first, second, size = split_halves(study)
    r = correlation(first, second, study.seed)
    row = evidence_row("one half with the other > 0", "correlation", r, above_zero(r))
    reason = f"The correlation in diversity of two draws of {size} items from a history is {r:.2f}."
    statement = "Users differ, stably, in how diverse their histories are"
    return Claim("P1", "1", statement, above_zero(r), reason, pd.DataFrame([row]))


def p2(study: Study, alphas: tuple[float, ...] = ALPHAS) -> Claim:
    sweep, metric, claimed = alpha_sweep(study, alphas), _error(study, "mae"), f"{PAPERS_ALPHA:g}"
    evidence = beats(sweep, [(claimed, a) for a in sweep.models if a != claimed], metric)
    best, best_clipped = (_ranking(sweep, m)[0] for m in (metric, "mae_clipped"))
    tied = [
        alpha
        for alpha in sweep.models
        if alpha != best and above_zero(sweep.difference(alpha, best, metric)) != HOLDS
    ]
    verdict = all_of(evidence["verdict"])
    if best == claimed and len(tied) < len(alphas) - 1:  # the lowest point of a curve, not a flat
        verdict = HOLDS
    doubt = f"{listing(tied)} cannot be told from it" if tied else "clear of every other value"
    reason = f"MAE is lowest at α = {best} ({doubt}); once clipped, at α = {best_clipped}."
    if len(tied) == len(alphas) - 1:
        reason = "No value of α can be told from the one with the lowest MAE."
    return Claim("P2", "5.3", f"MAE is lowest at α = {claimed}", verdict, reason, evidence)


def p4(study: Study) -> Claim:
    return _error_order(study, "P4", "mae")


def p5(study: Study) -> Claim:
    return _error_order(study, "P5", "rmse")


def p6(study: Study) -> Claim:
    statement = "PCF's gain over UBCF comes from the information in the diversity similarity"
    if study.alpha == 0:
        return Claim("P6", "5.5", statement, NOT_TESTED, "At α = 0, PCF is UBCF: there is no gain.")
    models = {"UBCF": four_models(study)["UBCF"], "PCF": pcf(study)}
    results = study.compare(models | {"shuffled": pcf(study, control="shuffled")})
    return Claim("P6", "5.5", statement, *against_control(results, _error(study, "mae")))


def p7(study: Study) -> Claim:
    statement = "PCF has the highest intra-list diversity"
    return _pcf_is_best(study, "P7", "5.6", statement, "intra_list_diversity")


def past_by_fold(study: Study) -> FloatArray:
    """Eq. 5 on each fold's training set: folds x users."""
    protocol = study.protocol()
    trains = (protocol.train_test(study.data, fold)[0] for fold in range(protocol.n_runs))
    return np.stack([past_diversity(train, protocol.item_similarity) for train in trains])


def p8(study: Study) -> Claim:
    results, past = main_results(study), past_by_fold(study)
    of_pcf, of_ubcf = (
        correlation(past, results.per_user(model, "list_diversity"), study.seed)
        for model in ("PCF", "UBCF")
    )
    parts = {"PCF > 0": of_pcf, "PCF > UBCF": of_pcf - of_ubcf}
    evidence = pd.DataFrame(
        evidence_row(k, "correlation", r, above_zero(r)) for k, r in parts.items()
    )
    reason = (
        f"The correlation of list and history diversity is {of_pcf:.2f} for PCF, "
        f"and {of_ubcf:.2f} for UBCF."
    )
    statement = "Users with more diverse histories get more diverse lists from PCF"
    return Claim("P8", "5.6", statement, all_of(evidence["verdict"]), reason, evidence)


def p9(study: Study) -> Claim:
    statement = "PCF has the highest precision and recall"
    return _pcf_is_best(study, "P9", "5.7", statement, "precision", "recall")


def p10(study: Study) -> Claim:
    statement = "PCF has the lowest personal-diversity error"
    return _pcf_is_best(study, "P10", "5.8", statement, "personal_diversity_error")


def p11(study: Study) -> Claim:
    with_novelty = pcf(study, novelty=NOVELTY)
    shuffled = replace(with_novelty, novelty_control="shuffled")
    results = study.compare(
        {"PCF": pcf(study), "PCF + novelty": with_novelty, "shuffled": shuffled}
    )
    statement = "A third similarity, on taste for novelty, improves PCF further (a conjecture)"
    return Claim("P11", "6", statement, *against_control(results, _error(study, "mae")))


def against_control(results: Results, metric: str) -> tuple[str, str, pd.DataFrame]:
    """Judge a new term from three models: without it, with it, and with it shuffled.

    The term matters if it beats the shuffle and the shuffle keeps under half of its gain. It does
    not if the shuffle keeps 90%, or if adding the term does harm.
    """
    without, term, control = results.models
    evidence = beats(results, [(term, without), (term, control)], metric)
    gains, informs = evidence["verdict"]
    gain = results.difference(without, term, metric)
    kept = results.difference(without, control, metric) / gain
    label = "clipped MAE" if metric == "mae_clipped" else METRICS[metric].label
    if gains != HOLDS:
        change = results.difference(term, without, metric)
        finding = side(change, "it does harm", "", "no gain is shown")
        return gains, f"The term changes {label} by {change:+z.4f}: {finding}.", evidence
    matters = informs == HOLDS and kept.mean < 0.5
    verdict = HOLDS if matters else FAILS if kept.mean >= 0.9 else INCONCLUSIVE
    evidence.loc[2] = evidence_row(
        "share of the gain that shuffling keeps < 0.5", metric, kept, verdict
    )
    reason = (
        f"The term lowers {label} by {gain.mean:.4f}; shuffled among users it keeps {kept:.0%}."
    )
    return verdict, reason, evidence


def side(estimate: Estimate, above: str, below: str, neither: str) -> str:
    """Words for an estimate, by which side of 0 its whole interval lies."""
    return {HOLDS: above, FAILS: below}.get(above_zero(estimate), neither)


def three_digits(value: float) -> str:
    """Never in exponent form, however small."""
    if np.isnan(value):
        return "undefined"
    return f"{value:.{max(0, 2 - int(np.floor(np.log10(abs(value) or 1))))}f}"


def _error(study: Study, metric: str) -> str:
    return f"{metric}_clipped" if study.reading.clipped else metric


def _ranking(results: Results, metric: str) -> list[str]:
    """The models, best first, and last any for which the metric is undefined."""
    means = pd.Series({model: results.estimate(model, metric).mean for model in results.models})
    return list(means.sort_values(ascending=METRICS[metric].better == "lower", kind="stable").index)


def _order(results: Results, error: str) -> str:
    """Such as "IICF < UBCF = PCF"."""
    models = _ranking(results, error)
    gaps = (results.difference(*pair, error).mean for pair in pairwise(models))
    signs = ["", *(" < " if gap else " = " for gap in gaps)]
    return "".join(sign + model for sign, model in zip(signs, models, strict=True))


def _error_order(study: Study, claim: str, metric: str) -> Claim:
    results, claimed = main_results(study), ("IICF", "PCF", "Div-Clust", "UBCF")
    evidence = beats(results, combinations(claimed, 2), _error(study, metric))
    found, clipped = _order(results, _error(study, metric)), _order(results, f"{metric}_clipped")
    reason = f"We find {found}, and {'the same' if clipped == found else clipped} once clipped."
    statement = f"{METRICS[metric].label}: {' < '.join(claimed)}"
    verdict = all_of(evidence["verdict"])
    return Claim(claim, "5.5", statement, verdict, f"{reason} {tally(evidence)}", evidence)


def _pcf_is_best(study: Study, claim: str, section: str, statement: str, *metrics: str) -> Claim:
    results = main_results(study)
    evidence = beats(results, [("PCF", m) for m in results.models if m != "PCF"], *metrics)
    means = {m: results.estimate(m, metrics[0]).mean for m in _ranking(results, metrics[0])}
    scores = ", ".join(f"{model} {three_digits(mean)}" for model, mean in means.items())
    reason = f"{METRICS[metrics[0]].label}, best first: {scores}. {tally(evidence)}"
    return Claim(claim, section, statement, all_of(evidence["verdict"]), reason, evidence)
