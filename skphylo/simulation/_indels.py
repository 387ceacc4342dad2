"""Insertions and deletions."""

import numpy as np

from skphylo.containers import Tree

_MEAN_INSERTION, _MEAN_DELETION = 5, 4


def residues_present(tree: Tree, n_sites: int, rate: float, rng: np.random.Generator) -> np.ndarray:
    """Which tip has a residue in which column, when insertions and deletions each happen at `rate` per site.

    Substitution is stationary, so an inserted residue may be taken from a column that evolved from the root on.
    """
    if rate == 0:
        return np.ones((tree.n_taxa, n_sites), bool)
    order = list(range(n_sites))
    sequences = {tree.n_nodes - 1: order.copy()}  # each is a list of columns
    for node in range(tree.n_nodes - 2, -1, -1):
        sequence, time = sequences[int(tree.parents[node])].copy(), tree.lengths[node]
        while (time := time - rng.exponential(1 / (2 * rate * len(sequence)))) > 0:
            place = int(rng.random() * len(sequence))
            if rng.random() < 0.5:
                inserted = range(len(order), len(order) + rng.geometric(1 / _MEAN_INSERTION))
                column = order.index(sequence[place])
                sequence[place:place] = order[column:column] = inserted
            elif (size := rng.geometric(1 / _MEAN_DELETION)) < len(sequence):
                del sequence[place : place + size]
        sequences[node] = sequence
    present = np.zeros((tree.n_taxa, len(order)), bool)
    for tip in range(tree.n_taxa):
        present[tip, sequences[tip]] = True
    present = present[:, order]
    return present[:, present.any(axis=0)]
