"""Tangent spaces of geomstats manifolds, in coordinates that are orthonormal under the metric."""

from collections.abc import Sequence
from contextlib import suppress
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from skphylo.exceptions import InputError, listing

_OFF_MANIFOLD = 1e-6


class TangentSpace:
    """A chart around a point: coordinates of the Riemannian logarithm, in which the metric is the dot product.

    Parameters
    ----------
    manifold : geomstats manifold
    base : ndarray
        The point of tangency.

    Examples
    --------
    >>> from geomstats.geometry.hypersphere import Hypersphere
    >>> space = TangentSpace(Hypersphere(2), np.array([0.0, 0, 1]))
    >>> coordinates = space.log(np.array([[1.0, 0, 0]]))
    >>> coordinates.shape, float(np.linalg.norm(coordinates).round(4))
    ((1, 2), 1.5708)
    """

    def __init__(self, manifold: Any, base: np.ndarray) -> None:
        self.manifold, self.base = manifold, base
        self.basis = orthonormal_bases(manifold, base[None])[0]
        self._dual = np.linalg.pinv(self.basis, rtol=0)

    def log(self, points: np.ndarray, names: Sequence[object] | None = None) -> np.ndarray:
        """The coordinates of points. It is an error if they do not lead back, as for the antipode on a sphere."""
        metric = self.manifold.metric
        coordinates = np.reshape(metric.log(points, self.base), (len(points), -1)) @ self._dual
        lost = ~np.isfinite(coordinates).all(axis=1)
        if not lost.any():
            returned = self.exp(coordinates)
            lost = _apart(returned, points)
            if lost.any():  # one point may have many arrays, as a shape has many orientations
                lost[lost] = ~(metric.dist(returned[lost], points[lost]) < 1e-4)
        if lost.any():
            raise InputError(f"no unique geodesic leads from the root to row {_rows(lost, names)}, as for an antipode")
        return coordinates

    def exp(self, coordinates: np.ndarray) -> np.ndarray:
        """The points that have these coordinates."""
        shape = (len(coordinates), *self.base.shape)
        return np.reshape(self.manifold.metric.exp((coordinates @ self.basis).reshape(shape), self.base), shape)


def orthonormal_bases(manifold: Any, points: np.ndarray) -> np.ndarray:
    """An orthonormal basis of flattened tangent vectors at each point, as points × dimension × ambient size.

    The dimension is the rank of the Gram matrix, since geomstats reports that of the total space for a quotient.

    Examples
    --------
    >>> from geomstats.geometry.spd_matrices import SPDMatrices
    >>> orthonormal_bases(SPDMatrices(2), np.eye(2)[None]).shape
    (1, 3, 4)
    """
    from skphylo.geometry._geomstats import QuotientMetric

    n_points, size = len(points), points[0].size
    axes = np.tile(np.eye(size), (n_points, 1)).reshape(-1, *points.shape[1:])
    tangents = np.reshape(manifold.to_tangent(axes, _repeat(points, size)), (n_points, size, size))
    _, spread, directions = np.linalg.svd(tangents)
    bases = directions[:, : min(manifold.dim, np.count_nonzero(spread[0] > 1e-13 * spread[0, 0]))]
    for _ in range(3):  # the later passes repair what rounding does to a badly conditioned metric
        squares, mixtures = np.linalg.eigh(_gram(manifold.metric, bases, points))
        if isinstance(manifold.metric, QuotientMetric):  # directions along the fibres have no length
            kept = squares[0] > 1e-10 * squares[0, -1]
            squares, mixtures = squares[:, kept], mixtures[:, :, kept]
        bases = mixtures.mT @ bases / np.sqrt(np.maximum(squares, 1e-14 * squares[:, -1:]))[:, :, None]
        if (squares[:, 0] > 1e-4 * squares[:, -1]).all():
            break
    return bases


def check_points(manifold: Any, points: ArrayLike, names: Sequence[object] | None = None) -> np.ndarray:
    """The points in the manifold's own shape, and moved onto it. To lie more than 1e-6 off it is an error.

    Examples
    --------
    >>> from geomstats.geometry.hypersphere import Hypersphere
    >>> check_points(Hypersphere(2), [[0, 0, 1.0000001]])
    array([[0., 0., 1.]])
    """
    if not hasattr(manifold, "metric"):
        raise InputError(f"expected a geomstats manifold that is equipped with a metric, but got {manifold!r}")
    points, kind = np.array(points, np.float64), type(manifold).__name__
    if points.shape[1:] not in (manifold.shape, (np.prod(manifold.shape),)):
        raise InputError(f"a point of this {kind} has shape {manifold.shape}, not {points.shape[1:]}")
    points = points.reshape(len(points), *manifold.shape)
    off = ~np.reshape(manifold.belongs(points, atol=_OFF_MANIFOLD), len(points))
    if not off.any():
        projected = project(manifold, points)
        moved = _apart(projected, points)
        # `belongs` misses some conditions, such as that a pre-shape is centred. And the hyperboloid's `projection`
        # throws a point far if rounding has put it off the manifold, so such a point stays as it is.
        off, projected[moved] = moved & manifold.belongs(points), points[moved]
    if off.any():
        raise InputError(f"row {_rows(off, names)} is not on the {kind}; manifold.projection moves points onto it")
    return projected


def project(manifold: Any, points: np.ndarray) -> np.ndarray:
    """A copy of the points, moved from the ambient space onto the manifold if it has a way to do that."""
    with suppress(NotImplementedError):
        if not manifold.intrinsic:
            return np.array(manifold.projection(points)).reshape(points.shape)
    return points.copy()


def _gram(metric: Any, bases: np.ndarray, points: np.ndarray) -> np.ndarray:
    n_points, dim, _ = bases.shape
    vectors, at = bases.reshape(n_points, dim, *points.shape[1:]), _repeat(points, dim)
    flat = vectors.reshape(-1, *points.shape[1:])
    rows = [metric.inner_product(np.repeat(vectors[:, row], dim, axis=0), flat, at) for row in range(dim)]
    return np.reshape(rows, (dim, n_points, dim)).transpose(1, 0, 2)


def _repeat(points: np.ndarray, count: int) -> np.ndarray:
    """Base points for `count` vectors each. A lone point is left to broadcast, so that the metric is set up once."""
    return points[0] if len(points) == 1 else np.repeat(points, count, axis=0)


def _apart(first: np.ndarray, second: np.ndarray) -> np.ndarray:
    first, second = first.reshape(len(first), -1), second.reshape(len(first), -1)
    return ~(np.abs(first - second).max(axis=1) <= _OFF_MANIFOLD * np.maximum(1, np.abs(second).max(axis=1)))


def _rows(chosen: np.ndarray, names: Sequence[object] | None) -> str:
    return listing(row if names is None else names[row] for row in np.flatnonzero(chosen).tolist())
