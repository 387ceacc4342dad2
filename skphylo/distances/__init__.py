"""Pair counts, and the classic evolutionary distances."""

from skphylo.distances._blocks import block_pairs, fill_symmetric, row_blocks
from skphylo.distances._classic import CLASSIC_DISTANCES, check_distance, classic_distances
from skphylo.distances._counter import PairCounter
from skphylo.distances._unreliable import (
    LEAST_SIGNAL,
    MAX_DISTANCE,
    estimate_unshared,
    flagged,
    warn_saturated,
    warn_unshared,
)

__all__ = [
    "CLASSIC_DISTANCES",
    "LEAST_SIGNAL",
    "MAX_DISTANCE",
    "PairCounter",
    "block_pairs",
    "check_distance",
    "classic_distances",
    "estimate_unshared",
    "fill_symmetric",
    "flagged",
    "row_blocks",
    "warn_saturated",
    "warn_unshared",
]
