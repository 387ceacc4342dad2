"""Phylogenetic PCA of points on a manifold."""

import warnings
from collections.abc import Sequence
from numbers import Integral, Real
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike
from sklearn.exceptions import ConvergenceWarning
from sklearn.utils.validation import check_is_fitted

from skphylo.estimators._pca_base import BasePCA
from skphylo.estimators._tables import row_names
from skphylo.exceptions import InputError
from skphylo.geometry import TangentSpace, check_points, frechet_mean, landmark_columns, project


class TangentPhylogeneticPCA(BasePCA):
    """Phylogenetic PCA in the tangent space at the estimated root.

    The root r is found by repeating v = Σ wᵢ Log_r(xᵢ), r ← Exp_r(v), with the weights of the Euclidean estimate. The
    rest is :class:`PhylogeneticPCA` on Log_r(xᵢ), in a basis that is orthonormal under the metric at r.

    Parameters
    ----------
    tree, n_components, pagel_lambda, rooting
        As for :class:`PhylogeneticPCA`. For ``"ml"``, λ and the root are estimated in turn until they agree.
    manifold : geomstats manifold, optional
        Any whose metric has ``exp`` and ``log``, under the NumPy backend. By default Euclidean space.
    init : {"frechet", "euclidean"} or array-like
        Where the root starts: at the Fréchet mean, at the Euclidean root projected on the manifold, or at a point.
    tol : float
        The iteration stops when ‖v‖ is below this.
    max_iter : int

    Attributes
    ----------
    root_ : ndarray
        A point of the manifold.
    components_ : ndarray of shape (n_components,) + manifold.shape
        Tangent vectors at the root, orthonormal under the metric.
    loadings_ : ndarray of shape (n_features, n_components)
        The evolutionary correlation of each entry of the flattened logarithms with each component.
    n_iter_ : int
        The steps from `init` to the root.
    explained_variance_, explained_variance_ratio_, n_components_, noise_variance_, pagel_lambda_, tree_, tips_
        As for :class:`PhylogeneticPCA`.
    log_likelihood_ : float
        Like `score`, a density of the coordinates in the tangent space.

    Examples
    --------
    >>> from geomstats.geometry.hypersphere import Hypersphere
    >>> pca = TangentPhylogeneticPCA("((a:1,b:1):1,c:2);", manifold=Hypersphere(2))
    >>> pca.fit(np.eye(3), taxa=["a", "b", "c"]).root_.round(3)
    array([0.505, 0.505, 0.7  ])
    """

    n_iter_: int
    _row_shape: tuple[int, ...]

    def __init__(
        self,
        tree: Any = None,
        n_components: float | None = None,
        *,
        manifold: Any = None,
        pagel_lambda: float | str = 1.0,
        rooting: str = "auto",
        init: Any = "frechet",
        tol: float = 1e-8,
        max_iter: int = 200,
    ) -> None:
        self.tree = tree
        self.n_components = n_components
        self.manifold = manifold
        self.pagel_lambda = pagel_lambda
        self.rooting = rooting
        self.init = init
        self.tol = tol
        self.max_iter = max_iter

    def fit(self, X: ArrayLike, y: None = None, *, taxa: Sequence[str] | None = None) -> Self:
        """Fit one point for each taxon, named by the index or by `taxa`. Points may be flattened into rows."""
        if not (
            isinstance(self.tol, Real) and self.tol > 0 and isinstance(self.max_iter, Integral) and self.max_iter > 0
        ):
            raise InputError(f"tol and max_iter must be positive, not {self.tol!r} and {self.max_iter!r}")
        if isinstance(self.init, str) and self.init not in ("frechet", "euclidean"):
            raise InputError(f"init must be 'frechet', 'euclidean' or a point, not {self.init!r}")
        points = self._prepare(X, taxa)
        self._row_shape = np.shape(X)[1:] if self.manifold is not None else points.shape[1:]
        self._space: TangentSpace | None = None
        if self.manifold is None:  # the first step lands on the root
            self._set_lambda(points)
            self._decompose(points)
            self.root_, self.n_iter_ = self._center, 1
            return self
        names = row_names(X) if taxa is None else list(taxa)
        space, coordinates = self._find_root(check_points(self.manifold, points, names), names)
        self._decompose(coordinates, basis=space.basis)
        self._space, self._center, self.root_ = space, np.zeros_like(self._center), space.base
        self.components_ = self.components_.reshape(-1, *space.base.shape)
        return self

    def principal_geodesic(self, component: int = 0, scores: ArrayLike | None = None) -> np.ndarray:
        """Points on the geodesic from the root along a component, counted from 0.

        They have the given `scores`: by default 51 that span those of the fitted rows.
        """
        check_is_fitted(self)
        if not 0 <= component < self.n_components_:
            raise InputError(f"component must be from 0 to {self.n_components_ - 1}, not {component}")
        if scores is None:
            fitted = self._project(self._fitted)[:, component]
            scores = np.linspace(fitted.min(), fitted.max(), 51)
        return self.inverse_transform(np.outer(np.asarray(scores), np.eye(self.n_components_)[component]))

    def _find_root(self, points: np.ndarray, names: Any) -> tuple[TangentSpace, np.ndarray]:
        estimate = self.pagel_lambda == "ml" and self.tree_ is not None
        flat = points.reshape(len(points), -1)
        self._set_lambda(flat[:, :1] if estimate else flat)  # for "ml", a rough value to start from
        if not isinstance(self.init, str):
            root = check_points(self.manifold, [self.init], ["init"])[0]
        elif self.init == "euclidean":
            root = project(self.manifold, self._covariance.root(flat).reshape(1, *points.shape[1:]))[0]
        else:
            central = points[np.square(flat - flat.mean(axis=0)).sum(axis=1).argmin()]
            root = frechet_mean(self.manifold, points, central, tol=self.tol, max_iter=self.max_iter).point
        self.n_iter_ = 0
        for _ in range(20):
            root, n_iter, converged = frechet_mean(
                self.manifold, points, root, self._covariance.root, tol=self.tol, max_iter=self.max_iter
            )
            self.n_iter_ += n_iter
            if not np.isfinite(root).all():
                raise InputError("the estimate of the root left the manifold: try another init")
            space = TangentSpace(self.manifold, root)
            coordinates, previous = space.log(points, names), (self.pagel_lambda_, self._covariance)
            if estimate:
                self._set_lambda(coordinates)
            if abs(self.pagel_lambda_ - previous[0]) < 1e-6:
                self.pagel_lambda_, self._covariance = previous
                break
        else:
            converged = False
        if not converged:
            message = (
                f"the root was still moving after {self.n_iter_} steps: raise max_iter or tol, or try another init"
            )
            warnings.warn(message, ConvergenceWarning, stacklevel=3)
        return space, coordinates

    def _validate(self, X: Any, *, reset: bool) -> np.ndarray:
        columns = landmark_columns(getattr(X, "columns", ())) if getattr(self.manifold, "point_ndim", 1) == 2 else None
        if columns is not None and (np.diff(columns.ravel()) < 0).any():
            raise InputError("the columns must be in the order x1, y1, x2, y2, ...: Procrustes puts them so")
        if self.manifold is not None and np.ndim(X) > 2 and np.shape(X)[1:] != self.manifold.shape:
            raise InputError(f"a point of this manifold has shape {self.manifold.shape}, not {np.shape(X)[1:]}")
        return super()._validate(X, reset=reset)

    def _coordinates(self, points: np.ndarray, names: Any) -> np.ndarray:
        return (
            points if self._space is None else self._space.log(check_points(self._space.manifold, points, names), names)
        )

    def _points(self, coordinates: np.ndarray) -> np.ndarray:
        return coordinates if self._space is None else self._space.exp(coordinates).reshape(-1, *self._row_shape)
