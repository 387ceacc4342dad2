"""Principal axes of independent contrasts."""

from typing import Any, NamedTuple

import numpy as np


class PrincipalAxes(NamedTuple):
    """The eigenvectors and eigenvalues of R = ZᵀZ / (n − 1), for contrasts Z whose columns were divided by `scale`."""

    axes: np.ndarray
    variances: np.ndarray
    scale: np.ndarray

    def noise_variance(self, n_components: int) -> float:
        """The mean variance in the directions that the first components leave out."""
        return float(self.variances[n_components:].sum() / max(1, len(self.scale) - n_components))

    def log_density(self, residuals: np.ndarray, spreads: np.ndarray | float, n_components: int) -> np.ndarray:
        """Of each row, under probabilistic PCA with its covariance multiplied by that row's spread."""
        residuals, axes = residuals / self.scale, self.axes[:n_components]
        floor = max(np.finfo(float).eps * self.variances[0], np.finfo(float).tiny)
        variances = np.maximum(self.variances[:n_components], floor)
        scores = residuals @ axes.T
        squares = (scores**2 / variances).sum(axis=1)
        log_determinant = np.log(variances).sum() + 2 * np.log(self.scale).sum()
        if n_left := len(self.scale) - n_components:
            noise = max(self.noise_variance(n_components), floor)
            squares += np.square(residuals - scores @ axes).sum(axis=1) / noise
            log_determinant += n_left * np.log(noise)
        return -(squares / spreads + log_determinant + len(self.scale) * np.log(2 * np.pi * spreads)) / 2


def principal_axes(contrasts: np.ndarray, *, correlation: bool = False) -> PrincipalAxes:
    """All min(n − 1, p) axes, by decreasing variance. R is never formed, so small variances keep their digits.

    Examples
    --------
    >>> principal_axes(np.array([[2.0, 0], [0, 4]])).variances
    array([8., 2.])
    """
    n_contrasts, n_traits = contrasts.shape
    factor = _triangular_factor(contrasts) / np.sqrt(n_contrasts)
    scale = np.linalg.norm(factor, axis=0) if correlation else np.ones(n_traits)
    _, deviations, axes = np.linalg.svd(factor / scale, full_matrices=False)
    return PrincipalAxes(axes, deviations**2, scale)


def _triangular_factor(rows: np.ndarray) -> np.ndarray:
    """The R of a QR decomposition, from those of blocks that fit the processor's cache."""
    size = max(2048, 8 * rows.shape[1])
    blocks: list[Any] = [np.linalg.qr(rows[start : start + size], mode="r") for start in range(0, len(rows), size)]
    return _triangular_factor(np.vstack(blocks)) if len(blocks) > 1 else blocks[0]
