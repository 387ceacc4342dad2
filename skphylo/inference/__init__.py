"""From alignments to trees."""

from skphylo.inference._bootstrap import bootstrap, bootstrap_trees
from skphylo.inference._folder import GeneReport, infer_folder
from skphylo.inference._infer import DISTANCES, Reconstruction, infer_tree, pairwise_distances, reconstruct, refine_tree
from skphylo.inference._neural import network_distances, neural_distances
from skphylo.inference._species import species_tree

__all__ = [
    "DISTANCES",
    "GeneReport",
    "Reconstruction",
    "bootstrap",
    "bootstrap_trees",
    "infer_folder",
    "infer_tree",
    "network_distances",
    "neural_distances",
    "pairwise_distances",
    "reconstruct",
    "refine_tree",
    "species_tree",
]
