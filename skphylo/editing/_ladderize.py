"""Ordering the children of each node by size."""

from typing import Any

import numpy as np

from skphylo.containers import Tree
from skphylo.io import as_tree


def ladderize(tree: Any, *, descending: bool = False) -> Tree:
    """Put the smaller clade of each node first, or the larger if `descending`. Equal clades keep their order.

    Examples
    --------
    >>> ladderize("(((a,b),c),d);").to_newick()
    '(d,(c,(a,b)));'
    """
    tree = as_tree(tree)
    return sort_clades(tree, tree.clade_sums(-1 if descending else 1))


def sort_clades(tree: Tree, keys: np.ndarray) -> Tree:
    """Order the children of each node by their keys. The tips are renumbered in the order that results."""
    sizes, nodes = tree.clade_sums(1).astype(np.int64), tree.preorder[1:]
    nodes = nodes[np.lexsort((keys[nodes], -tree.parents[nodes]))]
    starts, free = [0] * tree.n_nodes, [0] * tree.n_nodes  # each clade takes the next free places among its parent's
    for node, parent, size in zip(nodes.tolist(), tree.parents[nodes].tolist(), sizes[nodes].tolist(), strict=True):
        starts[node] = free[node] = free[parent]
        free[parent] += size
    order = np.concatenate([np.argsort(starts[: tree.n_taxa]), np.arange(tree.n_taxa, tree.n_nodes)])
    names = [tree.names[tip] for tip in order[: tree.n_taxa]]
    return Tree(names, tree.parents[order], tree.lengths[order], tree.supports[order], tree.labels)
