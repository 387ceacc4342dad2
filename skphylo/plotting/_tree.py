"""A tree with its supports and a scale bar."""

import io
import math
from collections.abc import Mapping
from typing import Any

import matplotlib as mpl
import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.transforms import offset_copy

from skphylo.containers import Tree
from skphylo.io import as_tree
from skphylo.plotting import _canvas
from skphylo.plotting._canvas import ACCENT, FONT_SIZE, INK, MAX_INCHES, PLAIN, ROW_HEIGHT

_MARGIN_ROWS = 4  # for the scale bar, and some air
_HALO = {"boxstyle": "square,pad=0.03", "facecolor": "white", "edgecolor": "none", "alpha": 0.85}
_MOST_TIPS_IN_A_NOTEBOOK = 500


def plot_tree(
    tree: Any, ax: Axes | None = None, *, supports: bool = True, lengths: bool = True, colors: Mapping[str, Any] = {}
) -> Axes:
    """Draw a tree from left to right, with its first tip at the top.

    A new figure grows with the tree, so that every name stays readable. In axes that you pass, the names shrink to
    fit, and are left out below 3 points.

    Parameters
    ----------
    tree : Tree
    ax : matplotlib axes, optional
    supports : bool
        Whether to write the supports and the labels of internal nodes.
    lengths : bool
        Whether to draw the branches to scale. Otherwise, or if the tree has no lengths, the tips line up.
    colors : mapping from str to a matplotlib color, optional
        The colors of some of the names.

    Returns
    -------
    matplotlib axes

    Examples
    --------
    >>> ax = plot_tree("((a:1,b:2)0.9:1,c:1,d:3);")
    >>> [text.get_text() for text in ax.texts]
    ['a', 'b', 'c', 'd', '0.9', '0.5']
    """
    tree = as_tree(tree)
    tree.index(colors)  # refuses a name that the tree lacks
    ax = ax or fill_figure(_canvas.new_axes(*figure_size(tree)))
    to_scale = lengths and tree.has_lengths and bool((tree.lengths[:-1] > 0).any())
    x, y = layout(tree, to_scale=to_scale)
    width, height = _canvas.size_in_points(ax)
    font = _canvas.fitting_font(height, tree.n_taxa + _MARGIN_ROWS)
    ax.plot(*branch_lines(tree, x, y), color=INK, linewidth=0.3 + 0.07 * font, solid_capstyle="projecting")

    names = [_canvas.printable(name) for name in tree.names]
    if font:
        for tip, name in enumerate(names):
            write(ax, name, x[tip], y[tip], (3, 0), size=font, color=colors.get(tree.names[tip], INK))
    if font and supports:
        for node, value in enumerate(tree.supports[tree.n_taxa : -1].tolist(), tree.n_taxa):
            if label := tree.labels.get(node, "" if math.isnan(value) else f"{round(value, 2):g}"):
                style = {"size": 0.75 * font, "color": ACCENT, "ha": "right", "va": "baseline", "bbox": _HALO}
                write(ax, _canvas.printable(label), x[node], y[node], (-1.5, 2.2), **style)

    depth, left, right = x.max() or 1.0, 2.5 * font + 2, min(font * _canvas.widest(names) + 6, 0.7 * width)
    per_point, row = depth / max(width - left - right, 1), max(1, tree.n_taxa * 11 / height)
    ax.set(xlim=(-left * per_point, depth + right * per_point), ylim=(tree.n_taxa - 1 + 3 * row, -row))
    if to_scale:
        _scale_bar(ax, depth, tree.n_taxa - 1 + 1.3 * row)
    ax.set_axis_off()
    return ax


def figure_size(tree: Tree, n_trees: int = 1) -> tuple[float, float]:
    """The inches that a figure needs to show every name in full size."""
    names = FONT_SIZE * _canvas.widest([_canvas.printable(name) for name in tree.names]) / 72
    branches = min(3 + tree.n_taxa / 15, 10 / n_trees)
    rows = (tree.n_taxa + _MARGIN_ROWS + 1) * FONT_SIZE * ROW_HEIGHT / 72
    return n_trees * (branches + min(names, 8)), min(max(rows, 1.5), MAX_INCHES)


def fill_figure(ax: Axes) -> Axes:
    """Let the axes take up their whole figure."""
    ax.set_position((0, 0, 1, 1))
    return ax


def layout(tree: Tree, *, to_scale: bool) -> tuple[np.ndarray, np.ndarray]:
    """Each node's distance from the root and its row. Negative lengths are drawn as 0."""
    parents, first, last = tree.parents.tolist(), [math.inf] * tree.n_nodes, [-math.inf] * tree.n_nodes
    for row, tip in enumerate(tree.preorder[tree.preorder < tree.n_taxa].tolist()):
        first[tip] = last[tip] = row
    levels = [0] * tree.n_nodes
    for node, parent in enumerate(parents[:-1]):
        middle = (first[node] + last[node]) / 2
        first[parent], last[parent] = min(first[parent], middle), max(last[parent], middle)
        levels[parent] = max(levels[parent], levels[node] + 1)
    x = levels[-1] - np.array(levels, np.float64)
    if to_scale:
        for node in range(tree.n_nodes - 2, -1, -1):
            x[node] = x[parents[node]] + max(tree.lengths[node], 0)
    return x, (np.array(first) + np.array(last)) / 2


def branch_lines(tree: Tree, x: np.ndarray, y: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """One broken line through the elbows of all branches."""
    parents, gaps = tree.parents[:-1], np.full(tree.n_nodes - 1, np.nan)
    xs, ys = [x[parents], x[parents], x[:-1], gaps], [y[parents], y[:-1], y[:-1], gaps]
    return np.column_stack(xs).ravel(), np.column_stack(ys).ravel()


def write(ax: Axes, text: str, x: float, y: float, offset: tuple[float, float], **style: Any) -> None:
    """Put plain text some points away from a position."""
    transform = offset_copy(ax.transData, ax.figure.figure, *offset, units="points")
    style.setdefault("va", "center")
    ax.text(x, y, text, transform=transform, **PLAIN, **style)


def _scale_bar(ax: Axes, depth: float, y: float) -> None:
    power = 10.0 ** math.floor(math.log10(depth / 4))
    length = max(step * power for step in (1, 2, 5) if step == 1 or step * power <= depth / 4)
    ax.plot([0, length], [y, y], color=INK, linewidth=0.9, marker="|", markersize=4)
    write(ax, f"{length:g}", length / 2, y, (0, -3), size=FONT_SIZE, ha="center", va="top", color=INK)


def notebook_svg(tree: Tree) -> str | None:
    """The picture that a notebook shows, or None for a tree so large that nobody wants it unasked."""
    if tree.n_taxa > _MOST_TIPS_IN_A_NOTEBOOK:
        return None
    figure, text = Figure(figure_size(tree)), io.StringIO()
    plot_tree(tree, fill_figure(figure.add_subplot()))
    with mpl.rc_context({"svg.fonttype": "none"}):
        figure.savefig(text, format="svg", metadata={"Date": None})
    return text.getvalue()
