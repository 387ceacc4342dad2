"""The lower triangle of a matrix, cut into blocks of rows that fit the processor's cache."""

from itertools import pairwise
from math import isqrt

import numpy as np

from skphylo._compile import kernel


def row_blocks(n_taxa: int, n_pairs: int = 2**15) -> list[tuple[int, int]]:
    """The first row and the row after the last of each block, so that a block holds about `n_pairs` pairs.

    It has at least 16 rows, though, so that writing its mirror image fills whole cache lines.
    """
    bounds = [0]
    while bounds[-1] < n_taxa:
        bounds.append(min(max(isqrt(bounds[-1] ** 2 + 2 * n_pairs), bounds[-1] + 16), n_taxa))
    return list(pairwise(bounds))


def block_pairs(start: int, stop: int) -> tuple[np.ndarray, np.ndarray]:
    """The row and the column of each pair of a block."""
    rows, columns = np.nonzero(np.arange(stop) < np.arange(start, stop)[:, None])
    return rows + start, columns


@kernel
def fill_symmetric(matrix: np.ndarray, start: int, stop: int, values: np.ndarray) -> None:
    """Write one value for each pair of a block to both triangles of a matrix."""
    pair = 0
    for i in range(max(start, 0), stop):
        for j in range(i):
            matrix[i, j] = values[np.uint64(pair + j)]
        pair += i
    for j in range(stop):
        for i in range(max(start, j + 1), stop):
            matrix[j, i] = matrix[i, j]
