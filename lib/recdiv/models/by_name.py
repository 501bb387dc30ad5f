"""Models as they are typed on a command line."""

import ast
import re
import sys
from importlib import import_module
from pathlib import Path
from typing import Any

import recdiv
from recdiv.data.dataset import Dataset
from recdiv.errors import RecdivError
from recdiv.models.base import Model

ABBREVIATIONS = {
    "gr": "GlobalRanking",
    "md": "MassDiffusion",
    "hc": "HeatConduction",
    "tr": "Triangle",
    "matched": "DiversityMatched",
}


def papers_models(protocol: str, data: Dataset) -> list[str]:
    """The models that a paper compares, less those that the data cannot feed."""
    if protocol == "pcf" and not data.clicks:
        return ["IICF", "UBCF", "DivClust", "PCF"]
    return ["GR", "UCF", "ICF", "MD", "HC", "CosRA"] + ["TR"] * (data.timestamp is not None)


def model_from_text(text: str, seed: int = 0) -> Model:
    """Such as PCF, pcf(alpha=0.3), MMR(EASE()) or mine:MyModel. Only literals are evaluated."""
    own = re.compile(r"([\w.]+):(\w+)(?=\s*(?:[(),]|$))")
    source = own.sub(r"\1.\2", re.sub(r"(?i)\bdiv-clust\b", "DivClust", text.strip()))
    try:
        return _model(ast.parse(source, mode="eval").body, seed)
    except SyntaxError:
        raise RecdivError(f"cannot read the model {text!r}: try PCF or module:Class") from None


def _model(node: ast.expr, seed: int) -> Model:
    call = node if isinstance(node, ast.Call) else ast.Call(node, [], [])
    kind = _model_class(ast.unparse(call.func))
    arguments = [_argument(argument, seed) for argument in call.args]
    settings = {str(keyword.arg): _argument(keyword.value, seed) for keyword in call.keywords}
    try:
        model = kind(*arguments, **settings)
    except TypeError as error:
        raise RecdivError(str(error).replace(".__init__()", "")) from None
    model.seed = settings.get("seed", seed)
    return model


def _argument(node: ast.expr, seed: int) -> Any:
    try:
        return ast.literal_eval(node)
    except ValueError:
        return _model(node, seed)


def _model_class(name: str) -> type[Model]:
    module, _, name = name.rpartition(".")
    if module:
        sys.path.insert(0, str(Path.cwd()))
        try:
            found = getattr(import_module(module), name, None)
        except (ImportError, SyntaxError) as error:
            raise RecdivError(f"cannot import {module} from this folder: {error}") from None
        if not (isinstance(found, type) and issubclass(found, Model)):
            raise RecdivError(f"{module} has no subclass of recdiv.Model called {name}")
        return found
    known = {model.lower(): model for model in recdiv.MODELS} | ABBREVIATIONS
    if name.lower() not in known:
        raise RecdivError(f"unknown model {name!r}: choose from {', '.join(recdiv.MODELS)}")
    return getattr(recdiv, known[name.lower()])
