"""The table from names to networks."""

from typing import Any

import torch

from skphylo.containers import Alphabet
from skphylo.exceptions import InputError
from skphylo.networks._base import DistanceNetwork
from skphylo.networks._pair_counts import PairCountsNetwork

ARCHITECTURES: dict[str, type[DistanceNetwork]] = {"pair_counts": PairCountsNetwork}


def new_network(architecture: str, alphabet: str | Alphabet, seed: int = 0, **options: Any) -> DistanceNetwork:
    """An untrained network. torch's global random state is left as it was."""
    if architecture not in ARCHITECTURES:
        raise InputError(f"the architecture must be one of {', '.join(ARCHITECTURES)}, not {architecture!r}")
    with torch.random.fork_rng(devices=[]):
        torch.manual_seed(seed)
        return ARCHITECTURES[architecture](alphabet, **options)
