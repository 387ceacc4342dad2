"""From a distance matrix to a tree."""

from typing import Any

import numpy as np

from skphylo._resources import require_memory
from skphylo.building._copies import distinct_rows, restore_copies
from skphylo.building._minimum_evolution import shorten, table_bytes
from skphylo.building._nj import agglomerate, triangle_bytes
from skphylo.containers import Tree
from skphylo.exceptions import InputError
from skphylo.io import as_distance_matrix

METHODS = ("nj", "bionj", "bme")


def neighbor_joining(matrix: Any, method: str = "nj", *, allow_negative: bool = False, n_jobs: int = 1) -> Tree:
    """Build an unrooted binary tree from distances. On an additive matrix, every method gives the true tree.

    The tree does not depend on the order of the rows. Taxa with equal rows count as one, and come back as a clade of
    zero-length edges. Time is close to quadratic in the taxa, and at worst cubic, where most pairs tie.

    Parameters
    ----------
    matrix : DistanceMatrix, square DataFrame, or a matrix of scikit-bio, Biopython or DendroPy
    method : {"nj", "bionj", "bme"}, default="nj"
        Exact neighbor joining; BIONJ, which gives long distances less weight; or balanced minimum evolution, which
        shortens the neighbor-joining tree by NNI and SPR moves. For n taxa they need 6, 12 and 16 n² bytes.
    allow_negative : bool, default=False
        Whether to keep negative branch lengths. By default they become 0, and no other length changes.
    n_jobs : int, default=1
        Threads for the search of "bme", or -1 for every core. The result does not depend on it.

    Examples
    --------
    >>> from skphylo import DistanceMatrix
    >>> matrix = DistanceMatrix("abcd", [[0, 3, 5, 6], [3, 0, 6, 7], [5, 6, 0, 7], [6, 7, 7, 0]])
    >>> neighbor_joining(matrix).distances() == matrix
    True
    """
    matrix = as_distance_matrix(matrix)
    rows, places = distinct_rows(matrix.names, matrix.values)
    parents, lengths = join_neighbors(matrix.values, method, rows=rows, allow_negative=allow_negative, n_jobs=n_jobs)
    return Tree(matrix.names, *restore_copies(matrix.names, places, parents, lengths))


def join_neighbors(
    values: np.ndarray,
    method: str = "nj",
    *,
    rows: np.ndarray | None = None,
    allow_negative: bool = False,
    n_jobs: int = 1,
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
    n_jobs : int, default=1

    Returns
    -------
    parents, lengths : ndarray
        As in `Tree`. The root has three children, or all tips if there are fewer.
    """
    check_method(method)
    values = np.ascontiguousarray(values, np.float64).view()
    values.flags.writeable = False  # as in a DistanceMatrix: kernels are compiled for one kind of array
    rows = np.arange(len(values)) if rows is None else rows
    n_tips = len(rows)
    if n_tips < 3:
        return np.array([n_tips] * n_tips + [-1]), np.array([values[rows[0], rows[-1]] / 2] * n_tips + [np.nan])
    n_bytes = {"nj": triangle_bytes(n_tips), "bionj": 2 * triangle_bytes(n_tips), "bme": table_bytes(n_tips)}[method]
    advice = "use fewer taxa" if method == "nj" else f"the method 'nj' needs {triangle_bytes(n_tips) / 1e9:,.1f} GB"
    require_memory(n_bytes, f"the method {method!r} on {n_tips:,} taxa", advice)
    parents, lengths = agglomerate(values, rows, method == "bionj")
    if method == "bme":
        parents, lengths = shorten(values, rows, parents, n_jobs)
    return parents, lengths if allow_negative else np.maximum(lengths, 0.0)


def check_method(method: str) -> None:
    """Refuse a name that is not one of `METHODS`."""
    if method not in METHODS:
        raise InputError(f"the method must be one of {', '.join(METHODS)}, not {method!r}")
