"""Losses. Each maps a prediction and the batched `tree_targets` to a scalar."""

from collections.abc import Callable
from dataclasses import dataclass

import torch
from torch import Tensor

from skphylo.exceptions import InputError
from skphylo.networks._base import Prediction
from skphylo.networks._divergences import DIVERGENCES, logdet_divergence, von_neumann_divergence

Loss = Callable[[Prediction, dict[str, Tensor]], Tensor]


def relative_loss(prediction: Prediction, targets: dict[str, Tensor]) -> Tensor:
    """The mean relative error of the distances. Two substitutions pad each, since less cannot be measured."""
    truth = targets["distances"]
    known = truth.isfinite()
    truth = truth.nan_to_num()
    errors = (prediction.distances - truth).abs() / (truth + 2 / targets["n_sites"][:, None, None])
    return (errors * known).mean()


def edge_loss(prediction: Prediction, targets: dict[str, Tensor]) -> Tensor:
    """Ask that the true tree be a local optimum of minimum evolution, and that the distances stay near the true ones.

    Around each true edge AB|CD, the pairing's length is q = d(A, B) + d(C, D) under balanced weights. The loss is three
    times the cross-entropy of softmax(-q / τ) over the three pairings, plus the relative loss. τ is the sampling noise
    of q, times a factor that the network may give.
    """
    quartets = targets["quartets"]
    between = (quartets.flatten(1, 2) @ prediction.distances).view_as(quartets) @ quartets.mT
    pairings = between[..., 0, 1:] + between[..., [2, 1, 1], [3, 3, 2]]
    n_sites = targets["n_sites"][:, None, None]
    size = pairings.mean(dim=-1, keepdim=True) + 1 / n_sites
    log_temperature = (size / n_sites).log() / 2 - 1.5
    if prediction.temperature is not None:
        offset, slope = prediction.temperature[:, None, None].unbind(-1)
        relative_size = size / (prediction.distances.mean(dim=(1, 2), keepdim=True) + 1 / n_sites)
        log_temperature = log_temperature + offset + slope * relative_size.log()
    surprise = -(-pairings / log_temperature.exp()).log_softmax(dim=-1)[..., 0]
    resolved = quartets[:, :, 0].sum(dim=-1)
    return 3 * (surprise * resolved).sum() / max(resolved.numel(), 1) + relative_loss(prediction, targets)


def mae_loss(prediction: Prediction, targets: dict[str, Tensor]) -> Tensor:
    """The mean absolute error of the distances."""
    return _errors(prediction, targets).abs().mean()


def mse_loss(prediction: Prediction, targets: dict[str, Tensor]) -> Tensor:
    """The mean squared error of the distances."""
    return _errors(prediction, targets).square().mean()


def l21_loss(prediction: Prediction, targets: dict[str, Tensor]) -> Tensor:
    """The mean over the alignments of each one's root mean squared error."""
    errors = _errors(prediction, targets)
    return torch.linalg.vector_norm(errors, dim=1).mean() / errors.shape[1] ** 0.5


def smooth_max_loss(prediction: Prediction, targets: dict[str, Tensor], sharpness: float = 10.0) -> Tensor:
    """The Boltzmann operator on each alignment's absolute errors e: their mean, weighted by softmax(sharpness e)."""
    errors = _errors(prediction, targets).abs()
    return ((sharpness * errors).softmax(dim=1) * errors).sum(dim=1).mean()


def covariance_mse_loss(prediction: Prediction, targets: dict[str, Tensor]) -> Tensor:
    """The mean squared error of the covariance."""
    return torch.sub(*_covariances(prediction, targets)).square().mean()


def logdet_loss(prediction: Prediction, targets: dict[str, Tensor]) -> Tensor:
    """The LogDet divergence of the covariance from the true one, per taxon."""
    predicted, truth = _covariances(prediction, targets)
    return logdet_divergence(predicted, truth).mean() / truth.shape[-1]


def von_neumann_loss(prediction: Prediction, targets: dict[str, Tensor]) -> Tensor:
    """The von Neumann divergence of the covariance from the true one, per taxon."""
    predicted, truth = _covariances(prediction, targets)
    return von_neumann_divergence(predicted, truth).mean() / truth.shape[-1]


@dataclass(frozen=True)
class Regularized:
    """A loss on distances, plus a divergence per taxon between the predicted and the true exp(−γD).

    Parameters
    ----------
    loss : str
        A name in :data:`LOSSES`.
    divergence : {"logdet", "von_neumann"}
    gamma : float
    weight : float
        Of the divergence.

    Examples
    --------
    >>> Regularized("mae", "logdet") == LOSSES["mae+logdet"]
    True
    """

    loss: str = "mae"
    divergence: str = "logdet"
    gamma: float = 1.0
    weight: float = 0.1

    def __call__(self, prediction: Prediction, targets: dict[str, Tensor]) -> Tensor:
        if self.loss not in LOSSES or self.divergence not in DIVERGENCES or not self.gamma > 0:
            raise InputError(
                f"{self} needs a loss among {', '.join(LOSSES)}, a divergence among {', '.join(DIVERGENCES)}, "
                "and a positive gamma"
            )
        predicted, truth = ((-self.gamma * matrix).exp() for matrix in (prediction.distances, _distances(targets)))
        penalty = DIVERGENCES[self.divergence](predicted, truth).mean() / truth.shape[-1]
        return LOSSES[self.loss](prediction, targets) + self.weight * penalty


def _distances(targets: dict[str, Tensor]) -> Tensor:
    if targets["distances"].isnan().any():
        raise InputError("this loss needs a length on every edge of the target trees: only 'edge' can do without")
    return targets["distances"]


def _errors(prediction: Prediction, targets: dict[str, Tensor]) -> Tensor:
    """The error of each pair, of shape (batch, pairs)."""
    errors = prediction.distances - _distances(targets)
    first, second = torch.triu_indices(errors.shape[1], errors.shape[2], 1, device=errors.device)
    return errors[:, first, second]


def _covariances(prediction: Prediction, targets: dict[str, Tensor]) -> tuple[Tensor, Tensor]:
    if prediction.covariance is None:
        raise InputError(
            "this loss compares covariances, but the network gives only distances: use a sequence network with "
            "output='inner_product', or a regulariser such as 'mae+logdet'"
        )
    distances, depths = _distances(targets).double(), targets["depths"].double()
    if depths.isnan().any():
        raise InputError("a loss on covariances needs rooted trees as targets")
    return prediction.covariance, (depths[:, :, None] + depths[:, None] - distances) / 2


LOSSES: dict[str, Loss] = {
    "edge": edge_loss,
    "relative": relative_loss,
    "mae": mae_loss,
    "mse": mse_loss,
    "l21": l21_loss,
    "smooth_max": smooth_max_loss,
    "mae+logdet": Regularized("mae", "logdet"),
    "mae+von_neumann": Regularized("mae", "von_neumann"),
    "covariance_mse": covariance_mse_loss,
    "logdet": logdet_loss,
    "von_neumann": von_neumann_loss,
}
