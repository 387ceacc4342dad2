"""Learned distances as a `DistanceMatrix`."""

from os import PathLike
from typing import TYPE_CHECKING

import numpy as np

from skphylo._resources import thread_map
from skphylo.containers import Alignment, DistanceMatrix
from skphylo.distances import LEAST_SIGNAL, PairCounter, flagged, row_blocks, warn_saturated, warn_unshared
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
    matrix = np.empty((len(rows), len(rows)))

    def fill(start: int) -> None:
        values[rows[start : start + 64]].take(rows, axis=1, out=matrix[start : start + 64], mode="clip")

    thread_map(fill, range(0, len(rows), 64), n_jobs)
    return DistanceMatrix._trusted(alignment.names, matrix)


def neural_distances(alignment: Alignment, weights: "Weights" = None, n_jobs: int | None = 1) -> DistanceMatrix:
    """The distances of a network, a weights file or the shipped weights, with the warnings of the classic ones."""
    from skphylo.networks import DistanceNetwork, load_network, shipped_network  # torch is slow to import

    if weights is None:
        weights = shipped_network(alignment.alphabet.name)
    matrix = network_distances(
        weights if isinstance(weights, DistanceNetwork) else load_network(weights), alignment, n_jobs
    )
    counter = PairCounter(alignment.codes, alignment.alphabet)
    saturation = (1 - LEAST_SIGNAL) * (1 - 1 / alignment.alphabet.n_states)

    def inspect(rows: tuple[int, int]) -> list[tuple[int, int]]:
        compared, mismatches = counter.changes(*rows)
        return flagged(rows[0], (mismatches >= saturation * compared) & (compared > 0), compared == 0)

    if alignment.n_taxa > 1:
        saturated, unshared = zip(*thread_map(inspect, row_blocks(alignment.n_taxa), n_jobs), strict=True)
        warn_saturated(saturated, alignment.names)
        warn_unshared(unshared, alignment.names)
    return matrix
