"""A true tree in the form that losses compare predictions with."""

import numpy as np

from skphylo._compile import kernel
from skphylo.containers import Alignment, Tree
from skphylo.exceptions import InputError, listing


def tree_targets(alignment: Alignment, tree: Tree, rows: np.ndarray) -> dict[str, np.ndarray]:
    """Describe the tree on the rows of an encoding, each of which its first taxon stands for.

    Returns
    -------
    dict of ndarray
        ``distances``, of shape (rows, rows), NaN if the tree has no lengths; ``quartets``, of shape
        (rows - 3, 4, rows), the balanced weights of the rows in the subtrees AB|CD around each internal edge, and zeros
        where the tree is unresolved; and ``n_sites``.
    """
    if absent := set(alignment.names) - set(tree.names):
        raise InputError(f"the target tree lacks the taxa {listing(sorted(absent))}")
    tips = tree.index(alignment.names)[np.unique(rows, return_index=True)[1]]
    paths = tree.distances().values[np.ix_(tips, tips)] if tree.has_lengths else np.full((len(tips),) * 2, np.nan)
    return {
        "distances": paths.astype(np.float32),
        "quartets": _quartets(tree.parents, tips),
        "n_sites": np.array(alignment.n_sites, np.float32),
    }


@kernel
def _quartets(parents: np.ndarray, tips: np.ndarray) -> np.ndarray:
    """Join the chosen tips two at a time as the tree does, resolving polytomies anyhow. Weights halve at each join."""
    n_rows = len(tips)
    root = 2 * n_rows - 2
    below, above = np.zeros((root + 1, n_rows), np.float32), np.zeros((root + 1, n_rows), np.float32)
    halves, real = np.zeros((root + 1, 2), np.int64), np.zeros(root + 1, np.bool_)
    clade_at, joined = np.full(len(parents), -1), n_rows
    for row in range(n_rows):
        clade_at[tips[row]], below[row, row] = row, 1
    for node in range(len(parents) - 1):
        clade, other = clade_at[node], clade_at[parents[node]]
        if clade >= 0:
            real[clade], clade_at[parents[node]] = True, clade if other < 0 else joined
            if other >= 0:
                halves[joined, 0], halves[joined, 1] = clade, other
                for row in range(n_rows):
                    below[joined, row] = (below[clade, row] + below[other, row]) / 2
                joined += 1

    quartets, found = np.zeros((max(n_rows - 3, 0), 4, n_rows), np.float32), 0
    for parent in range(root, n_rows - 1, -1):
        for side in range(2):
            clade, sibling = halves[parent, side], halves[parent, 1 - side]
            at_root = parent == root  # its two edges are one
            for row in range(n_rows):
                above[clade, row] = below[sibling, row] if at_root else (below[sibling, row] + above[parent, row]) / 2
            if clade >= n_rows and real[clade] and not (at_root and (sibling < n_rows or (side and real[sibling]))):
                for row in range(n_rows):
                    quartets[found, 0, row] = below[halves[clade, 0], row]
                    quartets[found, 1, row] = below[halves[clade, 1], row]
                    quartets[found, 2, row] = below[halves[sibling, 0] if at_root else sibling, row]
                    quartets[found, 3, row] = below[halves[sibling, 1], row] if at_root else above[parent, row]
                found += 1
    return quartets
