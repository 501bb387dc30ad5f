"""One run of the book: its parameters, checked, and the data that they name."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from recdiv.arrays import random_stream
from recdiv.data.dataset import Dataset
from recdiv.data.loading import load
from recdiv.errors import RecdivError, check_number
from recdiv.models.base import Model
from recdiv.models.by_name import model_from_text
from recdiv.models.naming import name_models

LEAST = {"users": 10, "rated items": 10, "ratings": 100, "links": 50}


@dataclass(frozen=True)
class Study:
    """The data and parameters that a notebook was given."""

    data: Dataset
    alpha: float = 0.2
    seed: int = 0
    second: Dataset | None = None
    others: tuple[Dataset, ...] = ()
    model: Model | None = None

    @classmethod
    def open(
        cls,
        dataset: Any = "sample",
        alpha: float = 0.2,
        seed: int = 0,
        second_dataset: Any = None,
        read_options: dict[str, Any] | None = None,
        other_datasets: Any = (),
        model: str | Model | None = None,
    ) -> "Study":
        check_number("alpha", alpha, 0, 1)
        check_number("seed", seed, whole=True)
        if not isinstance(read_options or {}, dict):
            raise RecdivError(f"read_options must be a dictionary, not {read_options!r}")
        if not isinstance(other_datasets or [], list | tuple | str):
            raise RecdivError(f"other_datasets must be a list of names, not {other_datasets!r}")
        second, names, own = map(_or_none, (second_dataset, other_datasets, model))
        names = names.split(",") if isinstance(names, str) else names or []
        own = own if isinstance(own, Model | None) else model_from_text(str(own))
        second = None if second is None else load(second)
        others = tuple(load(str(name).strip()) for name in names)
        study = cls(load(dataset, **(read_options or {})), float(alpha), seed, second, others, own)
        for data in study.datasets:
            if [each.name for each in study.datasets].count(data.name) > 1:
                raise RecdivError(f"two of the data sets are called {data.name!r}")
            _check_size(data)
        return study

    @property
    def papers_datasets(self) -> list[Dataset]:
        """The one or two data sets on which the triangle paper is tested, the smaller first."""
        return sorted([self.data] if self.second is None else [self.data, self.second], key=len)

    @property
    def datasets(self) -> list[Dataset]:
        return [*self.papers_datasets, *self.others]

    @property
    def small(self) -> Dataset:
        """For trying many variants of TR: the smaller data set with times, thinned if large."""
        data = min(self.papers_datasets, key=lambda each: each.timestamp is None)
        return thinned(data, cells=7_000_000)

    @property
    def own_models(self) -> dict[str, Model]:
        """The model that `recdiv build --model` named, if any, under its label."""
        named = {} if self.model is None else name_models(self.model)
        return {f"{label} (yours)": model for label, model in named.items()}


def thinned(data: Dataset, cells: int) -> Dataset:
    """The data itself if users x items is within `cells`; else a random part of its users."""
    if data.n_users * data.n_items <= cells:
        return data
    place = random_stream(0, "thinning").permutation(data.n_users)[data.user]
    first_rated = np.full(data.n_items, data.n_users)
    np.minimum.at(first_rated, data.item, place)
    n_items = np.bincount(first_rated, minlength=data.n_users)[: data.n_users].cumsum()
    n_users = max(1, int(np.sum(n_items * np.arange(1, data.n_users + 1) <= cells)))
    part = data.subset(place < n_users).links(-np.inf)
    return replace(part, name=f"{n_users:,} users of {data.name}")


def _or_none(given: Any) -> Any:
    return None if given in ("", "None") else given


def _check_size(data: Dataset) -> None:
    sizes = data.n_users, np.count_nonzero(data.item_degree), len(data), data.is_link().sum()
    for (what, least), size in zip(LEAST.items(), np.array(sizes), strict=True):
        if size < least:
            raise RecdivError(
                f"the book needs {least} {what} or more, and {data.name} has {size}: "
                "`recdiv recommend` and `recdiv evaluate` take smaller data"
            )
