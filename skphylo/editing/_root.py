"""Rooting. A support belongs to an edge, so it stays with its split when the edge turns round."""

from collections.abc import Iterable
from itertools import pairwise
from typing import Any

import numpy as np

from skphylo._compile import kernel
from skphylo.containers import Tree
from skphylo.editing._prune import describes_edge, unroot
from skphylo.exceptions import InputError, listing


def root_at_midpoint(tree: Any) -> Tree:
    """Root a tree halfway along the longest path between two tips.

    Examples
    --------
    >>> root_at_midpoint("(a:1,b:1,c:5);").to_newick()
    '((a:1,b:1):2,c:3);'
    """
    tree = _with_lengths(unroot(tree))
    if tree.n_taxa < 2:
        return tree
    lengths = tree.lengths.clip(0)
    below, beyond = (farthest[:-1] for farthest in _farthest_tips(tree.parents, lengths))
    heights = ((beyond - below) / 2).clip(0, lengths[:-1])
    node = int(np.maximum(below + heights, beyond - heights).argmin())
    return _root_above(tree, node, heights[node])


def root_at_minimum_variance(tree: Any) -> Tree:
    """Root a tree at the point whose distances to the tips vary least.

    One long branch misleads it less than it does the midpoint. It takes linear time.

    Examples
    --------
    >>> root_at_minimum_variance("(a:1,b:1,(c:2,d:2):3);").to_newick()
    '((a:1,b:1):2,(c:2,d:2):1);'
    """
    tree = _with_lengths(unroot(tree))
    if tree.n_taxa < 2:
        return tree
    n, lengths = tree.n_taxa, tree.lengths.clip(0)
    inside, inside_sum, total, squares = _distance_moments(tree.parents, lengths, n)[:, :-1]
    # A height h above a node, its own tips are h further away and the others h nearer: the variance is a parabola.
    drift, pull = (2 * inside - n) / n, (2 * inside_sum - total) / n
    slope, curvature = pull - drift * total / n, 1 - drift**2
    heights = (-slope / curvature).clip(0, lengths[:-1])
    node = int((squares / n - (total / n) ** 2 + 2 * slope * heights + curvature * heights**2).argmin())
    return _root_above(tree, node, heights[node])


def root_at_outgroup(tree: Any, outgroup: str | Iterable[str]) -> Tree:
    """Root a tree in the middle of the edge between an outgroup and the other tips.

    Parameters
    ----------
    tree : Tree
    outgroup : str or iterable of str
        One tip or several.

    Raises
    ------
    InputError
        If the tree mixes the outgroup with other tips. The message names them.

    Examples
    --------
    >>> root_at_outgroup("(a,b,(c,d)90);", "d").to_newick()
    '(((a,b)90,c),d);'
    """
    tree = unroot(tree)
    chosen = np.zeros(tree.n_taxa, np.bool_)
    chosen[tree.index([outgroup] if isinstance(outgroup, str) else outgroup)] = True
    if chosen.all() or not chosen.any():
        raise InputError("the outgroup must hold some of the tips, but not all")
    node, misplaced = _nearest_edge(tree, chosen)
    if not misplaced.any():
        return _root_above(tree, node, tree.lengths[node] / 2)

    sizes, inside, n_chosen = tree.clade_sums(1), tree.clade_sums(chosen), chosen.sum()
    # The outgroup may still be some of the children of a polytomy, which a new edge of length 0 then gathers.
    for members, n_members in ((inside, n_chosen), (sizes - inside, tree.n_taxa - n_chosen)):
        ancestor = np.argmax(members == n_members)
        children = np.flatnonzero((tree.parents == ancestor) & (members == sizes))
        if sizes[children].sum() == n_members:
            parents = np.append(tree.parents, ancestor)
            parents[children] = tree.n_nodes
            lengths = np.append(tree.lengths, 0 if tree.has_lengths else np.nan)
            resolved = Tree(tree.names, parents, lengths, np.append(tree.supports, np.nan), tree.labels)
            return root_at_outgroup(resolved, [tree.names[tip] for tip in np.flatnonzero(chosen)])

    raise InputError(
        "no edge parts the outgroup from the other tips; the nearest has these on the wrong side: "
        + listing(tree.names[tip] for tip in np.flatnonzero(misplaced))
    )


