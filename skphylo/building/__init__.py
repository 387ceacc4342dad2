"""Trees from distances: neighbor joining, BIONJ and balanced minimum evolution."""

from skphylo.building._copies import restore_copies
from skphylo.building._covariance import tree_from_covariance
from skphylo.building._least_squares import least_squares_lengths
from skphylo.building._neighbor_joining import METHODS, check_method, join_neighbors, neighbor_joining

__all__ = [
    "METHODS",
    "check_method",
    "join_neighbors",
    "least_squares_lengths",
    "neighbor_joining",
    "restore_copies",
    "tree_from_covariance",
]
