"""Pictures of a fitted phylogenetic PCA in the space of its data: on the sphere, or as shapes."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection
from matplotlib.patches import Circle

from skphylo.exceptions import InputError
from skphylo.geometry import as_shapes, landmark_columns
from skphylo.plotting._canvas import ACCENT, FAINT, FONT_SIZE, INK, new_axes
from skphylo.plotting._pca import TIP, component_title, draw_dots, spanned_edges


def plot_tree_on_sphere(pca: Any, *, ax: Axes | None = None) -> Axes:
    """Draw the tips, the estimated tree and the first principal geodesic on a globe, seen from above the root.

    Edges are arcs of great circles, and the grid's lines are 30° apart. Tips on the far side are hollow.

    Examples
    --------
    >>> from geomstats.geometry.hypersphere import Hypersphere
    >>> from skphylo import TangentPhylogeneticPCA
    >>> pca = TangentPhylogeneticPCA("((a:1,b:1):1,c:2);", manifold=Hypersphere(2))
    >>> ax = plot_tree_on_sphere(pca.fit(np.eye(3), taxa=["a", "b", "c"]))
    """
    nodes, edges = pca.ancestral_states(), spanned_edges(pca)
    if not hasattr(pca, "manifold") or nodes.shape[1:] != (3,) or not np.allclose(np.linalg.norm(nodes, axis=1), 1):
        raise InputError("this picture needs a TangentPhylogeneticPCA on Hypersphere(2)")
    ax = ax or new_axes(5.5, 5.5, layout="constrained")
    longitude = np.arctan2(pca.root_[1], pca.root_[0])
    east = np.array([-np.sin(longitude), np.cos(longitude), 0])
    view = np.column_stack([east, np.cross(pca.root_, east), pca.root_])

    def draw(curves: np.ndarray, **style: Any) -> None:
        seen = curves @ view
        ax.add_collection(LineCollection(list(np.where(seen[..., 2:] >= 0, seen[..., :2], np.nan)), **style))

    up, around = np.radians(np.meshgrid(np.arange(-90, 91, 2), np.arange(0, 361, 2)))
    grid = np.stack([np.cos(up) * np.cos(around), np.cos(up) * np.sin(around), np.sin(up)], axis=-1)
    for lines in (grid[::15], grid.swapaxes(0, 1)[::15]):
        draw(lines, colors="#dddddd", linewidths=0.6, zorder=0)
    ax.add_patch(Circle((0, 0), 1, fill=False, color=FAINT))
    chords = np.linspace(nodes[edges[:, 0]], nodes[edges[:, 1]], 16, axis=1)
    draw(chords / np.linalg.norm(chords, axis=2, keepdims=True), colors=INK, linewidths=0.6, alpha=0.6, zorder=1)
    draw(pca.principal_geodesic(0)[None], colors=ACCENT, linewidths=1.3, label=component_title(pca, 0), zorder=3)
    tips = nodes[pca.tips_] @ view
    draw_dots(ax, tips[tips[:, 2] >= 0, :2], s=12, color=TIP, linewidths=0, label="tips", zorder=2)
    draw_dots(ax, tips[tips[:, 2] < 0, :2], s=12, facecolors="none", edgecolors=TIP, linewidths=0.6, zorder=2)
    ax.scatter(0, 0, s=130, marker="*", color=ACCENT, linewidths=0, label="root", zorder=4)
    ax.set(xlim=(-1.03, 1.03), ylim=(-1.03, 1.03), aspect="equal")
    return _finish(ax)


def plot_shapes(
    pca: Any,
    component: int = 0,
    *,
    links: Sequence[Sequence[int]] = (),
    ambient_dim: int | None = None,
    ax: Axes | None = None,
) -> Axes:
    """Draw the root's shape, and each landmark's path along a component from the lowest fitted score to the highest.

    A 3-D shape is seen in the plane in which the root is widest.

    Parameters
    ----------
    pca : PhylogeneticPCA or TangentPhylogeneticPCA
        Fitted on shapes.
    component : int
        Counted from 0.
    links : sequence of sequences of int
        Chains of landmarks to join with lines, counted from 0.
    ambient_dim : {2, 3}, optional
        Needed only if the shapes were rows of ``x1, y1, x2, ...`` without such names.
    ax : Axes, optional

    Examples
    --------
    >>> from skphylo import PhylogeneticPCA
    >>> pca = PhylogeneticPCA().fit([[0, 0, 2, 0, 0, 1], [0, 0, 2, 0, 1, 1]])
    >>> plot_shapes(pca, links=[(0, 1, 2, 0)], ambient_dim=2).get_title()
    'PC1 (100.0%)'
    """
    title, fitted = component_title(pca, component), pca.ancestral_scores()[pca.tips_, component]
    scores = np.append(np.linspace(fitted.min(), fitted.max(), 21), 0)
    shapes = pca.inverse_transform(np.outer(scores, np.eye(pca.n_components_)[component]))
    columns = landmark_columns(getattr(pca, "feature_names_in_", ()))
    shapes = as_shapes(shapes.reshape(-1, *pca.root_.shape) if columns is None else shapes[:, columns], ambient_dim)
    if shapes.shape[2] == 3:
        plane = np.linalg.svd(shapes[-1] - shapes[-1].mean(axis=0))[2][:2]
        shapes = shapes @ (plane * np.sign(plane[[0, 1], np.abs(plane).argmax(axis=1)])[:, None]).T
    ax = ax or new_axes(6, 4, layout="constrained")
    ax.add_collection(LineCollection(list(shapes[:-1].swapaxes(0, 1)), colors=FAINT, linewidths=1, zorder=1))
    for row, color, label in ((-1, INK, "root"), (0, TIP, f"{scores[0]:+.2g}"), (-2, ACCENT, f"{scores[-2]:+.2g}")):
        draw_dots(ax, shapes[row], s=14, color=color, label=label, zorder=2)
        ax.add_collection(LineCollection([shapes[row, list(chain)] for chain in links], colors=color, linewidths=0.8))
    ax.set_aspect("equal", adjustable="datalim")
    ax.set_title(title)
    return _finish(ax)


def _finish(ax: Axes) -> Axes:
    ax.set_axis_off()
    ax.legend(frameon=False, fontsize=FONT_SIZE, ncols=3, loc="upper center", bbox_to_anchor=(0.5, 0))
    return ax