def root_like(tree: Tree, guide: Tree) -> Tree:
    """Root a tree on the edge that comes nearest to the root of another tree of the same tips."""
    tree = unroot(tree)
    if tree.n_taxa < 3:
        return tree
    chosen = _tips_below(guide, guide.preorder[1])[guide.index(tree.names)]
    node, _ = _nearest_edge(tree, chosen)
    return _root_above(tree, node, tree.lengths[node] / 2)


def _nearest_edge(tree: Tree, chosen: np.ndarray) -> tuple[int, np.ndarray]:
    """The edge that best parts the chosen tips from the others, and a mask of the tips on its wrong side."""
    n_wrong = chosen.sum() + tree.clade_sums(np.where(chosen, -1, 1))[:-1]  # if the chosen tips belong below it
    node = int(np.minimum(n_wrong, tree.n_taxa - n_wrong).argmin())
    wrong = _tips_below(tree, node) != chosen
    return node, wrong if 2 * wrong.sum() <= tree.n_taxa else ~wrong


def _tips_below(tree: Tree, node: int) -> np.ndarray:
    walk = tree.preorder[np.argmax(tree.preorder == node) :]
    return np.isin(np.arange(tree.n_taxa), walk[walk < tree.n_taxa][: int(tree.clade_sums(1)[node])])


def _with_lengths(tree: Tree) -> Tree:
    if not tree.has_lengths:
        raise InputError("the tree has edges without a length: root it on an outgroup instead")
    return tree


def _root_above(tree: Tree, node: int, height: float) -> Tree:
    """Put a root on the edge above a node, and turn round the edges from there to the old root."""
    if tree.n_taxa == 2:  # the one edge is held as two, and every way of rooting chooses its middle
        return Tree(tree.names, tree.parents, [tree.lengths[:2].mean()] * 2 + [np.nan])
    path = [node]
    while tree.parents[path[-1]] >= 0:
        path.append(int(tree.parents[path[-1]]))
    parents = np.append(tree.parents, -1)
    lengths, supports = np.append(tree.lengths, np.nan), np.append(tree.supports, np.nan)
    parents[path[1:]], lengths[path[1:]], supports[path[1:]] = path[:-1], lengths[path[:-1]], supports[path[:-1]]
    parents[path[:2]], lengths[path[:2]] = tree.n_nodes, (height, tree.lengths[node] - height)
    turned = dict(pairwise(path))
    edges = {old: label for old, label in tree.labels.items() if describes_edge(tree, old)}
    labels = {old: label for old, label in edges.items() if old == node or (old not in turned and old != path[-1])}
    labels |= {turned[old]: label for old, label in edges.items() if old in turned}
    labels |= {old: label for old, label in tree.labels.items() if old not in edges}
    return Tree(tree.names, parents, lengths, supports, labels)


@kernel
def _farthest_tips(parents: np.ndarray, lengths: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The distance from each node to the farthest tip below it, and to the farthest of the other tips."""
    n_nodes = len(parents)
    below, second, beyond = np.zeros(n_nodes), np.zeros(n_nodes), np.zeros(n_nodes)
    for node in range(n_nodes - 1):
        parent, reach = parents[node], below[node] + lengths[node]
        second[parent] = max(second[parent], min(below[parent], reach))
        below[parent] = max(below[parent], reach)
    for node in range(n_nodes - 2, -1, -1):
        parent = parents[node]
        sibling = second[parent] if below[node] + lengths[node] == below[parent] else below[parent]
        beyond[node] = lengths[node] + max(sibling, beyond[parent])
    return below, beyond


@kernel
def _distance_moments(parents: np.ndarray, lengths: np.ndarray, n_tips: int) -> np.ndarray:
    """For each node: its number of tips, the sum of distances to them, and the sum and squares to all tips."""
    moments = np.zeros((4, len(parents)))
    inside, inside_sum, total, squares = moments[0], moments[1], moments[2], moments[3]
    for node in range(len(parents) - 1):
        parent, x = parents[node], lengths[node]
        inside[node] += node < n_tips
        inside[parent] += inside[node]
        inside_sum[parent] += inside_sum[node] + inside[node] * x
        squares[parent] += squares[node] + 2 * x * inside_sum[node] + inside[node] * x * x
    total[-1] = inside_sum[-1]
    for node in range(len(parents) - 2, -1, -1):
        parent, x = parents[node], lengths[node]
        total[node] = total[parent] + (n_tips - 2 * inside[node]) * x
        squares[node] = squares[parent] + 2 * x * (total[parent] - 2 * (inside_sum[node] + inside[node] * x))
        squares[node] += n_tips * x * x
    return moments
