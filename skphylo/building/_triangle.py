"""A symmetric matrix without its diagonal, held as its lower triangle, row after row."""

import numpy as np

from skphylo._compile import subroutine


@subroutine
def row_start(row: int) -> int:
    """Where a row begins."""
    return row * (row - 1) >> 1


@subroutine
def entry(triangle: np.ndarray, i: int, j: int) -> float:
    """The entry between two different rows, in either order."""
    return triangle[np.uint64(row_start(max(i, j)) + min(i, j))]
