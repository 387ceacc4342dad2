"""Generalised Procrustes alignment as a transformer."""

from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike
from sklearn.base import BaseEstimator, TransformerMixin
from sklearn.utils.validation import check_is_fitted

from skphylo.estimators._tables import row_names
from skphylo.exceptions import InputError, listing
from skphylo.geometry import align_shapes, as_shapes, centroid_size, consensus_shape, coordinate_names


class Procrustes(TransformerMixin, BaseEstimator):
    """Remove position, size and orientation from landmarks, so that shape is left.

    It takes an array of specimens × landmarks × dimensions, or a table with columns named like ``x1``, ``1.X`` or
    ``chin_x`` in any order, and gives rows of ``x1, y1, x2, ...``. A table's other columns are left out.

    Parameters
    ----------
    ambient_dim : {2, 3}, optional
        Needed only for rows of ``x1, y1, x2, ...`` without such names.
    scale : bool
        Whether each shape is brought to centroid size 1.
    reflect : bool
        Whether a shape may be mirrored, as for a mixture of left and right bones.

    Attributes
    ----------
    mean_shape_ : ndarray of shape (n_landmarks, ambient_dim)
        The consensus, to which `transform` aligns each shape.

    Examples
    --------
    >>> triangle = np.array([[0, 0], [2, 0], [0, 1]])
    >>> first, second = Procrustes().fit_transform([triangle, 3 * triangle @ [[0, 1], [-1, 0]] + 5])
    >>> np.allclose(first, second)
    True
    """

    def __init__(self, ambient_dim: int | None = None, *, scale: bool = True, reflect: bool = False) -> None:
        self.ambient_dim = ambient_dim
        self.scale = scale
        self.reflect = reflect

    def fit(self, X: ArrayLike, y: None = None) -> Self:
        """Find the consensus shape."""
        self.mean_shape_ = consensus_shape(_usable(X, self.ambient_dim), scale=self.scale, reflect=self.reflect)
        return self

    def transform(self, X: ArrayLike) -> np.ndarray:
        """Align shapes to the consensus."""
        check_is_fitted(self)
        shapes = _usable(X, self.mean_shape_.shape[1])
        if shapes.shape[1] != len(self.mean_shape_):
            raise InputError(f"the consensus has {len(self.mean_shape_)} landmarks, but these have {shapes.shape[1]}")
        return align_shapes(shapes, self.mean_shape_, scale=self.scale, reflect=self.reflect).reshape(len(shapes), -1)

    def get_feature_names_out(self, input_features: ArrayLike | None = None) -> np.ndarray:
        """``x1``, ``y1``, ``x2`` and so on."""
        check_is_fitted(self)
        return np.array(coordinate_names(*self.mean_shape_.shape), object)


def _usable(table: Any, ambient_dim: int | None) -> np.ndarray:
    shapes = as_shapes(table, ambient_dim)
    names: Any = row_names(table) or range(len(shapes))
    rows, landmarks = np.nonzero(~np.isfinite(shapes).all(axis=2))
    if len(rows):
        raise InputError(
            f"landmark {landmarks[0] + 1} of {names[rows[0]]!r} is missing (NaN). Fill in or drop the specimens that "
            f"lack a landmark: {listing(names[row] for row in np.unique(rows))}"
        )
    if len(rows := np.flatnonzero(centroid_size(shapes) <= 1e-14 * np.abs(shapes).max(axis=(1, 2)))):
        raise InputError(f"all landmarks of {listing(names[row] for row in rows)} lie at one point, which has no shape")
    return shapes
