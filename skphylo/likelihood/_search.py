"""The climb to a local optimum of the likelihood."""

import numpy as np

from skphylo.likelihood._tree_likelihood import TreeLikelihood

CLOSE = 4.0  # a pairing that is less than this behind, in log-likelihood, gets all its five lengths fitted
_CLOSE_GRAFT = 7.0  # likewise for a regraft
_REACH = 16.0  # a subtree is carried no further once it has lost this much
_ROUNDS = 4  # of regrafts


def climb(tree: TreeLikelihood, certain: np.ndarray, margin: float) -> None:
    """Interchange and regraft until no move gains `margin`. `certain` edges stand, unless something moves nearby."""
    doubtful, unsettled = np.ones(len(tree.across), bool), np.ones(len(tree.across) // 3, bool)
    doubtful[certain] = doubtful[tree.across[certain]] = False
    tree.fits[~doubtful, 1:, 0] = -np.inf
    _interchange(tree, unsettled, doubtful, margin)
    for _ in range(_ROUNDS):
        edges = tree.edges()
        subtrees = np.column_stack([edges, tree.across[edges]]).ravel()
        subtrees = subtrees[unsettled[tree.across[subtrees] // 3]]
        moved = tree.regraft(subtrees, _REACH, _CLOSE_GRAFT - margin, margin)
        if not moved.any():
            break
        unsettled = tree.around(tree.around(_interchange(tree, tree.around(moved), True, margin) | moved))


def _interchange(tree: TreeLikelihood, nodes: np.ndarray, compare: np.ndarray | bool, margin: float) -> np.ndarray:
    """Interchange at the edges of the given nodes, and then around each move. Tell which nodes took part."""
    ever = np.zeros_like(nodes)
    for _ in range(30):
        moved = tree.visit(tree.edges_at(nodes), compare, CLOSE - margin, margin)
        if not moved.any():
            break
        ever, nodes, compare = ever | moved, tree.around(moved), True
    return ever
