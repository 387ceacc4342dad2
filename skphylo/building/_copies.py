"""Taxa that a matrix cannot tell apart: found before a tree is built, and put back after."""

import numpy as np

from skphylo._compile import kernel


def distinct_rows(names: tuple[str, ...], values: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The distinct rows of a matrix, sorted by content and then by name, and every taxon's place among them."""
    signatures = values.view(np.uint64).sum(axis=1)  # sums of integers are exact, so the order of columns is immaterial
    order = np.array([row for *_, row in sorted(zip(signatures.tolist(), names, range(len(names)), strict=True))])
    places = np.empty_like(order)
    return order[: _keep_distinct(values, signatures, order, places)], places


@kernel
def _keep_distinct(values: np.ndarray, signatures: np.ndarray, order: np.ndarray, places: np.ndarray) -> int:
    """Move the distinct rows to the front of `order`, and count them."""
    n_distinct = 0
    for row in order:
        places[row], place = n_distinct, n_distinct - 1
        while place >= 0 and signatures[order[place]] == signatures[row]:
            if values[row, order[place]] == 0:
                n_different = 0
                for column in range(len(values)):
                    n_different += values[row, column] != values[order[place], column]
                if n_different == 0:
                    places[row] = place
            place -= 1
        if places[row] == n_distinct:
            order[n_distinct] = row
            n_distinct += 1
    return n_distinct


def restore_copies(
    names: tuple[str, ...], places: np.ndarray, parents: np.ndarray, lengths: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """Turn a tree of distinct rows into one of all taxa, in which copies form a clade of zero-length edges.

    Parameters
    ----------
    names : tuple of str
        The taxa. Copies join their clade in the order of their names, which no reordering changes.
    places : ndarray of int
        For each taxon, the tip of the given tree that stands for it.
    parents, lengths : ndarray
        As `join_neighbors` gives them.

    Returns
    -------
    parents, lengths : ndarray
        Binary again, with three children at the root. The given tree's internal nodes are the last.
    """
    n_taxa, n_tips = len(places), int(places.max()) + 1
    n_copies = n_taxa - n_tips
    all_parents, all_lengths = np.empty(len(parents) + 2 * n_copies, np.int64), np.zeros(len(parents) + 2 * n_copies)
    moved = np.arange(len(parents)) + 2 * n_copies  # the new number of each old node
    if n_copies:
        tops: dict[int, int] = {}
        node = n_taxa
        for _, taxon, place in sorted(zip(names, range(n_taxa), places.tolist(), strict=True)):
            if tops.setdefault(place, taxon) != taxon:
                all_parents[taxon] = all_parents[tops[place]] = node
                tops[place] = node
                node += 1
        moved[list(tops)] = list(tops.values())
    else:
        moved[places] = np.arange(n_taxa)
    all_parents[moved], all_lengths[moved] = parents + 2 * n_copies, lengths
    all_parents[-1] = -1
    if n_tips < 3 and n_copies:  # the root has too few children, so it takes the place of the last clades of copies
        n_nodes = max(2 * n_taxa - 2, 3)
        all_lengths[all_parents == len(all_parents) - 1] = np.nansum(lengths)
        all_parents, all_lengths = np.minimum(all_parents[:n_nodes], n_nodes - 1), all_lengths[:n_nodes]
        all_parents[-1], all_lengths[-1] = -1, np.nan
    return all_parents, all_lengths
