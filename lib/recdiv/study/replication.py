"""Every claim of both papers judged at once, by the experiments that the chapters show."""

from collections.abc import Iterable, Iterator
from copy import copy
from dataclasses import replace
from typing import Any

import numpy as np

import recdiv as rd
from recdiv.blocks import progress
from recdiv.data.dataset import Dataset
from recdiv.errors import UnsuitableData
from recdiv.models.base import Model
from recdiv.study.claims import CLAIMS, measurements
from recdiv.study.claims.registry import ALPHAS
from recdiv.study.claims.verdicts import Claim, Finding, Measurements, release, under
from recdiv.study.protocol import Protocol
from recdiv.study.results import Results
from recdiv.study.settings import Study

LIST_RULES = {"equations": "predicted", "prose": "votes"}
CORRECTIONS = {"as worded": "absolute-divided", "workable": "middle"}
NOVELTY = 0.05  # the weight of P11's third similarity, chosen on validation data
PROTOCOLS = {
    "pcf": Protocol(),
    "alpha": Protocol(folds=4),  # as in section 5.3
    "triangle": Protocol.named("triangle"),
    "variants": Protocol.named("triangle", first=5),
}


def lineup(alpha: float = 0.2) -> dict[str, Model]:
    """Every model that a claim names. One that depends on the reading is there under each."""
    models = {"GR": rd.GlobalRanking(), "UCF": rd.UCF(), "ICF": rd.ICF(), "MD": rd.MassDiffusion()}
    models |= {"HC": rd.HeatConduction(), "CosRA": rd.CosRA(), "SVD": rd.SVD()}
    models["Random"] = rd.Random()
    models |= {f"α = {each:g}": rd.PCF(each) for each in ALPHAS}
    four = {"IICF": rd.IICF(), "UBCF": rd.UBCF(), "Div-Clust": rd.DivClust(), "PCF": rd.PCF(alpha)}
    for reading, lists in LIST_RULES.items():
        models |= {f"{name}, {reading}": replace(m, lists=lists) for name, m in four.items()}
    models["PCF, shuffled"] = rd.PCF(alpha, control="shuffled")
    models["PCF, novelty"] = rd.PCF(alpha, novelty=NOVELTY)
    models["PCF, novelty shuffled"] = rd.PCF(alpha, novelty=NOVELTY, novelty_control="shuffled")
    models["Side a alone"] = rd.Triangle(third=None)
    variants: dict[str, Any] = {"TR": {}, "TR, with decades": {"third": ("genre", "decade")}}
    variants |= {"TR, 1 step": {"steps": 1}, "TR, 5 steps": {"steps": 5}}
    variants["TR, another seed"] = {"seed": 1}
    for name, settings in variants.items():
        for reading, correction in CORRECTIONS.items():
            models[f"{name}, {reading}"] = rd.Triangle(correction=correction, **settings)
    return models


def obstacle(model: Model, data: Dataset) -> str:
    """Why a model cannot run on this data: it may need ratings, times or years. Empty if it can."""
    fit = type(model).fit if isinstance(model, rd.Triangle) else Model.fit  # only TR's is quick
    try:
        fit(copy(model), data.subset(np.arange(len(data)) < 10))
    except UnsuitableData as error:
        return f"{error}."
    return ""


def suited(models: dict[str, Model], data: Dataset) -> dict[str, Model]:
    """Those of the models that can run on this data."""
    return {name: model for name, model in models.items() if not obstacle(model, data)}


class Replication:
    """Runs what some claims need, by default all of both papers'.

    Attributes:
        findings: one for each claim and primary reading.
        results: each experiment's results, on one data set or two.
    """

    def __init__(self, study: Study, claims: Iterable[str] | None = None) -> None:
        papers = [claim for claim in CLAIMS.values() if claim.experiment]
        chosen = papers if claims is None else [CLAIMS[key] for key in claims]
        self.study, self.results, self.findings = study, dict[str, list[Any]](), list[Finding]()
        for claim in progress(chosen, len(chosen), "claims"):
            if claim.experiment not in self.results:
                alike = [each for each in chosen if each.experiment == claim.experiment]
                self.results[claim.experiment] = list(self._run(claim.experiment, alike))
            for finding in self._judge(claim):  # what depends on no reading holds under both
                readings = [finding.reading] if finding.reading else claim.readings
                self.findings += [replace(finding, reading=reading) for reading in readings]

    def _datasets(self, experiment: str) -> list[Dataset]:
        if experiment in ("links", "triangle"):
            return self.study.papers_datasets
        return [self.study.small if experiment == "variants" else self.study.data]

    def _models(self, claims: list[Claim]) -> dict[str, Model]:
        everyone = lineup(self.study.alpha)
        names = [under(r, m, everyone) for c in claims for m in c.models for r in c.readings]
        return {name: model for name, model in everyone.items() if name in names}

    def _run(self, experiment: str, claims: list[Claim]) -> Iterator[Results | Measurements]:
        seed = self.study.seed
        for data in self._datasets(experiment):
            models = suited(self._models(claims), data)
            if experiment == "stability":
                yield measurements.stability(data, seed)
            elif experiment == "links" and release(data):
                yield measurements.link_count(data)
            elif experiment == "cost" and models:
                timed = {n.split(",")[0]: m for n, m in models.items() if "prose" not in n}
                yield measurements.costs(timed, data, seed)
            elif experiment in PROTOCOLS and models:
                floor = {} if experiment == "alpha" else {"Random": rd.Random()}
                yield rd.compare(models | floor, data, PROTOCOLS[experiment], seed=seed)

    def _judge(self, claim: Claim) -> list[Finding]:
        results = self.results[claim.experiment]
        if usable := [each for each in results if not claim.missing(claim.readings[0], each)]:
            return claim.judge(*usable)
        data = self._datasets(claim.experiment)[0]
        reasons = [obstacle(model, data) for model in self._models([claim]).values()]
        return [Finding(claim, "", [], obstacle=max(reasons, default="This run has neither."))]
