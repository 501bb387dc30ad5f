"""Array types, and the few numerical tools that models and metrics share."""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray
from scipy.sparse import csr_array

FloatArray = NDArray[np.floating[Any]]
IntArray = NDArray[np.integer[Any]]
BoolArray = NDArray[np.bool_]
Sparse = csr_array

NO_ITEM = -1  # pads a list that ran out of candidates


def divide(top: ArrayLike, bottom: ArrayLike, otherwise: float = 0.0) -> FloatArray:
    """top / bottom, with `otherwise` wherever bottom is 0."""
    with np.errstate(divide="ignore", invalid="ignore", over="ignore"):
        ratio = np.asarray(np.true_divide(top, bottom))
    np.copyto(ratio, otherwise, where=np.equal(bottom, 0))
    return ratio[()]


def random_stream(seed: int, purpose: str) -> np.random.Generator:
    """A generator of its own for each purpose, so that one seed never aligns two shuffles."""
    return np.random.default_rng([seed, *purpose.encode()])
