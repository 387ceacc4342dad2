"""The climb to a local optimum of the likelihood."""

import numpy as np

from skphylo.containers import DNA, SitePatterns
from skphylo.likelihood._fit import choose_protein_matrix, improve_model
from skphylo.likelihood._tree_likelihood import TreeLikelihood

S = dict(close=5.0, reach=10.0, sclose=3.0, smargin=0.1, margin=0.1, rounds=4, fits=3, enough=5.0, wide=1)


def fit_model(tree: TreeLikelihood, patterns: SitePatterns) -> None:
    """Fit the lengths and the model in turn, while that gains much."""
    tree.visit(tree.edges())
    if patterns.alphabet is not DNA:
        choose_protein_matrix(tree, patterns)
    for _ in range(S["fits"]):
        if improve_model(tree) < S["enough"] * 4:
            break
        tree.visit(tree.edges())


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
