"""The papers' claims as data, and the one rule that judges them."""

from recdiv.study.claims.registry import CLAIMS

__all__ = ["CLAIMS"]
