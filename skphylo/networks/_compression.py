"""How far a network merges site patterns."""

import numpy as np
import torch

from skphylo.containers import Alignment
from skphylo.exceptions import InputError
from skphylo.networks._base import DistanceNetwork
from skphylo.networks._sites import SiteNetwork

_MOST_ROWS = 20


@torch.inference_mode()
def site_pattern_compression(network: DistanceNetwork, alignment: Alignment, decimals: int = 4) -> float:
    """The distinct site states of a sequence or pair in the last hidden layer, over the alignment's distinct columns.

    States are rounded to `decimals` places, and the count is the mean over at most 20 evenly spaced sequences or pairs.
    A network that mixes taxa keeps the columns apart, and has 1. With spatial layers even equal columns part, which
    gives more than 1.

    Examples
    --------
    >>> from skphylo.networks import hamming_network
    >>> site_pattern_compression(hamming_network(), Alignment("ab", ["AACCGG", "AACGGT"]))
    0.4
    """
    if not isinstance(network, SiteNetwork) or type(network).hidden is SiteNetwork.hidden:
        raise InputError(f"{type(network).__name__} has no hidden state for each site")
    hidden, shares = network.hidden(**network.as_batch(network.encode(alignment).inputs))
    states, used = hidden[0].cpu().numpy(), (shares > 1e-12).expand(hidden.shape[:3])[0].cpu().numpy()
    rows = range(0, len(states), -(-len(states) // _MOST_ROWS))
    counts = [len(np.unique(states[row, used[row]].round(decimals), axis=0)) for row in rows]
    return float(np.mean(counts) / len(alignment.patterns.weights))
