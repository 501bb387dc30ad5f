"""The triangle algorithm of Cai et al. (2018). Our copy lacks its equations: these are ours."""

from recdiv.models.triangle.model import Triangle

__all__ = ["Triangle"]
