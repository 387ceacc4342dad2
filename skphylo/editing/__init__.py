"""New trees from old: rooting, pruning, collapsing, ordering and consensus."""

from skphylo.editing._consensus import add_supports, consensus
from skphylo.editing._ladderize import ladderize
from skphylo.editing._prune import collapse, prune, unroot
from skphylo.editing._root import root_at_midpoint, root_at_minimum_variance, root_at_outgroup

__all__ = [
    "add_supports",
    "collapse",
    "consensus",
    "ladderize",
    "prune",
    "root_at_midpoint",
    "root_at_minimum_variance",
    "root_at_outgroup",
    "unroot",
]
