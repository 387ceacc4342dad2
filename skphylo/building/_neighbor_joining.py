"""From a distance matrix to a tree."""

import numpy as np

from skphylo._resources import require_memory
from skphylo.building._copies import distinct_rows, restore_copies
from skphylo.building._nj import agglomerate, triangle_bytes
from skphylo.containers import DistanceMatrix, Tree
from skphylo.exceptions import InputError

METHODS = ("nj", "bionj", "bme")


def neighbor_joining(matrix: DistanceMatrix, method: str = "nj", *, allow_negative: bool = False) -> Tree:
    """Build an unrooted binary tree from distances."""
    rows, places = distinct_rows(matrix.names, matrix.values)
    parents, lengths = join_neighbors(matrix.values, method, rows=rows, allow_negative=allow_negative)
    return Tree(matrix.names, *restore_copies(matrix.names, places, parents, lengths))


def join_neighbors(
    values: np.ndarray, method: str = "nj", *, rows: np.ndarray | None = None, allow_negative: bool = False
) -> tuple[np.ndarray, np.ndarray]:
    """`neighbor_joining` on bare arrays: the values are not checked, and the order of the rows breaks ties.

    Parameters
    ----------
    values : ndarray of shape (n, n)
        Finite and symmetric.
    method : {"nj", "bionj", "bme"}, default="nj"
    rows : ndarray of int, optional
        The row of each tip. All rows, in order, by default.
    allow_negative : bool, default=False

    Returns
    -------
    parents, lengths : ndarray
        As in `Tree`. The root has three children, or all tips if there are fewer.
    """
    if method not in METHODS:
        raise InputError(f"the method must be one of {', '.join(METHODS)}, not {method!r}")
    values = np.ascontiguousarray(values, np.float64).view()
    values.flags.writeable = False  # as in a DistanceMatrix: kernels are compiled for one kind of array
    rows = np.arange(len(values)) if rows is None else rows
    n_tips = len(rows)
    if n_tips < 3:
        return np.array([n_tips] * n_tips + [-1]), np.array([values[rows[0], rows[-1]] / 2] * n_tips + [np.nan])
    require_memory(
        triangle_bytes(n_tips) * (1 if method == "nj" else 2), f"{method} on {n_tips:,} taxa", "use fewer taxa"
    )
    parents, lengths = agglomerate(values, rows, method == "bionj")
    return parents, lengths if allow_negative else np.maximum(lengths, 0.0)
