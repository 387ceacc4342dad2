"""Splits, and distances between trees."""

from skphylo.metrics._additivity import four_point_violation, triangle_violations
from skphylo.metrics._embedding import bourgain_embedding, distortion
from skphylo.metrics._robinson_foulds import pairwise_robinson_foulds, robinson_foulds
from skphylo.metrics._splits import SplitHasher, Splits
from skphylo.metrics._weighted import pairwise_weighted_robinson_foulds, weighted_robinson_foulds

__all__ = [
    "SplitHasher",
    "Splits",
    "bourgain_embedding",
    "distortion",
    "four_point_violation",
    "pairwise_robinson_foulds",
    "pairwise_weighted_robinson_foulds",
    "robinson_foulds",
    "triangle_violations",
    "weighted_robinson_foulds",
]
