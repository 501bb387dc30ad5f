"""One of our jobs, in a process of its own: `python ours.py JOB PICKLED_DATA [MODEL]`."""

import json
import pickle
import sys
import time
from collections.abc import Callable
from pathlib import Path

import numpy as np

import recdiv as rd
from recdiv.models.by_name import model_from_text
from recdiv.study.fold import Fold, Outcome
from recdiv.study.measures import METRICS, measure


def seconds(work: Callable[[], object]) -> float:
    """The median of three runs, or a single run if it is long."""
    times: list[float] = []
    while len(times) < 3 and sum(times) < 4:
        start = time.perf_counter()
        work()
        times.append(time.perf_counter() - start)
    return float(np.median(times))


def first_fold(data: rd.Dataset, protocol: str) -> Fold:
    chosen = rd.Protocol.named(protocol)
    return Fold(*chosen.train_test(chosen.prepare(data)), chosen)


def like_peers(data: rd.Dataset, model: rd.Model) -> dict[str, float]:
    """Fit, test predictions and top 20: by the three public calls, and in one pass."""
    fold = first_fold(data, "pcf")
    test = fold.test.to_frame()

    def three_calls() -> None:
        model.fit(fold.train).predict(test["user"], test["item"])
        model.recommend(20)

    one_pass = seconds(lambda: Outcome(model, fold))
    calls = seconds(three_calls)
    error = model.predict(test["user"], test["item"]) - test["rating"]
    return {"seconds": calls, "one pass": one_pass, "rmse": float(np.sqrt(np.mean(error**2)))}


def one_fold(protocol: str) -> Callable[[rd.Dataset, rd.Model], dict[str, float]]:
    """The split, the fit, the lists and every metric."""
    return lambda data, model: {
        "seconds": seconds(lambda: measure(Outcome(model, first_fold(data, protocol))))
    }


def metrics(data: rd.Dataset, model: rd.Model) -> dict[str, float]:
    times = {}
    for protocol, needs in [("pcf", ("", "ratings", "all")), ("triangle", ("links",))]:
        outcome = Outcome(model, first_fold(data, protocol))
        for name, metric in METRICS.items():
            if metric.needs in needs:
                start = time.perf_counter()
                metric.compute(outcome)
                times[name] = time.perf_counter() - start
    return times


def reranking(data: rd.Dataset, model: rd.Model) -> dict[str, float]:
    """Everyone's lists from a fitted model, scoring included."""
    model.fit(first_fold(data, "pcf").train)
    return {"seconds": seconds(lambda: model.recommend(20))}


JOBS = {
    "like peers": like_peers,
    "pcf fold": one_fold("pcf"),
    "triangle fold": one_fold("triangle"),
    "metrics": metrics,
    "reranking": reranking,
}

if __name__ == "__main__":
    job, file, text = sys.argv[1:]
    for name in ("pcf", "triangle"):  # load the compiled loops first, as the peers' are
        measure(Outcome(model_from_text(text), first_fold(rd.example(), name)))
    print(json.dumps(JOBS[job](pickle.loads(Path(file).read_bytes()), model_from_text(text))))
