"""Distances as points of a Euclidean space."""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from skphylo.exceptions import InputError
from skphylo.io import as_distance_matrix


def bourgain_embedding(
    matrix: Any, n_repeats: int | None = None, random_state: int | np.random.Generator | None = None
) -> np.ndarray:
    """Points whose Euclidean distances follow a metric within a factor of O(log n) (Linial et al. 1995).

    Each coordinate is the distance to the nearest member of a random set of 1, 2, 4, ... taxa. They are scaled so that
    no distance grows.

    Parameters
    ----------
    matrix : DistanceMatrix, or a matrix of another library
    n_repeats : int, optional
        The sets of each size. The default, 4 log₂ n, gives the O(log² n) dimensions of Bourgain's theorem.
    random_state : int or Generator, optional

    Returns
    -------
    ndarray of shape (n_taxa, n_repeats × ⌈log₂ n⌉)

    Examples
    --------
    >>> from skphylo import Tree
    >>> paths = Tree.from_newick("((a:1,b:2):3,c:4,d:5);").distances()
    >>> points = bourgain_embedding(paths, random_state=0)
    >>> points.shape, distortion(paths, points) < 2
    ((4, 16), True)
    """
    values, rng = as_distance_matrix(matrix).values, np.random.default_rng(random_state)
    n_sizes = max((len(values) - 1).bit_length(), 1)
    n_repeats = 4 * n_sizes if n_repeats is None else n_repeats
    if n_repeats < 1:
        raise InputError(f"n_repeats must be positive, not {n_repeats}")
    subsets = (rng.choice(len(values), 2**power, replace=False) for power in range(n_sizes) for _ in range(n_repeats))
    return np.column_stack([values[subset].min(axis=0) for subset in subsets]) / np.sqrt(n_sizes * n_repeats)


def distortion(matrix: Any, points: ArrayLike) -> float:
    """The least ρ for which some r has r d(x, y) ≤ ‖f(x) − f(y)‖ ≤ r ρ d(x, y) for all taxa: 1 is a perfect embedding.

    It is infinite if two taxa coincide on one side only.

    Parameters
    ----------
    matrix : DistanceMatrix, or a matrix of another library
    points : array-like of shape (n_taxa, ...)
        In the order of the matrix.

    Examples
    --------
    >>> from skphylo import DistanceMatrix
    >>> distortion(DistanceMatrix("abc", [[0, 1, 1], [1, 0, 1], [1, 1, 0]]), [[0], [1], [2]])
    2.0
    """
    from scipy.spatial.distance import pdist  # slow to import

    values, points = as_distance_matrix(matrix).values, np.atleast_1d(np.asarray(points, float))
    if len(points) != len(values):
        raise InputError(f"got {len(points)} points for {len(values)} taxa")
    before, after = values[np.triu_indices(len(values), 1)], pdist(points.reshape(len(points), -1))
    if ((before > 0) != (after > 0)).any():
        return np.inf
    ratios = after[before > 0] / before[before > 0]
    return float(ratios.max() / ratios.min()) if len(ratios) else 1.0
