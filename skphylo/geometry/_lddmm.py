"""The landmark space of large deformation diffeomorphic metric mapping (LDDMM), as a geomstats manifold."""

from collections.abc import Callable
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike
from scipy.spatial.distance import pdist

from skphylo.exceptions import InputError
from skphylo.geometry._geomstats import Manifold, RiemannianMetric
from skphylo.geometry._landmarks import as_shapes
from skphylo.geometry._shooting import aim, cometric, shoot


class LandmarkManifold(Manifold):
    """Configurations of landmarks, in which those near each other tend to move together.

    The metric is g(u, v) = uᵀ(K + nugget · I)⁻¹v, with Kᵢⱼ = exp(−‖qᵢ − qⱼ‖² / 2σ²). Position, size and orientation
    count as differences, so align the shapes first.

    Parameters
    ----------
    n_landmarks : int
    ambient_dim : {2, 3}
    sigma : float
        The width of the kernel, in the units of the coordinates.
    nugget : float
        Lets a landmark move a little on its own. With a wide kernel and no nugget, K is nearly singular.
    n_steps : int
        Runge-Kutta steps along a geodesic. The error falls with their fourth power.

    Examples
    --------
    >>> space = LandmarkManifold(3, 2, sigma=1.0)
    >>> start, end = np.array([[0.0, 0], [1, 0], [0, 1]]), np.array([[0.0, 0], [1, 0], [0.5, 1.5]])
    >>> np.allclose(space.metric.exp(space.metric.log(end, start), start), end)
    True
    """

    def __init__(
        self, n_landmarks: int, ambient_dim: int = 2, sigma: float = 1.0, *, nugget: float = 0.01, n_steps: int = 12
    ) -> None:
        if not (n_landmarks >= 1 and ambient_dim in (2, 3)):
            raise InputError(f"expected one or more landmarks in 2-D or 3-D, not {n_landmarks} in {ambient_dim}-D")
        if not (0 < sigma < np.inf and 0 <= nugget < np.inf and n_steps >= 1):
            raise InputError(f"expected sigma > 0, nugget >= 0 and n_steps >= 1, not {sigma}, {nugget} and {n_steps}")
        self.n_landmarks, self.ambient_dim = int(n_landmarks), int(ambient_dim)
        self.sigma, self.nugget, self.n_steps = float(sigma), float(nugget), int(n_steps)
        super().__init__(dim=self.n_landmarks * self.ambient_dim, shape=(self.n_landmarks, self.ambient_dim))

    @classmethod
    def from_shapes(cls, shapes: Any, **options: Any) -> Self:
        """The space of these shapes, with σ at 1.5 times the mean distance between two landmarks of a shape.

        `shapes` is an array of specimens × landmarks × dimensions, or a table with the columns ``x1, y1, x2, ...``.
        """
        shapes = as_shapes(shapes)
        if shapes.shape[1] < 2 or not np.isfinite(shapes).all():
            raise InputError("the rule for sigma needs two or more landmarks, and no missing coordinate")
        sigma = 1.5 * np.mean([pdist(shape).mean() for shape in shapes])
        return cls(shapes.shape[1], shapes.shape[2], sigma, **options)

    @staticmethod
    def default_metric() -> type:
        """The LDDMM metric."""
        return LandmarkMetric

    def belongs(self, point: ArrayLike, atol: float = 0.0) -> np.ndarray:
        """Whether each array is finite and has this space's shape."""
        point = np.asarray(point)
        return (
            np.isfinite(point).all(axis=(-2, -1))
            if point.shape[-2:] == self.shape
            else np.zeros(point.shape[:-2], bool)
        )

    def is_tangent(self, vector: ArrayLike, base_point: ArrayLike | None = None, atol: float = 0.0) -> np.ndarray:
        """Every displacement of the landmarks is tangent."""
        return self.belongs(self.to_tangent(vector, base_point))

    def to_tangent(self, vector: ArrayLike, base_point: ArrayLike | None = None) -> np.ndarray:
        """The vector itself, once for each base point."""
        return np.asarray(vector) + np.zeros(np.asarray(base_point).shape)

    def random_point(self, n_samples: int = 1, bound: float = 1.0) -> np.ndarray:
        """Landmarks uniform between ``-bound`` and ``bound``, from NumPy's global generator as in all of geomstats."""
        return np.random.uniform(-bound, bound, (n_samples,) * (n_samples > 1) + self.shape)  # noqa: NPY002

    def __repr__(self) -> str:
        return f"LandmarkManifold({self.n_landmarks}, {self.ambient_dim}, sigma={self.sigma:.4g})"


class LandmarkMetric(RiemannianMetric):
    """The metric of :class:`LandmarkManifold`. Its matrices act on flattened shapes."""

    def cometric_matrix(self, base_point: ArrayLike) -> np.ndarray:
        return np.kron(self._kernel(base_point), np.eye(self._space.ambient_dim))

    def metric_matrix(self, base_point: ArrayLike) -> np.ndarray:
        return np.linalg.inv(self.cometric_matrix(base_point))

    def inner_product(self, tangent_vec_a: ArrayLike, tangent_vec_b: ArrayLike, base_point: ArrayLike) -> np.ndarray:
        momenta = np.linalg.inv(self._kernel(base_point)) @ np.asarray(tangent_vec_b)
        return (tangent_vec_a * momenta).sum(axis=(-2, -1))

    def exp(self, tangent_vec: ArrayLike, base_point: ArrayLike) -> np.ndarray:
        return self._solve(shoot, base_point, tangent_vec)

    def log(self, point: ArrayLike, base_point: ArrayLike) -> np.ndarray:
        velocities = self._solve(aim, base_point, point)
        if lost := np.count_nonzero(np.isnan(velocities).any(axis=(-2, -1))):
            raise InputError(
                f"found no geodesic to {lost} of the shapes: check that they are aligned, with their landmarks in one "
                "order; a smaller sigma, a larger nugget or more n_steps makes geodesics easier to find"
            )
        return velocities

    def _kernel(self, base_point: ArrayLike) -> np.ndarray:
        return cometric(np.asarray(base_point) / self._space.sigma, self._space.nugget)

    def _solve(self, solver: Callable[..., np.ndarray], base_point: ArrayLike, other: ArrayLike) -> np.ndarray:
        space, pair = self._space, np.array(np.broadcast_arrays(base_point, other), np.float64, order="C")
        starts, others = pair.reshape(2, -1, *space.shape) / space.sigma
        return space.sigma * solver(starts, others, space.nugget, space.n_steps).reshape(pair.shape[1:])
