"""What to call a model, and how to tell whether two are the same."""

import inspect
import reprlib
from collections.abc import Iterable, Mapping
from dataclasses import fields
from typing import Any

from recdiv.errors import RecdivError, check_choice
from recdiv.models.base import Model, is_built_in

Models = Model | Iterable[Model] | Mapping[str, Model]


def name_models(models: Models) -> dict[str, Model]:
    """Each model under its class's name, with the settings that tell it from the others."""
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
    others = [_settings(other) for other in namesakes]
    if not is_built_in(model):  # nobody else's defaults are in the manual
        parameters = inspect.signature(type(model)).parameters.items()
        others.append({n: _short(p.default) for n, p in parameters if n not in ("base", "seed")})
    shown = [
        f"{name}={text}"
        for name, text in _settings(model).items()
        if any(other.get(name, text) != text for other in others)
    ]
    if not shown:
        return model.name
    return f"{model.name}({', '.join(shown)})"


def _settings(model: Model) -> dict[str, str]:
    """The constructor's arguments that the model has kept under the same names."""
    names = [*inspect.signature(type(model)).parameters, "seed"]
    return {name: _short(getattr(model, name)) for name in names if name in vars(model)}


def _short(value: Any) -> str:
    if isinstance(value, Model):
        return (
            f"{type(value).__name__}({', '.join(f'{k}={v}' for k, v in _settings(value).items())})"
        )
    return getattr(value, "__name__", None) or " ".join(reprlib.repr(value).split())


def fingerprint(model: Model) -> str | None:
    """Text that is the same for two models only if their results are; None if we cannot tell."""
    wrapped = [
        v for field in fields(model) if isinstance(v := getattr(model, field.name, None), Model)
    ]
    known = is_built_in(model) and model.scores_every_item and all(map(fingerprint, wrapped))
    return repr(model) if known else None


def with_settings(model: Model, changes: Mapping[str, Any]) -> Model:
    """A new, unfitted model like this one but for some arguments of its constructor."""
    if not isinstance(model, Model):
        raise RecdivError(f"{model!r} is not a model: write, for example, recdiv.PCF()")
    names = inspect.signature(type(model)).parameters
    for name in changes:
        check_choice(f"a setting of {model.name}", name, names)
    kept = {name: value for name, value in vars(model).items() if name in names}
    return type(model)(**kept | dict(changes))
