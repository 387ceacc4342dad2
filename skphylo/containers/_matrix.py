"""A symmetric matrix of distances between named taxa."""

from collections.abc import Iterable

import numpy as np
from numpy.typing import ArrayLike

from skphylo.containers._base import Container, unique_names
from skphylo.exceptions import InputError


class DistanceMatrix(Container):
    """Finite, non-negative, symmetric distances with a zero diagonal.

    Parameters
    ----------
    names : iterable of str
    values : array-like of shape (n_taxa, n_taxa)
        In the order of `names`. The two triangles may differ by rounding, and are then averaged.

    Examples
    --------
    >>> DistanceMatrix(["a", "b"], [[0, 0.1], [0.1, 0]])
    DistanceMatrix(2 taxa)
    """

    values: np.ndarray

    def __init__(self, names: Iterable[str], values: ArrayLike) -> None:
        names, values = unique_names(names), np.asarray(values, dtype=np.float64)
        if values.shape != (len(names), len(names)):
            raise InputError(f"{len(names)} names need a {len(names)} × {len(names)} matrix, not shape {values.shape}")

        def refuse(wrong: np.ndarray, rule: str) -> None:
            if wrong.any():
                i, j = np.argwhere(wrong)[0]
                raise InputError(f"the distance from {names[i]!r} to {names[j]!r} is {values[i, j]:g}, but {rule}")

        refuse(~np.isfinite(values), "distances must be finite")
        refuse(values < 0, "distances cannot be negative")
        refuse(np.diag(values.diagonal() != 0), "the diagonal must be 0")
        refuse(np.abs(values - values.T) > 1e-5 * values.max(), "the distance back differs")
        self._freeze(names=names, values=(values + values.T) / 2)

    @classmethod
    def _trusted(cls, names: tuple[str, ...], values: np.ndarray) -> "DistanceMatrix":
        """Take over, unchecked and uncopied, a C-ordered float64 matrix that skphylo itself computed."""
        matrix = cls.__new__(cls)
        matrix._freeze(names=names, values=values)
        return matrix

    def reorder(self, names: Iterable[str]) -> "DistanceMatrix":
        """The matrix of the given taxa, in the given order."""
        names = unique_names(names)
        rows = self.index(names)
        return self._trusted(names, self.values[np.ix_(rows, rows)])

    def __eq__(self, other: object) -> bool:
        if not isinstance(other, DistanceMatrix):
            return NotImplemented
        return self.names == other.names and np.array_equal(self.values, other.values)

    def __hash__(self) -> int:
        return hash(self.names)

    def __repr__(self) -> str:
        return f"DistanceMatrix({self.n_taxa} taxa)"
