"""How far distances are from a metric, and from the paths of a tree."""

from itertools import combinations
from math import comb
from typing import Any

import numpy as np

from skphylo._compile import kernel
from skphylo.io import as_distance_matrix

_ROUNDING = 1e-6  # of a network's float32, relative to the largest distance
_MOST_QUARTETS = 200_000


def triangle_violations(matrix: Any) -> float:
    """The share of the triples of taxa that break the triangle inequality by more than rounding: 0 for a metric.

    Examples
    --------
    >>> from skphylo import DistanceMatrix
    >>> triangle_violations(DistanceMatrix("abcd", [[0, 1, 3, 2], [1, 0, 1, 2], [3, 1, 0, 2], [2, 2, 2, 0]]))
    0.25
    """
    values = as_distance_matrix(matrix).values
    return _count_shortcuts(values, _ROUNDING * values.max()) / max(comb(len(values), 3), 1)


@kernel
def _count_shortcuts(values: np.ndarray, slack: float) -> int:
    count = 0
    for i in range(len(values)):
        for j in range(i):
            for k in range(len(values)):
                count += values[i, k] + values[j, k] < values[i, j] - slack
    return count


def four_point_violation(matrix: Any) -> float:
    """The mean δ of the quartets (Holland et al. 2002): 0 for the paths of a tree, and at most 1.

    A quartet's three pairings have the lengths a ≥ b ≥ c, and on a tree a = b. δ is (a − b) / (a − c), or 0 if all are
    equal. Above 48 taxa, the mean is over a fixed sample of nearly 200,000 quartets.

    Examples
    --------
    >>> from skphylo import DistanceMatrix
    >>> four_point_violation(DistanceMatrix("abcd", [[0, 1, 3, 2], [1, 0, 2, 3], [3, 2, 0, 1], [2, 3, 1, 0]]))
    0.5
    """
    matrix = as_distance_matrix(matrix)
    values, n_taxa = matrix.reorder(sorted(matrix.names)).values, matrix.n_taxa
    if n_taxa < 4:
        return 0.0
    if comb(n_taxa, 4) <= _MOST_QUARTETS:
        quartets = np.array(list(combinations(range(n_taxa), 4)))
    else:
        quartets = np.sort(np.random.default_rng(0).integers(n_taxa, size=(_MOST_QUARTETS, 4)))
        quartets = quartets[np.diff(quartets).all(axis=1)]
    i, j, k, m = quartets.T
    c, b, a = np.sort([values[i, j] + values[k, m], values[i, k] + values[j, m], values[i, m] + values[j, k]], axis=0)
    return float(np.divide(a - b, a - c, out=np.zeros(len(a)), where=a - c > _ROUNDING * values.max()).mean())
