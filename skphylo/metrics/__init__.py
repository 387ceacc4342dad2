"""Splits, and distances between trees."""

from skphylo.metrics._robinson_foulds import pairwise_robinson_foulds, robinson_foulds, weighted_robinson_foulds
from skphylo.metrics._splits import SplitHasher, Splits

__all__ = ["SplitHasher", "Splits", "pairwise_robinson_foulds", "robinson_foulds", "weighted_robinson_foulds"]
