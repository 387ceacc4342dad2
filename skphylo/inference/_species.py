"""A species tree from gene trees, by average internode distances (Liu & Yu 2011; Vachaspati & Warnow 2015)."""

from typing import Any

import numpy as np

from skphylo._resources import require_memory
from skphylo.building import neighbor_joining
from skphylo.containers import DistanceMatrix, Tree
from skphylo.editing import collapse, unroot
from skphylo.exceptions import InputError, listing
from skphylo.io import as_trees

_SHORTEST_EDGE = 2e-6  # programs resolve a polytomy with edges of 0, or of their lower bound, which is often 1e-6


def species_tree(gene_trees: Any) -> Tree:
    """The tree of minimum evolution for the mean number of edges between every two taxa in the gene trees.

    Unlike a consensus or a concatenation, it converges to the true tree under incomplete lineage sorting. A gene may
    lack taxa. Two taxa that no gene holds together get their distance through the others.

    Parameters
    ----------
    gene_trees : iterable of Tree
        With one tip for each species, under the same name in every gene.

    Returns
    -------
    Tree
        Unrooted and without branch lengths, because counts of edges measure neither time nor change.

    Examples
    --------
    >>> from skphylo import robinson_foulds
    >>> tree = species_tree(["((a,b),c,(d,e));", "((a,b),c,d);", "(b,c,(d,e));", "((a,c),b,(d,e));"])
    >>> robinson_foulds(tree, "((a,b),c,(d,e));")
    0
    """
    trees = as_trees(gene_trees)
    names = sorted({name for tree in trees for name in tree.names})
    n_taxa, rows = len(names), {name: row for row, name in enumerate(names)}
    require_memory(64 * n_taxa**2, f"a species tree of {n_taxa:,} taxa", "check that all genes use the same names")
    sums, counts = np.zeros((n_taxa, n_taxa)), np.zeros((n_taxa, n_taxa))
    for tree in trees:
        block = np.ix_(*[[rows[name] for name in tree.names]] * 2)
        weight = 1 if tree.n_taxa > 3 else 1e-6  # a tree without a split only places taxa that no other has
        sums[block] += weight * _internode_distances(collapse(unroot(tree), max_length=_SHORTEST_EDGE))
        counts[block] += weight
    known = counts > 0
    means = sums / np.where(known, counts, 1)
    tree = _minimum_evolution(names, means if known.all() else np.where(known, means, _shortest_paths(names, means)))
    for _ in range(0 if known.all() else 3):  # a path through other taxa is too long, so take the tree's own
        paths = _internode_distances(tree)
        tree = _minimum_evolution(names, np.where(known, means, paths * means.sum() / paths[known].sum()))
    return tree


def _internode_distances(tree: Tree) -> np.ndarray:
    return Tree(tree.names, tree.parents, np.ones(tree.n_nodes)).distances().values


def _minimum_evolution(names: list[str], values: np.ndarray) -> Tree:
    return Tree(names, neighbor_joining(DistanceMatrix(names, values), "bme").parents)


def _shortest_paths(names: list[str], distances: np.ndarray) -> np.ndarray:
    from scipy.sparse.csgraph import shortest_path

    paths = shortest_path(distances, directed=False)
    reached = np.isfinite(paths[np.isfinite(paths).sum(axis=1).argmax()])
    if not reached.all():
        apart = listing(name for name, is_reached in zip(names, reached, strict=True) if not is_reached)
        raise InputError(f"no gene links {apart} to the other taxa: all genes must use the same names")
    return paths
