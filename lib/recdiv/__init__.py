"""Two papers on recommendation diversity, replicated."""

import time
from importlib import import_module
from typing import Any

__version__ = "0.1.0"
IMPORTED_AT = time.time()  # lets the result cache notice an edit under a running kernel

# Names load on first use, so that `recdiv --help` never waits for pandas or Numba.
_EXPORTS = {
    "errors": ["RecdivError"],
    "data.dataset": ["Dataset"],
    "data.example": ["example"],
    "data.loading": ["load"],
    "models.base": ["Model"],
    "models.user_based": ["UBCF", "PCF", "DivClust"],
    "models.item_based": ["IICF"],
    "models.svd": ["SVD"],
    "models.simple": ["GlobalRanking", "Random"],
    "models.diffusion": ["UCF", "ICF", "MassDiffusion", "HeatConduction", "CosRA", "Hybrid"],
    "models.triangle": ["Triangle"],
    "models.ease": ["EASE"],
    "models.rerankers": ["DiversityMatched", "MMR", "Calibrated"],
    "study.protocol": ["Protocol"],
    "study.experiment": ["evaluate", "compare"],
}
_MODULE_OF = {name: module for module, names in _EXPORTS.items() for name in names}
__all__ = list(_MODULE_OF)
MODELS = [name for name in __all__ if name != "Model" and _MODULE_OF[name].startswith("models")]


def __getattr__(name: str) -> Any:
    if name not in _MODULE_OF:
        raise AttributeError(f"module 'recdiv' has no attribute {name!r}")
    return getattr(import_module(f"recdiv.{_MODULE_OF[name]}"), name)


def __dir__() -> list[str]:
    return __all__
