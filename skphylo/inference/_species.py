"""A species tree from gene trees, by average internode distances (Liu & Yu 2011; Vachaspati & Warnow 2015)."""

from typing import Any

import numpy as np

from skphylo._resources import require_memory
from skphylo.building import neighbor_joining
from skphylo.containers import DistanceMatrix, Tree
from skphylo.editing import unroot
from skphylo.exceptions import InputError, listing
from skphylo.inference._gene_by_gene import interchange
from skphylo.io import as_trees

_SHORT = 0.1  # of a gene's mean internal edge: one of this length has 1 - 1/e of a full vote


def species_tree(gene_trees: Any) -> Tree:
    """The tree of minimum evolution for the number of edges between every two taxa in the gene trees.

    Counting edges suits genes that disagree through incomplete lineage sorting. An edge counts less if it is very
    short or has little support. A gene may lack taxa: the search starts from the mean counts, and then judges the
    tree gene by gene, each on its own taxa.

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
    trees = [_with_votes(unroot(tree)) for tree in as_trees(gene_trees)]
    names = sorted({name for tree in trees for name in tree.names})
    n_taxa, rows = len(names), {name: row for row, name in enumerate(names)}
    require_memory(100 * n_taxa**2, f"a species tree of {n_taxa:,} taxa", "check that all genes use the same names")
    sums, counts = np.zeros((n_taxa, n_taxa)), np.zeros((n_taxa, n_taxa))
    genes = [(np.array([rows[name] for name in tree.names]), tree) for tree in trees]
    for tips, tree in genes:
        block = np.ix_(tips, tips)
        weight = 1 if tree.n_taxa > 3 else 1e-6  # a tree without a split only places taxa that no other has
        sums[block] += weight * tree.distances().values
        counts[block] += weight
    known = counts > 0
    means = sums / np.where(known, counts, 1)
    tree = _minimum_evolution(names, means if known.all() else np.where(known, means, _shortest_paths(names, means)))
    for _ in range(0 if known.all() else 3):  # a path through other taxa is too long, so take the tree's own
        paths = _with_votes(tree).distances().values
        tree = _minimum_evolution(names, np.where(known, means, paths * means.sum() / paths[known].sum()))
    if n_taxa < 4:
        return tree
    return interchange(tree, lambda: ((tips, gene.distances().values) for tips, gene in genes))


def _with_votes(tree: Tree) -> Tree:
    """The tree whose edges are as long as they count: 1, less for doubt about an internal one."""
    votes, internal = np.ones(tree.n_nodes), slice(tree.n_taxa, -1)
    supports, lengths = tree.supports[internal], tree.lengths[internal].clip(0)
    votes[internal] = np.nan_to_num(supports / (100 if (supports > 1).any() else 1), nan=1).clip(0, 1)
    if len(lengths) and tree.has_lengths:
        votes[internal] *= -np.expm1(-lengths / (_SHORT * lengths.mean() or 1))
    return Tree(tree.names, tree.parents, votes)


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
