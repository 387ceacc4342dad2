"""Pairs whose sites do not give a distance: too many of them differ, or the two sequences share none."""

import warnings
from collections.abc import Sequence
from math import isqrt

import numpy as np

from skphylo._compile import kernel
from skphylo.exceptions import DataWarning

LEAST_SIGNAL = 0.02  # the floor of a logarithm's argument; nearer 0, noise in a few long distances ruins a tree
MAX_DISTANCE = 10.0


Flagged = tuple[int, int]
"""How many pairs of a block have a problem, and the number of the first among all pairs."""


def flagged(start: int, *problems: np.ndarray) -> list[Flagged]:
    """Sum up each set of flags for the pairs of the block whose first row is `start`."""
    return [(int(np.count_nonzero(flags)), start * (start - 1) // 2 + int(flags.argmax())) for flags in problems]


def warn_saturated(blocks: Sequence[Flagged], names: Sequence[str]) -> None:
    """Give the one warning about the pairs whose distances were capped, if there are any."""
    _warn(blocks, names, "saturated, with too many differences to measure: the distance is capped")


def warn_unshared(blocks: Sequence[Flagged], names: Sequence[str]) -> None:
    """Give the one warning about the pairs that `estimate_unshared` filled in, if there are any."""
    _warn(blocks, names, "without a shared site: the distance is estimated through the other taxa")


def _warn(blocks: Sequence[Flagged], names: Sequence[str], problem: str) -> None:
    if not (n_pairs := sum(count for count, _ in blocks)):
        return
    pair = next(first for count, first in blocks if count)
    row = (1 + isqrt(1 + 8 * pair)) // 2
    first, second = sorted([names[row], names[pair - row * (row - 1) // 2]])
    subject = "1 pair of sequences ({}) is" if n_pairs == 1 else f"{n_pairs:,} pairs of sequences (such as {{}}) are"
    warnings.warn(f"{subject.format(f'{first!r} and {second!r}')} {problem}", DataWarning, stacklevel=4)


def estimate_unshared(values: np.ndarray, names: Sequence[str] | None = None) -> None:
    """Replace each NaN of a symmetric float64 matrix, in place, by an estimate from the other taxa.

    For the pair i, j, let k be the taxon with the least d(i, k) + d(k, j). That sum bounds d(i, j) from above, and so
    does max(d(i, k) + d(j, l), d(i, l) + d(j, k)) − d(k, l) for any l; on a tree, this is d(i, j) itself unless k and l
    leave the path from i to j at one point. The estimate is the least of the bounds with l nearest to i and to j.

    Estimates serve in turn for pairs that no single taxon links. Groups that nothing links are set as far apart as any
    two taxa are. Ties are broken by `names`, if given, and otherwise by the order of the rows.
    """
    order = np.arange(len(values)) if names is None else np.array(sorted(range(len(names)), key=names.__getitem__))
    while np.isnan(values).any():
        if not _estimate_linked(values[np.ix_(order, order)], order, values):
            values[np.isnan(values)] = np.nanmax(values) or 1.0


@kernel
def _estimate_linked(known: np.ndarray, order: np.ndarray, values: np.ndarray) -> int:
    n_estimated = 0
    for i in range(len(known)):
        for j in range(i):
            if not np.isnan(known[i, j]):
                continue
            k, estimate = -1, np.inf
            for other in range(len(known)):
                if known[i, other] + known[j, other] < estimate:  # false for NaN, as are the comparisons below
                    k, estimate = other, known[i, other] + known[j, other]
            if k < 0:
                continue
            for near, far in ((i, j), (j, i)):
                least, bound = np.inf, np.inf
                for other in range(len(known)):
                    if known[near, other] < least and known[far, other] >= 0 and known[k, other] > 0:
                        least = known[near, other]
                        bound = max(known[near, k] + known[far, other], least + known[far, k]) - known[k, other]
                bound = max(bound, abs(known[i, k] - known[j, k]))
                if 0 < bound < estimate:
                    estimate = bound
            values[order[i], order[j]] = values[order[j], order[i]] = min(estimate, MAX_DISTANCE)
            n_estimated += 1
    return n_estimated
