"""Examples, encoded and batched by shape."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np
import torch

from skphylo.containers import Alignment, DistanceMatrix, Tree
from skphylo.exceptions import InputError
from skphylo.networks import DistanceNetwork, tree_targets
from skphylo.training._sources import Example, Source

Arrays = dict[str, np.ndarray]
Batch = tuple[dict[str, torch.Tensor], dict[str, torch.Tensor]]


class Epochs(torch.utils.data.IterableDataset):
    """The batches of one epoch after another. An epoch depends only on the seed and its number, so a run can resume.

    An alignment with fewer than four distinct sequences has no internal edge to learn from, and is passed over.
    """

    def __init__(
        self, network: DistanceNetwork, data: Source | Sequence[Example], size: int, batch_size: int, seed: int
    ) -> None:
        self.network, self.batch_size, self.seed, self.epoch = network, batch_size, seed, 0
        self.source = data if isinstance(data, Source) else None
        self.encoded = [] if isinstance(data, Source) else list(filter(None, map(self._encode, data)))
        self.size = size if self.source is not None else len(self.encoded)

    def __iter__(self) -> Iterator[Batch]:
        rng = np.random.default_rng([self.seed, self.epoch])
        generators: Any = torch.default_generator if self.network.device.type == "cpu" else torch  # or every device's
        generators.manual_seed(int(rng.integers(2**31)))
        if self.source is not None:
            examples = filter(None, (self._encode(self.source.draw(rng)) for _ in range(self.size)))
        else:
            examples = filter(None, (self.encoded[index] for index in rng.permutation(self.size)))
        waiting: dict[int, list[tuple[Arrays, Arrays]]] = defaultdict(list)
        for example in examples:
            n_rows = len(example[1]["distances"])
            waiting[n_rows].append(example)
            if len(waiting[n_rows]) == self.batch_size:
                yield _collate(waiting[n_rows])
                waiting[n_rows] = []
        if not waiting:
            raise InputError("training needs alignments with at least four distinct sequences")
        yield from map(_collate, filter(None, waiting.values()))

    def _encode(self, example: Example) -> tuple[Arrays, Arrays] | None:
        alignment, tree = example
        if alignment.alphabet is not self.network.alphabet:
            raise InputError(f"the network is for {self.network.alphabet.name}, but the alignments are not")
        if len(alignment.patterns.codes) < 4:
            return None
        inputs, rows = self.network.encode(alignment)
        if isinstance(tree, DistanceMatrix):
            return inputs, _matrix_targets(alignment, tree, rows)
        targets = tree_targets(alignment, tree, rows)
        if self.network.gives_covariance:
            targets["depths"] = _depths(tree)[tree.index(_row_names(alignment, rows))]
        return inputs, targets


def _row_names(alignment: Alignment, rows: np.ndarray) -> list[str]:
    return [alignment.names[taxon] for taxon in np.unique(rows, return_index=True)[1]]


def _matrix_targets(alignment: Alignment, matrix: DistanceMatrix, rows: np.ndarray) -> Arrays:
    """The targets of a tree that has these paths, but no resolved edge and no root."""
    distances = matrix.reorder(_row_names(alignment, rows)).values.astype(np.float32)
    return {
        "distances": distances,
        "quartets": np.zeros((len(distances) - 3, 4, len(distances)), np.float32),
        "n_sites": np.array(alignment.n_sites, np.float32),
        "depths": np.full(len(distances), np.nan),
    }


def _depths(tree: Tree) -> np.ndarray:
    """Each node's distance from the root, or NaN if there is none."""
    depths = np.full(tree.n_nodes, 0.0 if tree.rooted else np.nan)
    for node in range(tree.n_nodes - 2, -1, -1):
        depths[node] = depths[tree.parents[node]] + tree.lengths[node]
    return depths


def _collate(examples: list[tuple[Arrays, Arrays]]) -> Batch:
    inputs, targets = (
        {name: _stack([a[name] for a in side]) for name in side[0]} for side in zip(*examples, strict=True)
    )
    return inputs, targets


def _stack(arrays: list[np.ndarray]) -> torch.Tensor:
    stacked = np.zeros((len(arrays), *map(max, zip(*(a.shape for a in arrays), strict=True))), arrays[0].dtype)
    for index, array in enumerate(arrays):
        stacked[index, ...][tuple(map(slice, array.shape))] = array
    return torch.from_numpy(stacked)
