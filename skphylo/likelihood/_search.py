"""The climb to a local optimum of the likelihood."""

import numpy as np

from skphylo.containers import SitePatterns
from skphylo.likelihood._fit import choose_model, improve_model
from skphylo.likelihood._tree_likelihood import TreeLikelihood

S = dict(close=5.0, reach=15.0, sclose=5.0, smargin=0.1, margin=0.1, rounds=4, fits=2, enough=10.0, rel=0.02, wide=1)


def fit_model(tree: TreeLikelihood, patterns: SitePatterns) -> None:
    """Fit the model and the lengths in turn, while that gains much.

    The model goes first: under too much rate variation, long edges would run away, and take many rounds to return.
    """
    choose_model(tree, patterns)
    enough = S["enough"] + S["rel"] * tree.weights.sum()
    improve_model(tree)
    for _ in range(S["fits"]):
        tree.visit(tree.edges())
        if improve_model(tree) < enough:
            break


def climb(tree: TreeLikelihood, certain: np.ndarray, margin: float) -> None:
    """Interchange and regraft until no move gains `margin`. `certain` edges stand, unless something moves nearby."""
    doubtful, unsettled = np.ones(len(tree.across), bool), np.ones(len(tree.across) // 3, bool)
    doubtful[certain] = doubtful[tree.across[certain]] = False
    tree.fits[~doubtful, 1:, 0] = -np.inf
    _interchange(tree, unsettled, doubtful, margin)
    for _ in range(S["rounds"]):
        edges = tree.edges()
        subtrees = np.column_stack([edges, tree.across[edges]]).ravel()
        subtrees = subtrees[unsettled[tree.across[subtrees] // 3]]
        moved = tree.regraft(subtrees, S["reach"], S["sclose"] - margin, margin)
        if not moved.any():
            break
        unsettled = tree.around(tree.around(_interchange(tree, tree.around(moved), True, margin) | moved))


def _interchange(tree: TreeLikelihood, nodes: np.ndarray, compare: np.ndarray | bool, margin: float) -> np.ndarray:
    """Interchange at the edges of the given nodes, and then around each move. Tell which nodes took part."""
    ever = np.zeros_like(nodes)
    for _ in range(30):
        moved = tree.visit(tree.edges_at(nodes), compare, S["close"] - margin, margin)
        if not moved.any():
            break
        ever, nodes, compare = ever | moved, tree.around(moved), True
    return ever
