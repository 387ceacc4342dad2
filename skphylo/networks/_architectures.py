"""The table from names to networks."""

from inspect import signature
from typing import Any

import torch

from skphylo.containers import Alphabet
from skphylo.exceptions import InputError
from skphylo.networks._base import DistanceNetwork
from skphylo.networks._constructions import ScalarNetwork
from skphylo.networks._p_networks import FullAttentionSP, HybridAttentionSP, PairInvariantP, SitesAttentionP
from skphylo.networks._pair_counts import PairCountsNetwork
from skphylo.networks._s_networks import FullAttentionS, FullInvariantS, SitesInvariantS, TaxaAttentionS

ARCHITECTURES: dict[str, type[DistanceNetwork]] = {
    "pair_counts": PairCountsNetwork,
    "sites_invariant_s": SitesInvariantS,
    "full_invariant_s": FullInvariantS,
    "sites_attention_p": SitesAttentionP,
    "hybrid_attention_sp": HybridAttentionSP,
    "full_attention_s": FullAttentionS,
    "full_attention_sp": FullAttentionSP,
    "pair_invariant_p": PairInvariantP,
    "taxa_attention_s": TaxaAttentionS,
    "scalar_p": ScalarNetwork,
}


def new_network(architecture: str, alphabet: str | Alphabet, seed: int = 0, **options: Any) -> DistanceNetwork:
    """An untrained network. torch's global random state is left as it was."""
    if architecture not in ARCHITECTURES:
        raise InputError(f"the architecture must be one of {', '.join(ARCHITECTURES)}, not {architecture!r}")
    known = list(signature(ARCHITECTURES[architecture]).parameters)[1:]
    if unknown := sorted(set(options) - set(known)):
        raise InputError(f"{architecture} has no option {', '.join(unknown)}: it takes {', '.join(known)}")
    with torch.random.fork_rng(devices=[]):
        torch.default_generator.manual_seed(seed)
        return ARCHITECTURES[architecture](alphabet, **options)
