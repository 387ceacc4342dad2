"""Training the chooser, on the trees that refinement itself arrives at."""

from collections.abc import Iterable
from typing import Any

import numpy as np
import torch
from skorch import NeuralNet
from skorch.callbacks import LRScheduler
from torch import Tensor
from torch.nn.functional import binary_cross_entropy_with_logits
from torch.optim.lr_scheduler import OneCycleLR

from skphylo.building import neighbor_joining
from skphylo.containers import Alignment, Tree
from skphylo.containers.slots import edges_from_first_tip
from skphylo.editing._consensus import split_masks
from skphylo.inference import network_distances
from skphylo.inference._refine import Verdict, representatives, search
from skphylo.networks import DistanceNetwork
from skphylo.networks.chooser import Chooser

Lessons = dict[str, np.ndarray]


def lessons(alignment: Alignment, truth: Tree, network: DistanceNetwork, chooser: Chooser, *, is_true: bool) -> Lessons:
    """Refine one alignment of four or more distinct sequences, and label what the chooser saw first and last.

    ``labels`` says for each edge which of its pairings are splits of `truth`, and whether it may teach the support.
    Only the final tree may, and only if `truth` `is_true`: agreeing with another estimate is easier than being right.
    """
    learned = network_distances(network, alignment)
    _, verdicts = search(alignment, neighbor_joining(learned, "bme"), learned, chooser)
    bits = {alignment.names[taxon]: 1 << row for row, taxon in enumerate(representatives(alignment).tolist())}
    truth.index(bits)  # refuses a tree that lacks a taxon
    sides, everything = split_masks(truth, [bits.get(name, 0) for name in truth.names]), sum(bits.values())
    splits = {*sides, *(everything ^ side for side in sides)}
    kept = verdicts[:: max(len(verdicts) - 1, 1)]
    labels = [[*true, is_true and verdict is kept[-1]] for verdict in kept for true in _true_pairings(verdict, splits)]
    return {
        "pairings": np.concatenate([verdict.pairings for verdict in kept]),
        "edges": np.concatenate([verdict.edges for verdict in kept]),
        "labels": np.array(labels, np.float32),
    }


def _true_pairings(verdict: Verdict, splits: set[int]) -> Iterable[list[bool]]:
    across, n_tips = verdict.across.tolist(), len(verdict.slots) + 3

    def children(slot: int) -> list[int]:
        return [across[slot - slot % 3 + (slot + step) % 3] for step in (1, 2)]

    clades: dict[int, int] = {}
    for slot in edges_from_first_tip(verdict.across)[::-1].tolist():
        clades[slot] = 1 << slot // 3 if slot < 3 * n_tips else sum(clades[child] for child in children(slot))
        clades[across[slot]] = clades[slot] ^ (2**n_tips - 1)
    for slot in verdict.slots.tolist():
        first, *others = (clades[child] for child in children(slot) + children(across[slot]))
        yield [first | other in splits for other in others]


def fit_chooser(chooser: Chooser, taught: list[Lessons], max_epochs: int, seed: int) -> float:
    """Train in place, and give the last epoch's loss."""
    arrays = {name: np.concatenate([lesson[name] for lesson in taught]) for name in taught[0]}
    tensors = [torch.from_numpy(arrays[name]) for name in ("pairings", "edges", "labels")]
    batches = _Batches(*tensors)
    schedule = LRScheduler(OneCycleLR, step_every="batch", max_lr=3e-3, total_steps=max_epochs * len(batches) + 1)
    net = NeuralNet(
        chooser,
        criterion=_Loss,
        optimizer=torch.optim.AdamW,
        optimizer__weight_decay=0.1,
        max_epochs=max_epochs,
        batch_size=None,
        train_split=None,
        callbacks=[schedule],
        verbose=0,
    )
    with torch.random.fork_rng(devices=[]):
        torch.default_generator.manual_seed(seed)
        net.initialize().notify("on_train_begin")
        net.fit_loop(batches)  # not `fit`, which swallows Ctrl-C
    chooser.eval()
    return net.history[-1, "train_loss"]


class _Batches(torch.utils.data.IterableDataset):
    def __init__(self, pairings: Tensor, edges: Tensor, labels: Tensor) -> None:
        self.pairings, self.edges, self.labels = pairings, edges, labels

    def __len__(self) -> int:
        return -(-len(self.labels) // 512)

    def __iter__(self) -> Any:
        for rows in torch.randperm(len(self.labels)).split(512):
            yield {"pairings": self.pairings[rows], "edges": self.edges[rows]}, self.labels[rows]


class _Loss(torch.nn.Module):
    def forward(self, outputs: tuple[Tensor, Tensor], labels: Tensor) -> Tensor:
        (logits, support), (true, teaches_support) = outputs, labels.split(3, dim=1)
        choice = -(logits.log_softmax(dim=1) * true).sum(dim=1).mean()
        return choice + binary_cross_entropy_with_logits(support, true[:, 0], teaches_support[:, 0])
