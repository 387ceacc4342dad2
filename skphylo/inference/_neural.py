"""Learned distances as a `DistanceMatrix`."""

from os import PathLike
from typing import TYPE_CHECKING

import numpy as np

from skphylo._compile import kernel
from skphylo.containers import Alignment, DistanceMatrix
from skphylo.distances import LEAST_SIGNAL, PairCounter, row_blocks, warn_saturated, warn_unshared
from skphylo.exceptions import InputError

if TYPE_CHECKING:
    from skphylo.networks import DistanceNetwork

    Weights = str | PathLike[str] | DistanceNetwork | None


def network_distances(network: "DistanceNetwork", alignment: Alignment, n_jobs: int | None = 1) -> DistanceMatrix:
    """What a network predicts, for every taxon."""
    if network.alphabet is not alignment.alphabet:
        raise InputError(f"the network is for {network.alphabet.name}, but the alignment is {alignment.alphabet.name}")
    values, rows = network.distances(alignment, n_jobs)
    if not np.isfinite(values.sum()):
        raise InputError("the network gave distances that are not finite: train it again with a lower learning rate")
    return DistanceMatrix._trusted(alignment.names, values[rows[:, None], rows])


def neural_distances(alignment: Alignment, weights: "Weights" = None, n_jobs: int | None = 1) -> DistanceMatrix:
    """The distances of a network, a weights file or the shipped weights, with the warnings of the classic ones."""
    from skphylo.networks import DistanceNetwork, load_network, shipped_network  # torch is slow to import

    if weights is None:
        weights = shipped_network(alignment.alphabet.name)
    matrix = network_distances(
        weights if isinstance(weights, DistanceNetwork) else load_network(weights), alignment, n_jobs
    )
    counter, found = PairCounter(alignment.codes, alignment.alphabet), np.zeros((2, 3), np.int64)
    saturation = (1 - LEAST_SIGNAL) * (1 - 1 / alignment.alphabet.n_states)
    for start, stop in row_blocks(alignment.n_taxa):
        _find_unreliable(counter.changes(start, stop), start, stop, saturation, found)
    for warn, (count, *pair) in zip((warn_saturated, warn_unshared), found.tolist(), strict=True):
        if count:
            warn(count, [alignment.names[taxon] for taxon in pair])
    return matrix


@kernel
def _find_unreliable(changes: np.ndarray, start: int, stop: int, saturation: float, found: np.ndarray) -> None:
    """Add to the count of the saturated pairs and to that of the unshared ones, and note one pair of each."""
    pair = 0
    for i in range(start, stop):
        for j in range(i):
            if changes[1, pair] >= saturation * changes[0, pair]:
                kind = int(changes[0, pair] == 0)
                found[kind, 0], found[kind, 1], found[kind, 2] = found[kind, 0] + 1, i, j
            pair += 1
