"""The usual edits of a tree, in the order in which they make sense."""

from collections.abc import Sequence

from skphylo.containers import Tree
from skphylo.editing import _ladderize
from skphylo.editing._prune import collapse
from skphylo.editing._root import root_at_midpoint, root_at_minimum_variance, root_at_outgroup

ROOTINGS = {"midpoint": root_at_midpoint, "min-variance": root_at_minimum_variance}


def finish(tree: Tree, root: str | None, outgroup: Sequence[str], min_support: float | None, ladderize: bool) -> Tree:
    """Root, collapse and ladderize a tree, as far as asked."""
    if root:  # before collapsing changes the paths between tips
        tree = ROOTINGS[root](tree)
    if min_support is not None:
        tree = collapse(tree, min_support)
    if outgroup:  # after collapsing has removed the weak edges that contradict it
        tree = root_at_outgroup(tree, outgroup)
    return _ladderize.ladderize(tree) if ladderize else tree
