"""Running models on folds: from the cache, on this machine, or on a Dask cluster."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, fields, replace
from functools import lru_cache
from pathlib import Path
from typing import Any

from joblib import Parallel, delayed, parallel_config

from recdiv.blocks import progress
from recdiv.data.dataset import Dataset
from recdiv.errors import RecdivError
from recdiv.models.base import Model
from recdiv.study import cache
from recdiv.study.fold import Fold, Outcome
from recdiv.study.measures import Measured, measure
from recdiv.study.protocol import Protocol


@dataclass(frozen=True)
class Job:
    """One model on one fold."""

    model: Model
    protocol: Protocol
    fold: int
    checksums: tuple[str, ...]

    def cache_path(self) -> Path | None:
        if not _is_built_in(self.model):
            return None  # we cannot see when someone else's code changes
        protocol = replace(self.protocol, first=None)
        return cache.path_for(self.model, protocol, self.fold, self.checksums)


def run_jobs(jobs: list[Job], parts: list[Dataset], scheduler: str | None) -> list[Measured]:
    """`parts` is one data set for the protocol to split, or a training set and a test set."""
    paths = [job.cache_path() for job in jobs]
    results = [cache.read(path) for path in paths]
    missing = [index for index, result in enumerate(results) if result is None]
    if missing:
        with _backend(scheduler or os.environ.get("RECDIV_SCHEDULER"), parts):
            calls = (delayed(_run)(jobs[index], cache.code_version(), *parts) for index in missing)
            done = Parallel(return_as="generator", batch_size=1)(calls)
            for index, result in zip(missing, progress(done, len(missing), "folds"), strict=True):
                cache.keep(paths[index], result)  # a worker's cache may be on another machine
                results[index] = result
    return results


def _run(job: Job, code_version: str, *parts: Dataset) -> Measured:
    if code_version != cache.code_version():
        raise RecdivError("a worker has another version of recdiv, NumPy, SciPy or Numba")
    return cache.cached(
        job.cache_path(), lambda: measure(Outcome(job.model, _fold(job.protocol, job.fold, *parts)))
    )


@lru_cache(maxsize=1)
def _fold(protocol: Protocol, fold: int, data: Dataset, test: Dataset | None = None) -> Fold:
    train, test = protocol.train_test(data, fold) if test is None else (data, test)
    return Fold(train, test, protocol)


def _is_built_in(model: Model) -> bool:
    settings = [getattr(model, field.name) for field in fields(model)]
    wrapped = [setting for setting in settings if isinstance(setting, Model)]
    return type(model).__module__.startswith("recdiv.") and all(map(_is_built_in, wrapped))


@contextmanager
def _backend(scheduler: str | None, parts: list[Dataset]) -> Iterator[None]:
    """Locally jobs run in turn, because each already has every core working on its blocks."""
    if not scheduler:
        with parallel_config("sequential"):
            yield
        return
    with connect(scheduler) as client, parallel_config("dask", client=client, scatter=parts):
        yield


def connect(scheduler: str) -> Any:
    try:
        from distributed import Client
    except ImportError:
        raise RecdivError("--scheduler needs Dask: install recdiv's `dask` extra") from None
    try:
        return Client(scheduler, timeout=10)
    except (OSError, ValueError):
        raise RecdivError(f"no Dask scheduler answers at {scheduler!r}") from None
