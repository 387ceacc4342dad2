"""A binary unrooted tree that searches can rearrange in place.

Node v has the slots 3v, 3v + 1 and 3v + 2, of which a tip uses the first. ``across[slot]`` is the slot at the other end
of the edge, or -1. A slot also stands for the subtree on its own side of that edge.
"""

import numpy as np

from skphylo._compile import kernel, subroutine
from skphylo.containers._tree import Tree


@subroutine
def turn(slot: int) -> int:
    """The next slot of the same node."""
    return slot - 2 if slot % 3 == 2 else slot + 1


@subroutine
def children(across: np.ndarray, slot: int) -> tuple[int, int]:
    """The two subtrees that make up the subtree at an internal node's slot."""
    return across[turn(slot)], across[turn(turn(slot))]


@subroutine
def is_tip(across: np.ndarray, slot: int) -> bool:
    """Whether the slot is a tip's. A tree of n tips has 6(n - 1) slots."""
    return 2 * slot < len(across) + 6


@subroutine
def link(across: np.ndarray, first: int, second: int) -> None:
    """Join two slots by an edge."""
    across[first], across[second] = second, first


@kernel
def to_slots(parents: np.ndarray) -> np.ndarray:
    """The slots of a binary tree with three children at its root. The edge above node v is at slot 3v."""
    across = np.empty(3 * len(parents), np.int64)
    across[:] = -1
    for node in range(len(parents) - 1):
        slot = 3 * parents[node] + 1
        while across[slot] >= 0:
            slot = turn(slot)
        link(across, 3 * node, slot)
    return across


@kernel
def edges_from_first_tip(across: np.ndarray) -> np.ndarray:
    """The far slot of every edge, in the order of a depth-first walk from tip 0."""
    order = np.empty(len(across) // 3 - 1, np.int64)
    top = len(order) - 1  # the unwritten end of the order is the stack
    order[top] = across[0]
    for done in range(len(order)):
        slot = order[done] = order[top]
        top += 1
        if not is_tip(across, slot):
            top -= 2
            order[top], order[top + 1] = children(across, slot)
    return order


def to_parents(across: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Each node's parent when the tree hangs from the neighbor of tip 0, and the slot at which its edge starts."""
    edges = edges_from_first_tip(across)
    slots = np.zeros(len(across) // 3, np.int64)
    slots[edges // 3] = edges
    parents = across[slots] // 3
    parents[edges[0] // 3] = -1
    return parents, slots


def binary_tree(tree: Tree, names: list[str]) -> tuple[np.ndarray, np.ndarray]:
    """The parents and lengths that `to_slots` takes, for three or more of a tree's tips, in the given order.

    Polytomies are resolved by edges of length 0. The numbering depends on nothing but the tree's shape and that order.
    """
    n_tips, above, stems = len(names), tree.parents.tolist(), tree.lengths.tolist()
    parents, lengths = np.full(2 * n_tips - 1, -1), np.zeros(2 * n_tips - 1)
    clades: list[list[tuple[int, int]]] = [[] for _ in range(tree.n_nodes + 1)]  # at each node: (first tip, clade)
    for tip, node in enumerate(tree.index(names).tolist()):
        clades[node].append((tip, tip))
    for node in range(tree.n_nodes):
        if clades[node]:
            (first, clade), *others = sorted(clades[node])
            for other_first, other in others:
                joined = n_tips - 1 + other_first  # every tip but 0 is once the first of the later of two clades
                parents[clade], parents[other], clade = joined, joined, joined
            lengths[clade] += stems[node]
            clades[above[node]].append((first, clade))
    # The root's two edges are one, and one of its children that is no tip takes its place, as the last node.
    other, root = np.flatnonzero(parents == clade)
    parents[other], parents[root], lengths[other] = root, -1, lengths[other] + lengths[root]
    order = np.append(np.flatnonzero(parents >= 0), root)
    rank = np.full(len(parents) + 1, -1)
    rank[order] = np.arange(len(order))
    return rank[parents[order]], lengths[order]
