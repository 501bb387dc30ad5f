"""One run of the book: its parameters, and the experiments that its chapters share."""

from copy import deepcopy
from dataclasses import dataclass, field, replace
from typing import Any

from recdiv.data.dataset import Dataset
from recdiv.data.loading import load
from recdiv.errors import RecdivError, check_number
from recdiv.models.base import Model
from recdiv.study.experiment import Models, compare, name_models
from recdiv.study.protocol import Protocol
from recdiv.study.results import Results


@dataclass(frozen=True)
class Reading:
    """One way to settle what a paper leaves open."""

    name: str = "As printed"
    factor: str = "default"
    model: dict[str, Any] = field(default_factory=dict)  # settings of the models in question
    protocol: dict[str, Any] = field(default_factory=dict)
    clipped: bool = False  # judge errors after clipping


@dataclass(frozen=True)
class Study:
    """The data and parameters that a notebook was given."""

    data: Dataset
    alpha: float = 0.2
    seed: int = 0
    second: Dataset | None = None
    reading: Reading = field(default_factory=Reading)

    @classmethod
    def open(
        cls,
        dataset: Any = "sample",
        alpha: float = 0.2,
        seed: int = 0,
        second_dataset: Any = None,
        read_options: dict[str, Any] | None = None,
    ) -> "Study":
        check_number("alpha", alpha, 0, 1)
        check_number("seed", seed, whole=True)
        if not isinstance(read_options or {}, dict):
            raise RecdivError(f"read_options must be a dictionary, not {read_options!r}")
        data = load(dataset, **(read_options or {}))
        second = None if second_dataset in (None, "", "None") else load(second_dataset)
        if second is not None and second.name == data.name:
            raise RecdivError(f"dataset and second_dataset are both called {data.name!r}")
        return cls(data, float(alpha), seed, second)

    @property
    def datasets(self) -> list[Dataset]:
        """One or two data sets, the smaller first."""
        return sorted([self.data] if self.second is None else [self.data, self.second], key=len)

    def protocol(self, name: str = "pcf", **changes: Any) -> Protocol:
        return Protocol.named(name, **{"seed": self.seed, **self.reading.protocol, **changes})

    def split(self, protocol: str = "pcf", data: Dataset | None = None) -> tuple[Dataset, Dataset]:
        """The first fold's training and test sets."""
        chosen = self.protocol(protocol)
        return chosen.train_test(chosen.prepare(self.data if data is None else data))

    def seeded(self, model: Model) -> Model:
        """A copy of a model, and of any that it wraps, with this run's seed."""
        model = deepcopy(model)
        model.seed = self.seed
        for name, wrapped in vars(model).items():
            if isinstance(wrapped, Model):
                setattr(model, name, self.seeded(wrapped))
        return model

    def compare(
        self, models: Models, protocol: str = "pcf", data: Dataset | None = None, **changes: Any
    ) -> Results:
        """`recdiv.compare`, on this run's data and with its seed."""
        seeded = {name: self.seeded(model) for name, model in name_models(models).items()}
        data = self.data if data is None else data
        return compare(seeded, data, self.protocol(protocol, **changes))

    def under(self, reading: Reading) -> "Study":
        return replace(self, reading=reading)


def check_parameters(parameters: dict[str, Any]) -> Study:
    """Refuse bad values or unreadable data before any kernel starts."""
    return Study.open(**parameters)
