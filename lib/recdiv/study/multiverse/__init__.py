"""Every combination of the choices that a paper leaves open."""

from recdiv.study.multiverse.pcf import pcf_multiverse
from recdiv.study.multiverse.summary import Multiverse, combinations

__all__ = ["Multiverse", "combinations", "pcf_multiverse"]
