"""Pagel's λ by maximum likelihood."""

import numpy as np

from skphylo.comparative._covariance import TreeCovariance
from skphylo.containers import Tree
from skphylo.exceptions import InputError


def fit_pagel_lambda(tree: Tree, tips: np.ndarray, traits: np.ndarray) -> float:
    """The λ from 0 to 1, shared by all traits, that maximises −n/2 · log|R| − p/2 · log|C|.

    Traits that are linear combinations of others, as some coordinates of aligned shapes are, do not count.

    Examples
    --------
    >>> tree = Tree.from_newick("((a:1,b:1):9,(c:1,d:1):9);")
    >>> fit_pagel_lambda(tree, np.arange(4), np.array([[0.0], [1], [0], [1]]))
    0.0
    """
    from scipy.optimize import minimize_scalar

    traits = _independent_columns(traits)
    n_rows, rank = traits.shape
    if rank >= n_rows - 1:
        raise InputError(
            f"{n_rows} taxa with {rank} or more independent traits fit every lambda alike, so it cannot be estimated: "
            "give Pagel's lambda a value, or use fewer traits"
        )

    def cost(pagel_lambda: float) -> float:
        contrasts = TreeCovariance.of(tree, tips, pagel_lambda).contrasts(traits)
        return n_rows * np.linalg.slogdet(contrasts.values.T @ contrasts.values)[1] + rank * contrasts.log_determinant

    grid = np.linspace(0, 1, 11)
    costs = [cost(value) for value in grid[:-1]]
    try:
        costs.append(cost(1.0))
    except InputError:  # tips at distance 0, which any lower λ sets apart
        costs.append(np.inf)
    if np.ptp(costs) < 1e-9:  # a star, on which λ changes nothing
        return 1.0
    best = int(np.argmin(costs))
    peak = minimize_scalar(cost, bounds=(grid[max(best - 1, 0)], grid[min(best + 1, 10)]), options={"xatol": 1e-7})
    return float(peak.x if peak.fun < costs[best] else grid[best])


def _independent_columns(traits: np.ndarray) -> np.ndarray:
    """Orthonormal columns with the span of the centred traits, which have the same λ whatever the units were."""
    spread = traits.std(axis=0)
    varies = spread > 1e-12 * np.abs(traits).max(axis=0)
    columns, sizes, _ = np.linalg.svd((traits - traits.mean(axis=0))[:, varies] / spread[varies], full_matrices=False)
    return columns[:, sizes > 1e-6 * sizes[:1]]
