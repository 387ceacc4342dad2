"""Branch lengths for a given topology."""

from typing import Any

import numpy as np

from skphylo._resources import require_memory
from skphylo.containers import Tree
from skphylo.io import as_distance_matrix, as_tree
from skphylo.metrics import SplitHasher


def least_squares_lengths(tree: Any, matrix: Any, *, allow_negative: bool = False) -> Tree:
    """The tree with the branch lengths whose paths have the least squared error against the distances.

    Edges that make the same split, such as the two at a root, share its length equally. Time is cubic in the taxa.

    Parameters
    ----------
    tree : Tree, Newick string, or a tree of another library
        Its own lengths are ignored. It may have polytomies.
    matrix : DistanceMatrix, or a matrix of another library
        With every tip of the tree.
    allow_negative : bool, default=False
        By default the fit is the best one without negative lengths.

    Examples
    --------
    >>> paths = Tree.from_newick("((a:1,b:2):3,c:4,d:5);").distances()
    >>> least_squares_lengths("((a,b),c,d);", paths).lengths[:-1].round(9).tolist()
    [1.0, 2.0, 4.0, 5.0, 3.0]
    """
    from scipy.linalg import cho_solve, cholesky, solve_triangular  # slow to import
    from scipy.optimize import nnls

    tree = as_tree(tree)
    values, n_taxa = as_distance_matrix(matrix).reorder(tree.names).values, tree.n_taxa
    require_memory(48 * tree.n_nodes**2, f"least squares on {n_taxa:,} taxa", "use the lengths of neighbor joining")
    below = np.eye(tree.n_nodes, n_taxa)
    for node, parent in enumerate(tree.parents[:-1].tolist()):
        below[parent] += below[node]
    hashes, nodes, splits, copies = np.unique(SplitHasher(tree.names)(tree).hashes, True, True, True)
    sides, fitted = below[nodes[1:]], np.zeros(len(hashes))  # the first split, 0, has every tip on one side
    if len(sides):
        both, sizes = sides @ sides.T, sides.sum(axis=1)
        only = sizes[:, None] - both
        factor = cholesky(both * (n_taxa - sizes - only) + only * only.T)  # of the counts of paths through two edges
        totals = (sides @ values * (1 - sides)).sum(axis=1)
        fitted[1:] = cho_solve((factor, False), totals)
        if not allow_negative and fitted.min() < 0:
            fitted[1:] = nnls(factor, solve_triangular(factor, totals, "T"))[0]
    return Tree(tree.names, tree.parents, np.append((fitted / copies)[splits][:-1], np.nan), tree.supports, tree.labels)
