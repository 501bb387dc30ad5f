"""Running models on folds: from the cache, on this machine, or on a Dask cluster."""

import os
from collections.abc import Iterator
from dataclasses import dataclass
from functools import lru_cache, partial
from pathlib import Path
from typing import Any

from recdiv.blocks import progress
from recdiv.errors import RecdivError
from recdiv.models.base import Model
from recdiv.models.naming import fingerprint
from recdiv.study import cache
from recdiv.study.measures import Measured, measure
from recdiv.study.splits import Splits


@dataclass(frozen=True)
class Job:
    """One model on one fold."""

    model: Model
    fold: int
    metrics: tuple[str, ...]

    def cache_path(self, splits: Splits) -> Path | None:
        if "RECDIV_BUILD" not in os.environ:
            return None
        return cache.path_for(fingerprint(self.model), self.fold, self.metrics, splits.checksum)


def run_jobs(jobs: list[Job], splits: Splits, scheduler: str | None) -> list[Measured]:
    scheduler = scheduler or os.environ.get("RECDIV_SCHEDULER")
    here = not scheduler or cache.is_patched()  # workers would run the code on their disks
    done = _here(jobs, splits) if here else _on_cluster(jobs, splits, str(scheduler))
    return list(progress(done, len(jobs), "models × folds"))


def _here(jobs: list[Job], splits: Splits) -> Iterator[Measured]:
    """Jobs run in turn, because each already has every core working on its blocks."""
    fold, done = lru_cache(maxsize=1)(splits.fold), dict[object, Measured]()

    def run(job: Job) -> Measured:
        key = fingerprint(job.model) or object(), job.fold  # one model may go by several names
        if key not in done:
            done[key] = measure(job.model, fold(job.fold), job.metrics)
        return done[key]

    return (cache.cached(job.cache_path(splits), partial(run, job)) for job in jobs)


def _on_cluster(jobs: list[Job], splits: Splits, scheduler: str) -> Iterator[Measured]:
    from dask import delayed

    paths = [job.cache_path(splits) for job in jobs]
    with connect(scheduler) as client:
        shared = delayed(splits, traverse=False)  # sent once, and again if its worker dies
        stored = [cache.read(path) for path in paths]
        tasks = [
            delayed(_work)(delayed(job, traverse=False), shared, cache.code_version())
            for job, result in zip(jobs, stored, strict=True)
            if result is None
        ]
        running = iter(client.compute(tasks))
        for path, result in zip(paths, stored, strict=True):
            yield result or cache.cached(path, next(running).result)


def _work(job: Job, splits: Splits, code_version: str) -> Measured:
    if code_version != cache.code_version():
        raise RecdivError("a worker has another version of recdiv, NumPy, SciPy or Numba")
    return measure(job.model, splits.fold(job.fold), job.metrics)


def connect(scheduler: str) -> Any:
    try:
        from distributed import Client
    except ImportError:
        raise RecdivError("--scheduler needs Dask: install recdiv's `dask` extra") from None
    try:
        return Client(scheduler, timeout=10)
    except (OSError, ValueError):
        raise RecdivError(f"no Dask scheduler answers at {scheduler!r}") from None
