"""A metric that remembers its terms, so that it can be recomputed on resampled users."""

from dataclasses import dataclass

import numpy as np

from recdiv.arrays import FloatArray


@dataclass(frozen=True)
class Mean:
    """The mean of `terms`, or its square root. An undefined term is NaN, and is left out."""

    terms: FloatArray
    root: bool = False

    @property
    def value(self) -> float:
        defined = self.terms[~np.isnan(self.terms)]
        return float(defined.mean() ** (0.5 if self.root else 1)) if len(defined) else np.nan
