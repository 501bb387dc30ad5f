"""Experiments: splits, protocols, statistics, claims and the result cache."""
