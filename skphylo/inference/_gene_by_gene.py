"""Minimum evolution summed over genes, each on the part of the tree that its taxa span (Morel et al. 2023).

A mean distance mixes genes that lack different taxa, and so count different edges. This sum has no such bias.
"""

from collections.abc import Callable, Iterable
from itertools import count

import numpy as np

from skphylo._compile import vector_kernel
from skphylo.containers import Tree

_BOLD_ROUNDS = 30


def interchange(tree: Tree, genes: Callable[[], Iterable[tuple[np.ndarray, np.ndarray]]]) -> Tree:
    """Swap neighbors in an unrooted binary tree for as long as that shortens it.

    `genes` gives, each time that it is called, every gene's tips in the tree and the distances between them.
    """
    for done in count():
        halves = _halves(tree)
        gains = np.zeros((tree.n_nodes, 2))
        for tips, distances in genes():
            _add_gains(halves, tree.n_taxa, tips, distances, gains)
        best, parents, busy = gains.max(axis=1), tree.parents.copy(), set[int]()
        nodes = np.argsort(-best, kind="stable")[: np.count_nonzero(best > 1e-9)].tolist()
        if not nodes:
            break
        # Swaps at separate edges seldom disturb each other. One swap at a time is sure to end.
        for node in nodes if done < _BOLD_ROUNDS else nodes[:1]:
            if not busy & (edge := {node, tree.parents[node]}):
                child, sibling = halves[node, gains[node].argmax()], halves[tree.n_nodes + node, 0]
                parents[child], parents[sibling] = tree.parents[node], node
                busy |= edge
        tree = Tree(tree.names, parents)
    return tree


def _halves(tree: Tree) -> np.ndarray:
    """The two parts of each subtree. Subtree v lies below node v, and subtree n_nodes + v is the rest of the tree."""
    neighbors: list[list[int]] = [[] for _ in range(tree.n_nodes)]
    for node, parent in enumerate(tree.parents[:-1].tolist()):
        neighbors[parent].append(node)
    halves = np.zeros((2 * tree.n_nodes, 2), np.int64)
    for node, children in enumerate(neighbors[tree.n_taxa :], tree.n_taxa):
        halves[node] = children[:2]
        for child in children:
            halves[tree.n_nodes + child] = [part for part in [*children, tree.n_nodes + node][:3] if part != child]
    return halves


@vector_kernel
def _add_gains(halves: np.ndarray, n_tips: int, tips: np.ndarray, distances: np.ndarray, gains: np.ndarray) -> None:
    """Add how much shorter one gene's tree gets if either child of a node changes places with the node's sibling."""
    n_nodes, n = len(gains), len(tips)
    # For each subtree: its tips' weights, which halve at each fork, and its weighted distance to every tip.
    weights, reach, present = np.zeros((2 * n_nodes, n)), np.zeros((2 * n_nodes, n)), np.zeros(2 * n_nodes, np.bool_)
    for row in range(n):
        weights[tips[row], row], present[tips[row]] = 1.0, True
        for column in range(n):
            reach[tips[row], column] = distances[row, column]
    for step in range(2 * (n_nodes - 1 - n_tips)):
        part = n_tips + step if n_tips + step < n_nodes - 1 else 3 * n_nodes - 3 - n_tips - step
        a, b = halves[part, 0], halves[part, 1]
        share, present[part] = 0.5 if present[a] and present[b] else 1.0, present[a] or present[b]
        for column in range(n):
            weights[part, column] = share * (weights[a, column] + weights[b, column])
            reach[part, column] = share * (reach[a, column] + reach[b, column])
    for node in range(n_tips, n_nodes - 1):
        a, b, c, d = halves[node, 0], halves[node, 1], halves[n_nodes + node, 0], halves[n_nodes + node, 1]
        if present[a] and present[b] and present[c] and present[d]:
            ab_cd = bc_ad = ac_bd = 0.0
            for column in range(n):
                ab_cd += weights[a, column] * reach[b, column] + weights[c, column] * reach[d, column]
                bc_ad += weights[b, column] * reach[c, column] + weights[a, column] * reach[d, column]
                ac_bd += weights[a, column] * reach[c, column] + weights[b, column] * reach[d, column]
            gains[node, 0] += (ab_cd - bc_ad) / 4
            gains[node, 1] += (ab_cd - ac_bd) / 4
