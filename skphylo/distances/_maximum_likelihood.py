"""Maximum-likelihood distances under an empirical protein model.

The slope of a pair's log-likelihood in ln t is the product of its counts with a vector that depends on t alone. Those
vectors are tabulated, so a pair costs a bisection of ten dot products and no exponential.
"""

import math
from functools import lru_cache

import numpy as np

from skphylo._compile import vector_kernel
from skphylo.distances._unreliable import MAX_DISTANCE
from skphylo.substitution import protein_model

_N_STEPS = 256
_STEP = math.log(MAX_DISTANCE / 1e-8) / _N_STEPS


@lru_cache(maxsize=16)
def slope_table(model: str, gamma: float) -> np.ndarray:
    """d ln P(t) / d ln t for each unordered pair of residues, on a grid of t that ends one step past the cap."""
    matrix = protein_model(model)
    times = MAX_DISTANCE * np.exp(_STEP * np.arange(-_N_STEPS - 1, 2))
    exponents = slopes = np.outer(times, matrix.eigenvalues)
    if gamma:  # the mean of exp(rλt) over the rates r is (1 − λt/α)^−α
        exponents, slopes = -gamma * np.log1p(-exponents / gamma), exponents / (1 - exponents / gamma)
    a, b = np.triu_indices(20)
    modes = matrix.left[a].T * matrix.right[:, b]
    terms = np.stack([slopes * np.exp(exponents), np.expm1(exponents)])
    rises, changes = np.einsum("stk,kp->stp", terms, modes, order="C")  # BLAS would round by its number of threads
    return rises / ((a == b) + changes)


@vector_kernel
def maximize_likelihoods(counts: np.ndarray, table: np.ndarray, out: np.ndarray, saturated: np.ndarray) -> None:
    """Find where each pair's slope is 0, from its unordered counts."""
    weights = np.empty(counts.shape[2])
    for pair in range(len(out)):
        compared = 0.0
        for slot in range(len(weights)):
            weights[slot] = counts[pair, 0, slot]
            compared += weights[slot]
        low, high = 1, _N_STEPS + 1
        at_low, at_high = _slope(table, low, weights), _slope(table, high, weights)
        if at_low <= 0:  # there is no mismatch
            out[pair] = 0.0 if compared else np.nan
            continue
        while high - low > 1:
            middle = (low + high) >> 1
            slope = _slope(table, middle, weights)
            if slope > 0:
                low, at_low = middle, slope
            else:
                high, at_high = middle, slope
        if at_high > 0:
            out[pair], saturated[pair] = MAX_DISTANCE, True
            continue
        # The root of the cubic through four points of the grid, from its second differences.
        bend_low = _slope(table, low - 1, weights) - 2 * at_low + at_high
        bend_high = _slope(table, high + 1, weights) - 2 * at_high + at_low
        x = 0.0
        for _ in range(5):
            x = (at_low - x * (1 - x) * ((2 - x) * bend_low + (1 + x) * bend_high) / 6) / (at_low - at_high)
            x = min(max(x, 0.0), 1.0)
        out[pair] = MAX_DISTANCE * math.exp(_STEP * (low + x - _N_STEPS - 1))


@vector_kernel
def _slope(table: np.ndarray, row: int, weights: np.ndarray) -> float:
    total = 0.0
    for slot in range(len(weights)):
        total += table[row, slot] * weights[slot]
    return total
