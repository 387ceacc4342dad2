"""Weighted means on a manifold."""

from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np


class Mean(NamedTuple):
    point: np.ndarray
    n_iter: int
    converged: bool


def frechet_mean(
    manifold: Any,
    points: np.ndarray,
    start: np.ndarray,
    average: Callable[[np.ndarray], np.ndarray] = lambda rows: rows.mean(axis=0),
    *,
    tol: float = 1e-8,
    max_iter: int = 100,
) -> Mean:
    """Repeat v = Σ wᵢ Log_r(xᵢ), r ← Exp_r(v) until ‖v‖ < `tol`.

    Under negative curvature the full step overshoots, and can diverge. The slope at the end of each step measures the
    curvature along it, which shortens the next step, or this one if it went more than half as far again as it should.

    Parameters
    ----------
    manifold : geomstats manifold
    points, start : ndarray
    average : callable
        The weighted mean of the rows of a table, which are the flattened logarithms.
    tol : float
    max_iter : int

    Returns
    -------
    point : ndarray
    n_iter : int
    converged : bool

    Examples
    --------
    >>> from geomstats.geometry.hypersphere import Hypersphere
    >>> frechet_mean(Hypersphere(2), np.eye(3), np.array([0.0, 0, 1])).point.round(4)
    array([0.5774, 0.5774, 0.5774])
    """
    metric = manifold.metric

    def pull(point: np.ndarray) -> np.ndarray:
        return average(np.reshape(metric.log(points, point), (len(points), -1))).reshape(point.shape)

    point, direction, step = start, pull(start), 1.0
    for n_iter in range(1, max_iter + 1):
        squared_norm = metric.squared_norm(direction, point)
        if squared_norm < tol**2:
            return Mean(metric.exp(step * direction, point), n_iter, True)
        if not np.isfinite(squared_norm):
            break
        for _ in range(20):
            reached = metric.exp(step * direction, point)
            onward = pull(reached)
            left = -metric.inner_product(onward, metric.log(point, reached), reached) / (step * squared_norm)
            if left > -0.5:
                break
            step *= max(0.1, 1 / (1 - left)) if np.isfinite(left) else 0.5
        point, direction = reached, onward
        step = step / max(step, 1 - left)
    return Mean(point, n_iter, False)
