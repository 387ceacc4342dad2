"""The skorch callbacks of a training run."""

import math
from collections.abc import Sequence
from os import PathLike
from pathlib import Path
from typing import Any

import numpy as np
import torch
from skorch import NeuralNet
from skorch.callbacks import Callback, LRScheduler
from tqdm.auto import tqdm

from skphylo.building import neighbor_joining
from skphylo.exceptions import InputError
from skphylo.inference import network_distances
from skphylo.metrics import robinson_foulds
from skphylo.networks import read_tensors, write_tensors
from skphylo.training._batches import Epochs
from skphylo.training._sources import Example


class StopTraining(Exception):
    """Raise this in a callback to end a run early, with the weights as they are or, under a patience, the best."""


class Schedule(Callback):
    """Tell the batches their epoch, show the progress, and let the learning rate rise and then fall as a cosine.

    The rate is left alone if a skorch ``LRScheduler`` is among the callbacks.
    """

    def __init__(self, epochs: Epochs, max_epochs: int, verbose: bool) -> None:
        self.epochs, self.max_epochs, self.verbose = epochs, max_epochs, verbose

    def on_train_begin(self, net: NeuralNet, **_: Any) -> None:
        self.sets_rate_ = not any(isinstance(step, LRScheduler) for _, step in net.callbacks_)
        total, done = self.max_epochs * self.epochs.size, len(net.history) * self.epochs.size
        self.bar_ = tqdm(total=total, initial=done, unit=" alignments", disable=not self.verbose, mininterval=1)

    def on_epoch_begin(self, net: NeuralNet, **_: Any) -> None:
        self.epochs.epoch = len(net.history) - 1
        self.seen_ = self.epochs.epoch * self.epochs.size

    def on_batch_begin(self, net: NeuralNet, batch: Any, **_: Any) -> None:
        size, total = len(batch[1]["distances"]), self.max_epochs * self.epochs.size
        factor = min(1, (self.seen_ + size) / (0.02 * total)) * (1 + math.cos(math.pi * self.seen_ / total)) / 2
        for group in net.optimizer_.param_groups if self.sets_rate_ else ():
            group["lr"] = net.lr * factor
        self.seen_ += size
        self.bar_.update(size)

    def on_epoch_end(self, net: NeuralNet, **_: Any) -> None:
        self.bar_.set_postfix(
            {key: net.history[-1, key] for key in ("train_loss", "valid_rf") if key in net.history[-1]}
        )

    def on_train_end(self, net: NeuralNet, **_: Any) -> None:
        self.bar_.close()


class Validation(Callback):
    """Record ``valid_rf``, the mean normalised RF of the neighbor-joining trees.

    With a `patience`, stop after that many epochs without a new best, and end with the best weights.
    """

    def __init__(self, examples: Sequence[Example], patience: int | None) -> None:
        self.examples, self.patience = examples, patience

    def on_epoch_begin(self, net: NeuralNet, **_: Any) -> None:
        errors = net.history[:-1, "valid_rf"] if len(net.history) > 1 else []
        if self.patience and errors and len(errors) - np.argmin(errors) > self.patience:
            net.history.pop()
            raise StopTraining

    def on_epoch_end(self, net: NeuralNet, **_: Any) -> None:
        network = net.module_.eval()
        trees = ((neighbor_joining(network_distances(network, a)), truth) for a, truth in self.examples)
        net.history.record("valid_rf", float(np.mean([robinson_foulds(*pair, normalize=True) for pair in trees])))
        if self.patience and np.argmin(net.history[:, "valid_rf"]) == len(net.history) - 1:
            net.best_weights = {name: values.clone() for name, values in network.state_dict().items()}

    def on_train_end(self, net: NeuralNet, **_: Any) -> None:
        if net.best_weights:
            net.module_.load_state_dict(net.best_weights)


class StopIfDiverged(Callback):
    """Fail at the first loss that is not finite, before it can reach a checkpoint."""

    def on_batch_end(self, net: NeuralNet, loss: torch.Tensor, **_: Any) -> None:
        if not loss.isfinite():
            raise InputError(f"the loss became {loss.item()} in epoch {len(net.history)}: lower lr from {net.lr:g}")


class Checkpoint(Callback):
    """Save the run after every epoch. `run` describes the data and the settings."""

    def __init__(self, path: str | PathLike[str], run: dict[str, str]) -> None:
        self.path, self.run = path, run

    def resume(self, net: NeuralNet) -> None:
        """Take the run up again if the file exists. This comes before training begins, when callbacks read history."""
        if not Path(self.path).exists():
            return
        tensors, header = read_tensors(self.path)
        if "run" not in header:
            raise InputError(f"{self.path} holds weights, and is no checkpoint: name another file")
        if changed := [key for key, value in header["run"].items() if self.run.get(key) != value]:
            raise InputError(f"{self.path} is from a run with other {', '.join(changed)}: delete it, or name another")
        parts: dict[str, dict[str, torch.Tensor]] = {}
        for key, values in tensors.items():
            part, name = key.split("/")
            parts.setdefault(part, {})[name] = values
        net.module_.load_state_dict(parts.pop("weights"))
        net.best_weights = parts.pop("best", {})
        state = {int(index): values for index, values in parts.items()}
        net.optimizer_.load_state_dict(net.optimizer_.state_dict() | {"state": state})
        net.history.extend(row | {"batches": []} for row in header["history"])
        dict(net.callbacks_)["train_loss"].best_score_ = min(net.history[:, "train_loss"])

    def on_epoch_end(self, net: NeuralNet, **_: Any) -> None:
        weights = {name: values.clone() for name, values in net.module_.state_dict().items()}  # some may be tied
        parts = {"weights": weights, "best": net.best_weights} | net.optimizer_.state_dict()["state"]
        tensors = {
            f"{part}/{name}": t for part, state in parts.items() for name, t in state.items() if torch.is_tensor(t)
        }
        write_tensors(self.path, tensors, {"run": self.run, "history": epoch_rows(net)})


def epoch_rows(net: NeuralNet) -> list[dict[str, Any]]:
    """The history without its batches."""
    return [{key: value for key, value in row.items() if key != "batches"} for row in net.history]
