"""Pictures. Each function takes and returns matplotlib axes."""

from skphylo.plotting._canvas import save_figure
from skphylo.plotting._comparison import plot_comparison
from skphylo.plotting._distances import plot_distances
from skphylo.plotting._pca import plot_biplot, plot_phylomorphospace, plot_scree
from skphylo.plotting._pca_geometry import plot_shapes, plot_tree_on_sphere
from skphylo.plotting._training import plot_training
from skphylo.plotting._tree import notebook_svg, plot_tree

__all__ = [
    "notebook_svg",
    "plot_biplot",
    "plot_comparison",
    "plot_distances",
    "plot_phylomorphospace",
    "plot_scree",
    "plot_shapes",
    "plot_training",
    "plot_tree",
    "plot_tree_on_sphere",
    "save_figure",
]
