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
    if isinstance(models, Mapping):
        names, listed = list(models), [_checked(model) for model in models.values()]
    else:
        listed = list(map(_checked, [models] if isinstance(models, Model | str | type) else models))
        names = [_name(model, [m for m in listed if m.name == model.name]) for model in listed]
    if not listed:
        raise RecdivError("give at least one model")
    return {
        f"{name} #{names[: i + 1].count(name)}" if names.count(name) > 1 else name: listed[i]
        for i, name in enumerate(names)
    }


def _checked(model: Any) -> Model:
    if not isinstance(model, Model):
        raise RecdivError(f"{model!r} is not a model: write, for example, recdiv.PCF()")
    return model


def _name(model: Model, namesakes: list[Model]) -> str:
    title, others = model.name, [_settings(other) for other in namesakes]
    if isinstance(base := getattr(model, "base", None), Model):
        title = title.replace(f"({base.name})", f"({_name(base, [])})")
    if not is_built_in(model):  # nobody else's defaults are in the manual
        parameters = inspect.signature(type(model)).parameters.items()
        others.append({n: _short(p.default) for n, p in parameters if n not in ("base", "seed")})
    own = _settings(model).items()
    shown = [f"{k}={v}" for k, v in own if any(other.get(k, v) != v for other in others)]
    return f"{title}({', '.join(shown)})" if shown else title


def _settings(model: Model) -> dict[str, str]:
    """The constructor's arguments that the model has kept under the same names."""
    names = [*inspect.signature(type(model)).parameters, "seed"]
    return {name: _short(getattr(model, name)) for name in names if name in vars(model)}


def _short(value: Any) -> str:
    if isinstance(value, Model):
        settings = (f"{name}={text}" for name, text in _settings(value).items())
        return f"{type(value).__name__}({', '.join(settings)})"
    return getattr(value, "__name__", None) or " ".join(reprlib.repr(value).split())


def fingerprint(model: Model) -> str | None:
    """Text that is the same for two models only if their results are; None if we cannot tell."""
    names = {setting.name for setting in fields(model)} | {"name"}
    wrapped = [value for name in names if isinstance(value := getattr(model, name, None), Model)]
    patched = any(hasattr(type(model), name) for name in vars(model).keys() - names)
    known = is_built_in(model) and model.scores_every_item and not patched
    return repr(model) if known and all(map(fingerprint, wrapped)) else None


def with_settings(model: Model, changes: Mapping[str, Any]) -> Model:
    """A new, unfitted model like this one but for some arguments of its constructor."""
    names = inspect.signature(type(_checked(model))).parameters
    for name in changes:
        check_choice(f"a setting of {model.name}", name, names)
    kept = {name: value for name, value in vars(model).items() if name in names}
    new = type(model)(**kept | dict(changes))
    new.seed = changes.get("seed", model.seed)  # which a plain __init__ may not take
    return new
