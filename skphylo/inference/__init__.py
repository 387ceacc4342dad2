"""From alignments to trees."""

from skphylo.inference._infer import DISTANCES, Reconstruction, infer_tree, pairwise_distances, reconstruct
from skphylo.inference._neural import network_distances, neural_distances

__all__ = [
    "DISTANCES",
    "Reconstruction",
    "infer_tree",
    "network_distances",
    "neural_distances",
    "pairwise_distances",
    "reconstruct",
]
