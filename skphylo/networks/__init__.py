"""Distance networks as torch modules, their losses, and their weights files."""

from skphylo.networks._architectures import ARCHITECTURES, new_network
from skphylo.networks._base import DistanceNetwork, Encoding, Prediction
from skphylo.networks._losses import LOSSES, Loss
from skphylo.networks._targets import tree_targets
from skphylo.networks._weights import load_network, read_tensors, save_network, shipped_network, write_tensors

__all__ = [
    "ARCHITECTURES",
    "LOSSES",
    "DistanceNetwork",
    "Encoding",
    "Loss",
    "Prediction",
    "load_network",
    "new_network",
    "read_tensors",
    "save_network",
    "shipped_network",
    "tree_targets",
    "write_tensors",
]
