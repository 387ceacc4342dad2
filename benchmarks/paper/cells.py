"""One network, trained for so many CPU seconds and then scored."""

import math
import time
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np
from skorch.callbacks import Callback

import skphylo as ph
from skphylo.metrics import four_point_violation, triangle_violations
from skphylo.networks import new_network, read_tensors, write_tensors
from skphylo.simulation import Simulator
from skphylo.training import StopTraining, train

TEST_SITES = {"jc": 1000, "k2p": 1000, "hky": 1000, "lg": 1000, "lg_indel": 500}


@dataclass(frozen=True)
class Cell:
    """A network, and how it is trained: on a stream, or on a fixed set of `n_examples` in each stage."""

    name: str
    condition: str
    architecture: str
    options: dict = field(default_factory=dict)
    training: dict = field(default_factory=dict)
    n_examples: int | None = None


class Budget(Callback):
    """Let the learning rate follow the CPU time spent, and stop when it runs out. Checkpoints hold the count."""

    def __init__(self, seconds):
        self.seconds = seconds

    def on_epoch_begin(self, net, **_):
        last = net.history[-2] if len(net.history) > 1 else {"seconds": 0, "seen": 0}
        self.start, self.seen = time.process_time() - last["seconds"], last["seen"]

    def on_grad_computed(self, net, batch, **_):
        self.spent, self.seen = time.process_time() - self.start, self.seen + len(batch[1]["distances"])
        if (done := self.spent / self.seconds) >= 1:
            raise StopTraining
        for group in net.optimizer_.param_groups:
            group["lr"] = net.lr * min(done / 0.02, 1) * (1 + math.cos(math.pi * done)) / 2

    def on_epoch_end(self, net, **_):
        net.history.record("seconds", self.spent)
        net.history.record("seen", self.seen)


def train_for(seconds, network, data, checkpoint=None, **settings):
    """Train in place, and return how many alignments the network saw."""
    budget = Budget(seconds)
    train(network, data, max_epochs=10**6, epoch_size=100, callbacks=[budget], checkpoint=checkpoint, **settings)
    return budget.seen


def train_cell(cell: Cell, seconds: float, folder: Path):
    """The trained network, and how many alignments it saw. `folder` holds the checkpoints.

    Half of the time goes to small alignments, which are cheap. The best correction for saturation depends on the size,
    so the other half goes to alignments as long as those of the test.
    """
    n_sites = TEST_SITES[cell.condition]
    small, large = Simulator(cell.condition, (8, 16), 3 * n_sites // 10), Simulator(cell.condition, (14, 20), n_sites)
    network, seen = new_network(cell.architecture, small.alphabet, **cell.options), 0
    peak = cell.training.get("lr", 6e-3)
    for stage, (source, batch_size, lr) in enumerate([(small, 2, peak), (large, 1, peak / 3)]):
        done = folder / f"stage{stage}.safetensors"
        if not done.exists():
            rng = np.random.default_rng(stage)
            data = source if cell.n_examples is None else [source.draw(rng) for _ in range(cell.n_examples // 2)]
            settings = cell.training | {"batch_size": batch_size, "lr": lr, "seed": stage}
            count = train_for(seconds / 2, network, data, folder / f"stage{stage}.checkpoint", **settings)
            write_tensors(done, network.state_dict(), {"seen": count})
        weights, header = read_tensors(done)
        network.load_state_dict(weights)
        seen += header["seen"]
    return network.eval(), seen


def score_trees(trees, truths):
    """Each tree's normalised and weighted Robinson-Foulds distances."""
    pairs = list(zip(trees, truths, strict=True))
    return {
        "rf": [ph.robinson_foulds(*pair, normalize=True) for pair in pairs],
        "weighted_rf": [ph.weighted_robinson_foulds(*pair) for pair in pairs],
    }


def score_matrices(matrices, truths):
    """What the tables report of each matrix and of its trees."""
    joined, bionj = ([ph.neighbor_joining(matrix, method) for matrix in matrices] for method in ("nj", "bionj"))
    return score_trees(joined, truths) | {
        "bionj_rf": score_trees(bionj, truths)["rf"],
        "nj_to_bionj": score_trees(bionj, joined)["rf"],
        "triangles": [triangle_violations(matrix) for matrix in matrices],
        "four_point": [four_point_violation(matrix) for matrix in matrices[:20]],
    }
