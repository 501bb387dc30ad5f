"""Two papers on recommendation diversity, replicated."""

from importlib import import_module
from typing import Any

__version__ = "0.2.0"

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
    "models.reranking": ["Reranker"],
    "models.matched": ["DiversityMatched"],
    "models.rivals": ["MMR", "Calibrated", "XQuAD", "DPP"],
    "models.imported": ["Lists"],
    "study.protocol": ["Protocol"],
    "study.experiment": ["evaluate", "compare", "folds"],
    "study.tuning": ["tune"],
    "report.figures": ["tradeoff"],
}
_MODULE_OF = {name: module for module, names in _EXPORTS.items() for name in names}
__all__ = list(_MODULE_OF)
MODELS = [  # those that need no argument
    name
    for name in __all__
    if _MODULE_OF[name].startswith("models") and name not in ("Model", "Reranker", "Lists")
]


def __getattr__(name: str) -> Any:
    if name not in _MODULE_OF:
        raise AttributeError(f"module 'recdiv' has no attribute {name!r}")
    return getattr(import_module(f"recdiv.{_MODULE_OF[name]}"), name)


def __dir__() -> list[str]:
    return __all__
