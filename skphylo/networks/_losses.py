"""Losses. Each maps a prediction and the batched `tree_targets` to a scalar."""

from collections.abc import Callable

from torch import Tensor

from skphylo.networks._base import Prediction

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


LOSSES: dict[str, Loss] = {"edge": edge_loss, "relative": relative_loss}
