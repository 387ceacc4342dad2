"""Phylogenetic trees from learned distances, and phylogenetic PCA, as scikit-learn estimators."""

from importlib import import_module
from typing import Any

__version__ = "0.1.0"

# Names are imported on first use, so that nobody waits for torch or scikit-learn without needing them.
_PUBLIC = {
    "exceptions": "DataWarning InputError ParseError",
    "containers": "Alignment DistanceMatrix Tree",
    "io": "read_alignment read_distances read_table read_tps read_tree read_trees to_dendropy "
    "write_alignment write_distances write_table write_trees",
    "metrics": "pairwise_robinson_foulds pairwise_weighted_robinson_foulds robinson_foulds weighted_robinson_foulds",
    "geometry": "LandmarkManifold",
    "building": "neighbor_joining",
    "simulation": "Simulator brownian_motion make_alignments manifold_brownian_motion",
    "comparative": "species_means",
    "editing": "add_supports collapse consensus ladderize prune unroot "
    "root_at_midpoint root_at_minimum_variance root_at_outgroup",
    "inference": "bootstrap bootstrap_trees infer_folder infer_tree pairwise_distances "
    "reconstruct refine_tree species_tree",
    "plotting": "plot_comparison plot_distances plot_training plot_tree save_figure "
    "plot_biplot plot_phylomorphospace plot_scree plot_shapes plot_tree_on_sphere",
    "estimators._likelihood_refiner": "LikelihoodRefiner",
    "estimators._neighbor_joining": "NeighborJoining",
    "estimators._neural_distance": "NeuralDistanceEstimator",
    "estimators._pairwise_distance": "PairwiseDistance",
    "estimators._phylogenetic_pca": "PhylogeneticPCA",
    "estimators._procrustes": "Procrustes",
    "estimators._scorers": "rf_scorer",
    "estimators._tangent_pca": "TangentPhylogeneticPCA",
}
_MODULES = {name: module for module, names in _PUBLIC.items() for name in names.split()}
__all__ = sorted(_MODULES)


def __getattr__(name: str) -> Any:
    if name not in _MODULES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    globals()[name] = value = getattr(import_module(f"{__name__}.{_MODULES[name]}"), name)
    return value


def __dir__() -> list[str]:
    return __all__
