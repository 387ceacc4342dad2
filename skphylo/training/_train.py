"""One training run, through skorch."""

import secrets
import zlib
from collections.abc import Sequence
from os import PathLike
from typing import Any

import torch
from skorch import NeuralNet
from skorch.callbacks import EarlyStopping, EpochTimer, GradientNormClipping, PassthroughScoring

from skphylo.containers import DistanceMatrix
from skphylo.exceptions import InputError
from skphylo.networks import LOSSES, DistanceNetwork, Loss
from skphylo.training._batches import Epochs
from skphylo.training._callbacks import Checkpoint, Schedule, StopIfDiverged, StopTraining, Validation, epoch_rows
from skphylo.training._muon import Muon
from skphylo.training._sources import Example, Source

OPTIMIZERS = {"muon": Muon, "adamw": torch.optim.AdamW, "adam": torch.optim.Adam}


def train(
    network: DistanceNetwork,
    data: Source | Sequence[Example],
    *,
    loss: str | Loss = "edge",
    max_epochs: int = 10,
    epoch_size: int = 1000,
    batch_size: int = 8,
    optimizer: str | type[torch.optim.Optimizer] = "muon",
    lr: float = 5e-3,
    weight_decay: float = 0.01,
    validation: Sequence[Example] = (),
    patience: int | None = None,
    checkpoint: str | PathLike[str] | None = None,
    callbacks: Sequence[Any] = (),
    device: str | torch.device = "cpu",
    seed: int | None = 0,
    verbose: bool = False,
) -> list[dict[str, Any]]:
    """Train a network in place, and return one row of figures for each epoch.

    :class:`~skphylo.NeuralDistanceEstimator` describes the arguments. torch's global random state is left as it was.
    """
    if patience and not len(validation):
        raise InputError("patience needs a validation set to stop on")
    if min(max_epochs, epoch_size, batch_size) < 1:
        raise InputError("max_epochs, epoch_size and batch_size must be positive")
    loss_function, optimizer_class = _look_up("loss", loss, LOSSES), _look_up("optimizer", optimizer, OPTIMIZERS)
    epochs = Epochs(network, data, epoch_size, batch_size, secrets.randbits(31) if seed is None else seed)
    steps = [GradientNormClipping(1.0), StopIfDiverged()]
    steps += [*([Validation(validation, patience)] if len(validation) else []), *callbacks]
    if checkpoint is not None:
        settings = (max_epochs, epochs.size, batch_size, lr, weight_decay, patience, seed)
        run = {
            "network": repr((type(network).__name__, network.alphabet, network.options)),
            "data": repr(data) if isinstance(data, Source) else _checksum(data),
            "settings": repr((*settings, getattr(loss_function, "__name__", repr(loss)), optimizer_class.__name__)),
        }
        if patience:
            run["validation"] = _checksum(validation)
        if seed is not None:  # otherwise a new network starts anywhere
            run["starting weights"] = str(zlib.crc32(b"".join(map(_bytes, network.state_dict().values()))))
        steps.append(Checkpoint(checkpoint, run))
    net = _Net(
        network,
        criterion=_Criterion(loss_function),
        optimizer=optimizer_class,
        optimizer__weight_decay=weight_decay,
        lr=lr,
        max_epochs=max_epochs,
        train_split=None,
        callbacks=[*steps, Schedule(epochs, max_epochs, verbose)],
        device=device,
    )
    with torch.random.fork_rng(range(torch.cuda.device_count() * (torch.device(device).type == "cuda"))):
        net.initialize()
        net.best_weights = {}
        if isinstance(steps[-1], Checkpoint):
            steps[-1].resume(net)
        net.notify("on_train_begin", X=epochs, y=None)
        try:  # not `fit`, which swallows Ctrl-C
            net.fit_loop(epochs, epochs=max_epochs - len(net.history))
        except StopTraining:
            pass
        except KeyboardInterrupt:  # skorch's own early stopping raises this too
            if not any(isinstance(step, EarlyStopping) and step.misses_ >= step.patience for _, step in net.callbacks_):
                raise
        net.notify("on_train_end", X=epochs, y=None)
    network.eval()
    return epoch_rows(net)


def _look_up(what: str, choice: Any, table: dict[str, Any]) -> Any:
    if not (callable(choice) or choice in table):
        raise InputError(f"{what} must be one of {', '.join(table)}, or your own, not {choice!r}")
    return table.get(choice, choice)


def _checksum(examples: Sequence[Example]) -> str:
    checksum = 0
    for alignment, truth in examples:
        target = truth.values.tobytes() if isinstance(truth, DistanceMatrix) else truth.to_newick().encode()
        checksum = zlib.crc32(alignment.codes.tobytes() + target, checksum)
    return str(checksum)


def _bytes(tensor: torch.Tensor) -> bytes:
    return tensor.cpu().numpy().tobytes()


class _Criterion(torch.nn.Module):
    def __init__(self, loss: Loss) -> None:
        super().__init__()
        self.loss = loss

    def forward(self, prediction: Any, targets: dict[str, torch.Tensor]) -> torch.Tensor:
        return self.loss(prediction, targets)


class _Net(NeuralNet):
    """A skorch net for batches that come ready-made."""

    def get_default_callbacks(self) -> list[tuple[str, Any]]:
        return [("epoch_timer", EpochTimer()), ("train_loss", PassthroughScoring("train_loss", on_train=True))]

    def get_iterator(self, dataset: Epochs | None, training: bool = False) -> Epochs | None:
        return dataset

    def on_epoch_begin(self, net: NeuralNet, **arguments: Any) -> None:
        if self.history:
            self.history[-1]["batches"] = []  # a long run would hold millions
        super().on_epoch_begin(net, **arguments)
