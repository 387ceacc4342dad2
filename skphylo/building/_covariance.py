"""A rooted tree from the lengths that taxa share."""

from collections.abc import Iterable

import numpy as np
from numpy.typing import ArrayLike

from skphylo.containers import Tree
from skphylo.exceptions import InputError


def tree_from_covariance(names: Iterable[str], covariance: ArrayLike) -> Tree:
    """The rooted binary tree in which two taxa share a path from the root that is as long as their covariance.

    The two clades with the largest mean covariance are joined, again and again, so the covariance of a tree gives back
    that tree and its root. What all taxa share is dropped, and negative branch lengths become 0. Time is quadratic.

    Parameters
    ----------
    names : iterable of str
    covariance : array-like of shape (n_taxa, n_taxa)

    Examples
    --------
    >>> tree_from_covariance("abc", [[3, 2, 0], [2, 4, 0], [0, 0, 1]]) == Tree.from_newick("((a:1,b:2):2,c:1);")
    True
    """
    from scipy.cluster.hierarchy import linkage  # slow to import

    names, covariance = list(names), np.asarray(covariance, float)
    n_taxa = len(names)
    if n_taxa < 2 or covariance.shape != (n_taxa, n_taxa):
        raise InputError(f"expected two or more names and a row for each, but got {n_taxa} and {covariance.shape}")
    if not (np.isfinite(covariance).all() and np.allclose(covariance, covariance.T)):
        raise InputError("a covariance must be finite and symmetric")
    order = np.array(sorted(range(n_taxa), key=names.__getitem__))  # so that ties ignore the order of the rows
    shared = covariance[np.ix_(order, order)][np.triu_indices(n_taxa, 1)]
    joins = linkage(shared.max() - shared, "average")
    nodes = np.concatenate([order, np.arange(n_taxa, 2 * n_taxa - 1)])
    parents = np.full(len(nodes), -1)
    parents[nodes[joins[:, :2].astype(int)]] = nodes[n_taxa:, None]
    depths = np.concatenate([covariance.diagonal(), shared.max() - joins[:, 2]])
    return Tree(names, parents, np.append((depths - depths[parents])[:-1].clip(min=0), np.nan))
