"""What lies around each edge, beyond the likelihood: the shapes of its subtrees, and their learned distances."""

import numpy as np

from skphylo._compile import kernel, subroutine
from skphylo.containers.slots import children, is_tip

_LEVELS = 4  # of a subtree that count one by one; below them, a clade's nearest tip stands for it


@subroutine
def _pooled_variance(first: np.ndarray, second: np.ndarray, gap: float) -> float:
    """That of the depths in two subtrees, whose means lie `gap` apart."""
    share = first[3] / (first[3] + second[3])
    return share * first[1] + (1 - share) * second[1] + share * (1 - share) * gap**2


@kernel
def subtree_shapes(across: np.ndarray, lengths: np.ndarray, edges: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Describe the subtree at every slot.

    Returns
    -------
    shapes : ndarray of shape (n_slots, 5)
        The mean and the variance of the tips' depths; the least depth; the number of tips; and 1 if the subtree holds
        the point from which the depths vary least, where a clock would put the root.
    nearest : ndarray of shape (n_slots,)
        The tip at the least depth.
    """
    shapes, nearest = np.zeros((len(across), 5)), np.zeros(len(across), np.int64)
    for step in range(2 * len(edges)):
        slot = edges[len(edges) - 1 - step] if step < len(edges) else across[edges[step - len(edges)]]
        if is_tip(across, slot):
            shapes[slot, 3], nearest[slot] = 1, slot // 3
            continue
        a, b = children(across, slot)
        if shapes[b, 2] + lengths[b] < shapes[a, 2] + lengths[a]:
            a, b = b, a
        depth_a, depth_b = shapes[a, 0] + lengths[a], shapes[b, 0] + lengths[b]
        share = shapes[a, 3] / (shapes[a, 3] + shapes[b, 3])
        shapes[slot, 0] = share * depth_a + (1 - share) * depth_b
        shapes[slot, 1] = _pooled_variance(shapes[a], shapes[b], depth_a - depth_b)
        shapes[slot, 2], shapes[slot, 3], nearest[slot] = (
            shapes[a, 2] + lengths[a],
            shapes[a, 3] + shapes[b, 3],
            nearest[a],
        )
    least, root = np.inf, 0
    for index, slot in enumerate(edges):
        other = across[slot]
        tilt = max(abs(shapes[slot, 0] - shapes[other, 0]) - lengths[slot], 0)
        variance = _pooled_variance(shapes[slot], shapes[other], tilt)
        if variance < least:
            least, root = variance, index
    for index, slot in enumerate(edges):
        shapes[slot, 4] = index <= root < index + 2 * shapes[slot, 3] - 1
        shapes[across[slot], 4] = index == root or not shapes[slot, 4]
    return shapes, nearest


@kernel
def pairing_lengths(
    across: np.ndarray, slots: np.ndarray, nearest: np.ndarray, distances: np.ndarray, taxa: np.ndarray
) -> np.ndarray:
    """For each internal edge, d(A, B) + d(C, D) for its three pairings, as in the edge loss. Tip t is row taxa[t]."""
    members, lengths = np.empty((4, 2**_LEVELS), np.int64), np.zeros((len(slots), 3))
    for index, slot in enumerate(slots):
        members[0, 0], members[1, 0] = children(across, slot)
        members[2, 0], members[3, 0] = children(across, across[slot])
        for row in members:
            for level in range(_LEVELS):
                for place in range(2**level):
                    clade = row[place]
                    row[place], row[place + 2**level] = (
                        (clade, clade) if is_tip(across, clade) else children(across, clade)
                    )
            for place in range(2**_LEVELS):
                row[place] = taxa[nearest[row[place]]]
        for x in range(4):
            for y in range(x):
                for i in members[x]:
                    for j in members[y]:
                        lengths[index, (x ^ y) - 1] += distances[i, j] / 4**_LEVELS
    return lengths
