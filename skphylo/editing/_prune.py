"""Taking tips and edges out of a tree."""

from collections.abc import Iterable
from typing import Any

import numpy as np

from skphylo._compile import kernel
from skphylo.containers import Tree
from skphylo.containers._newick import support_in
from skphylo.exceptions import InputError
from skphylo.io import as_tree


def prune(tree: Any, keep: Iterable[str] | None = None, *, drop: Iterable[str] | None = None) -> Tree:
    """The tree of some of the tips, in their old order.

    Edges that merge add up their lengths and keep their highest support. The tips' common ancestor becomes the root,
    and an unrooted tree stays unrooted.

    Parameters
    ----------
    tree : Tree
    keep, drop : iterable of str
        The tips to keep, or those to leave out.

    Examples
    --------
    >>> prune("((a:1,b:2):1,(c:1,d:1):3);", ["a", "b", "c"]).to_newick()
    '((a:1,b:2):1,c:4);'
    """
    tree = as_tree(tree)
    chosen = drop if keep is None else keep
    if chosen is None or (keep is not None and drop is not None):
        raise InputError("name either the tips to keep or the tips to drop")
    tips = np.full(tree.n_taxa, keep is None)
    tips[tree.index([chosen] if isinstance(chosen, str) else chosen)] = keep is not None
    if not tips.any():
        raise InputError("pruning would leave no tips")
    return _spanned(tree, tips, rooted=tree.rooted)


def unroot(tree: Any) -> Tree:
    """Merge the two edges at the root into one, and take out the nodes that have a single child.

    Examples
    --------
    >>> unroot("((a:1,b:1)90:1,(c:1,d:1):2);").to_newick()
    '(a:1,b:1,(c:1,d:1)90:3);'
    """
    tree = as_tree(tree)
    return _spanned(tree, np.ones(tree.n_taxa, np.bool_), rooted=False)


def collapse(tree: Any, min_support: float | None = None, *, max_length: float | None = None) -> Tree:
    """Turn weak internal edges into polytomies. Each tip keeps its distance from the root.

    Parameters
    ----------
    tree : Tree
    min_support : float, optional
        Edges with less support go. It is on the tree's own scale: skphylo's supports lie between 0 and 1. An edge
        without a support stays.
    max_length : float, optional
        Edges of this length or less go.

    Examples
    --------
    >>> collapse("((a,b)0.4,(c,d)0.9,e);", 0.7).to_newick()
    '(a,b,(c,d)0.9,e);'
    """
    tree = as_tree(tree)
    if min_support is None and max_length is None:
        raise InputError("give min_support, max_length or both")
    weak = np.zeros(tree.n_nodes, np.bool_)
    if min_support is not None:
        known = tree.supports[tree.n_taxa : -1][~np.isnan(tree.supports[tree.n_taxa : -1])]
        if not len(known) and tree.n_nodes > tree.n_taxa + 1 and max_length is None:
            raise InputError("the tree has no supports to collapse by")
        if len(known) and (known.max() <= 1 < min_support or 0 < min_support < 1 < known.max()):
            scale = "shares, from 0 to 1" if known.max() <= 1 else "percentages"
            raise InputError(f"the tree's supports are {scale}, but the threshold {min_support:g} is not")
        weak |= tree.supports < min_support
        if len(halves := np.flatnonzero(tree.parents == tree.n_nodes - 1)) == 2:  # of one and the same edge
            weak[halves] = np.fmax.reduce(tree.supports[halves]) < min_support
    if max_length is not None:
        weak |= tree.lengths <= max_length
    weak[: tree.n_taxa] = weak[-1] = False
    parents, lengths, _ = _bypass(tree.parents, tree.lengths, tree.supports, ~weak)
    return _subset(tree, ~weak, parents, lengths, tree.supports, dict(tree.labels))


def _spanned(tree: Tree, tips: np.ndarray, *, rooted: bool) -> Tree:
    """The tree that joins the tips under a mask, without nodes that have a single child."""
    kept = _forks(tree.parents, tips)
    parents, lengths, strongest = _bypass(tree.parents, tree.lengths, tree.supports, kept)
    root = np.flatnonzero(kept)[-1]
    if not rooted and len(halves := np.flatnonzero(kept & (parents == root))) == 2 and halves[1] >= tree.n_taxa:
        child, new_root = halves
        lengths[child] += lengths[new_root]
        if not tree.supports[strongest[child]] >= np.nan_to_num(tree.supports[strongest[new_root]], nan=-np.inf):
            strongest[child] = strongest[new_root]
        kept[root], parents[child], root = False, new_root, new_root
    supports = tree.supports[strongest]
    supports[: tree.n_taxa] = np.nan
    labels = {node: label for node, label in tree.labels.items() if not describes_edge(tree, node)}
    if len(labels) < len(tree.labels):
        clades = enumerate(strongest[tree.n_taxa : root].tolist(), tree.n_taxa)
        labels = {node: tree.labels[source] for node, source in clades if describes_edge(tree, source)} | labels
    if root < tree.n_nodes - 1:
        lengths[root] = supports[root] = np.nan
    return _subset(tree, kept, parents, lengths, supports, labels)


def describes_edge(tree: Tree, node: int) -> bool:
    """Whether a node's label, such as ``98.8/95``, states supports, and so belongs to the edge above it."""
    return support_in(tree.labels.get(node, "")) == tree.supports[node]


def _subset(
    tree: Tree, kept: np.ndarray, parents: np.ndarray, lengths: np.ndarray, supports: np.ndarray, labels: dict[int, str]
) -> Tree:
    rank = np.cumsum(kept) - 1
    parents = rank[parents[kept]]
    parents[-1] = -1
    names = [tree.names[tip] for tip in np.flatnonzero(kept[: tree.n_taxa]).tolist()]
    return Tree(names, parents, lengths[kept], supports[kept], {rank[n]: x for n, x in labels.items() if kept[n]})


@kernel
def _forks(parents: np.ndarray, tips: np.ndarray) -> np.ndarray:
    """A mask of the chosen tips, and of the nodes at which paths from them meet."""
    paths, kept = np.zeros(len(parents), np.int64), np.zeros(len(parents), np.bool_)
    for node in range(len(parents)):
        kept[node] = tips[node] if node < len(tips) else paths[node] > 1
        if parents[node] >= 0 and (kept[node] or paths[node] > 0):
            paths[parents[node]] += 1
    return kept


@kernel
def _bypass(
    parents: np.ndarray, lengths: np.ndarray, supports: np.ndarray, kept: np.ndarray
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """For each node: its nearest kept ancestor, the length up to there, and the best supported edge on the way."""
    n_nodes = len(parents)
    ancestors, total, strongest = np.empty(n_nodes, np.int64), np.empty(n_nodes), np.empty(n_nodes, np.int64)
    for node in range(n_nodes - 1, -1, -1):
        parent = parents[node]
        ancestors[node], total[node], strongest[node] = parent, lengths[node], node
        if parent >= 0 and not kept[parent]:
            ancestors[node] = ancestors[parent]
            total[node] += total[parent]
            if np.isnan(supports[node]) or supports[strongest[parent]] > supports[node]:
                strongest[node] = strongest[parent]
    return ancestors, total, strongest
