"""Bregman divergences between symmetric matrices, φ(X) − φ(Y) − tr(φ′(Y) (X − Y)), where φ sums over eigenvalues.

Only X's eigenvalues carry a gradient, never its eigenvectors, so repeated eigenvalues do no harm. Both matrices get a
ridge, which makes singular ones definite. Below half the ridge φ goes on as its tangent, so an X that is not even
semi-definite has a finite divergence, whose gradient leads back into the cone.
"""

from collections.abc import Callable

import torch
from torch import Tensor

Spectral = Callable[[Tensor], Tensor]


def logdet_divergence(x: Tensor, y: Tensor, ridge: float = 1e-3) -> Tensor:
    """Stein's loss, tr(X Y⁻¹) − log det(X Y⁻¹) − n, for batches of matrices. Y is a constant.

    `ridge`, times the mean of Y's diagonal, is added to both diagonals.

    Examples
    --------
    >>> round(logdet_divergence(2 * torch.eye(3), torch.eye(3)).item(), 2)
    0.92
    """
    return _bregman(lambda values: -values.log(), lambda values: -1 / values, x, y, ridge)


def von_neumann_divergence(x: Tensor, y: Tensor, ridge: float = 1e-3) -> Tensor:
    """tr(X log X − X log Y − X + Y), with the arguments of `logdet_divergence`.

    Examples
    --------
    >>> round(von_neumann_divergence(2 * torch.eye(3), torch.eye(3)).item(), 2)
    1.16
    """
    return _bregman(lambda values: values * values.log() - values, torch.log, x, y, ridge)


def _bregman(phi: Spectral, slope: Spectral, x: Tensor, y: Tensor, ridge: float) -> Tensor:
    x, y = x.double(), y.detach().double()
    shift = ridge * y.diagonal(dim1=-2, dim2=-1).mean(dim=-1, keepdim=True).clamp(min=1e-6)
    ours = torch.linalg.eigvalsh(x) + shift
    theirs, vectors = torch.linalg.eigh(y)
    theirs, floored = theirs.clamp(min=0) + shift, ours.maximum(shift / 2)
    gaps = (vectors * ((x - y) @ vectors)).sum(dim=-2)
    return (phi(floored) + slope(floored) * (ours - floored) - phi(theirs) - slope(theirs) * gaps).sum(dim=-1)


DIVERGENCES = {"logdet": logdet_divergence, "von_neumann": von_neumann_divergence}
