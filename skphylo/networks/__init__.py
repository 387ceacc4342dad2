"""Distance networks as torch modules, their losses, and their weights files."""

from skphylo.networks._architectures import ARCHITECTURES, new_network
from skphylo.networks._base import DistanceNetwork, Encoding, Prediction
from skphylo.networks._compression import site_pattern_compression
from skphylo.networks._constructions import hamming_network, transitions_network
from skphylo.networks._divergences import logdet_divergence, von_neumann_divergence
from skphylo.networks._losses import LOSSES, Loss, Regularized
from skphylo.networks._pair_features import MOST_SITES, MOST_TAXA
from skphylo.networks._s_networks import SequenceNetwork
from skphylo.networks._sites import OwnNetwork, SiteNetwork
from skphylo.networks._targets import tree_targets
from skphylo.networks._weights import load_network, read_tensors, save_network, shipped_network, write_tensors

__all__ = [
    "ARCHITECTURES",
    "LOSSES",
    "MOST_SITES",
    "MOST_TAXA",
    "DistanceNetwork",
    "Encoding",
    "Loss",
    "OwnNetwork",
    "Prediction",
    "Regularized",
    "SequenceNetwork",
    "SiteNetwork",
    "hamming_network",
    "load_network",
    "logdet_divergence",
    "new_network",
    "read_tensors",
    "save_network",
    "shipped_network",
    "site_pattern_compression",
    "transitions_network",
    "tree_targets",
    "von_neumann_divergence",
    "write_tensors",
]
