"""Comparing models on a data set."""

from collections.abc import Iterable, Mapping
from dataclasses import fields
from typing import Any

import pandas as pd

from recdiv.data.dataset import Dataset
from recdiv.errors import RecdivError
from recdiv.models.base import Model
from recdiv.study.jobs import Job, run_jobs
from recdiv.study.protocol import Protocol
from recdiv.study.results import Results

Models = Model | Iterable[Model] | Mapping[str, Model]


def evaluate(
    models: Models, data: Dataset, protocol: str | Protocol = "pcf", **options: Any
) -> pd.DataFrame:
    """A tidy table: model, metric, mean, the 95% interval's low and high, and a note.

    It takes the same arguments as `compare`.
    """
    return compare(models, data, protocol, **options).table()


def compare(
    models: Models,
    data: Dataset,
    protocol: str | Protocol = "pcf",
    *,
    test: Any = None,
    scheduler: str | None = None,
    **changes: Any,
) -> Results:
    """Run every model on every fold, and keep what paired comparisons need.

    Args:
        models: a list, or a dictionary that names them. They are copied, and stay unfitted.
        protocol: "pcf", "triangle" or a `Protocol`.
        test: your own test ratings (a Dataset, a DataFrame or a file); `data` is then all training.
        scheduler: the address of a Dask scheduler to send the jobs to.
        changes: settings of the protocol to change, such as `seed=1` or `length=10`.
    """
    if not isinstance(data, Dataset):
        raise RecdivError("data must be a Dataset: see recdiv.load and Dataset.from_frames")
    named, protocol = name_models(models), Protocol.named(protocol, **changes)
    if test is None:
        data = protocol.prepare(data)
        parts, folds = [data], range(protocol.n_runs)
    else:
        data, parts = _own_split(data, test, protocol)
        folds = range(1)
    checksums = tuple(part.checksum for part in parts)
    jobs = [Job(model, protocol, fold, checksums) for fold in folds for model in named.values()]
    measured = run_jobs(jobs, parts, scheduler)
    runs = {name: measured[place :: len(named)] for place, name in enumerate(named)}
    return Results(runs, data, protocol)


def name_models(models: Models) -> dict[str, Model]:
    """Each model under its class's name, with the settings that differ if two share one."""
    if isinstance(models, Model | str | type):
        models = [models]
    listed = list(models.values() if isinstance(models, Mapping) else models)
    if not listed:
        raise RecdivError("give at least one model")
    for model in listed:
        if not isinstance(model, Model):
            raise RecdivError(f"{model!r} is not a model: write, for example, recdiv.PCF()")
    if isinstance(models, Mapping):
        return dict(models)
    names = [_name(model, [m for m in listed if m.name == model.name]) for model in listed]
    names = [
        f"{n} #{names[: i + 1].count(n)}" if names.count(n) > 1 else n for i, n in enumerate(names)
    ]
    return dict(zip(names, listed, strict=True))


def _name(model: Model, namesakes: list[Model]) -> str:
    settings = {field.name: getattr(model, field.name) for field in fields(model)}
    own = [
        f"{name}={value!r}"
        for name, value in settings.items()
        if any(getattr(other, name, value) != value for other in namesakes)
    ]
    return f"{model.name}({', '.join(own)})" if own else model.name


def _own_split(train: Dataset, test: Any, protocol: Protocol) -> tuple[Dataset, list[Dataset]]:
    from recdiv.data.holdout import join, load_test

    data, is_test = join(train, test if isinstance(test, Dataset) else load_test(test, train))
    if protocol.links:
        is_test = is_test[data.is_link(protocol.threshold)]
        data = protocol.prepare(data)
    return data, [data.subset(~is_test), data.subset(is_test)]
