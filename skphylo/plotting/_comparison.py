"""Two trees face to face."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection

from skphylo.containers import Tree
from skphylo.editing import ladderize, root_at_midpoint
from skphylo.editing._ladderize import sort_clades
from skphylo.editing._root import root_like
from skphylo.io import as_tree
from skphylo.metrics import SplitHasher, robinson_foulds
from skphylo.plotting import _canvas
from skphylo.plotting._canvas import ACCENT, FAINT, FONT_SIZE, INK
from skphylo.plotting._tree import branch_lines, figure_size, fill_figure, layout, write


def plot_comparison(first: Any, second: Any, ax: Axes | None = None, *, titles: Sequence[str] = ("", "")) -> Axes:
    """Draw two trees face to face, with a line between equal tips, and mark each edge that the other tree lacks.

    Only the splits are compared. So the trees are drawn without their lengths, the second is rooted like the first,
    and clades are turned to make few lines cross.

    Parameters
    ----------
    first, second : Tree
        On the same tips.
    ax : matplotlib axes, optional
    titles : pair of str

    Returns
    -------
    matplotlib axes

    Examples
    --------
    >>> ax = plot_comparison("((a,b),c,(d,e));", "((a,c),b,(d,e));")
    >>> ax.texts[-1].get_text()
    'edges that only one tree has: 2'
    """
    first, second = as_tree(first), as_tree(second)
    distance = robinson_foulds(first, second)
    first = ladderize(root_at_midpoint(first) if first.has_lengths and not first.rooted else first)
    second = _facing(root_like(second, first), first)
    first = _facing(first, second)
    second = _facing(second, first)

    ax = ax or fill_figure(_canvas.new_axes(*figure_size(first, n_trees=2)))
    width, height = _canvas.size_in_points(ax)
    font = _canvas.fitting_font(height, first.n_taxa + 4)
    names = min((font * _canvas.widest([_canvas.printable(name) for name in first.names]) + 7) / width, 0.35)
    links = (1 - 2 * names) / 10
    tips, hasher = links + names, SplitHasher(first.names)  # x runs from -0.5 to 0.5
    row = max(1, first.n_taxa * 11 / height)
    for side, tree, other, title in ((-1, first, second, titles[0]), (1, second, first, titles[1])):
        x, y = layout(tree, to_scale=False)
        x = side * (0.49 - x / (x.max() or 1) * (0.49 - tips))
        ax.plot(*branch_lines(tree, x, y), color=INK, linewidth=0.3 + 0.06 * font)
        alone = np.flatnonzero(~np.isin(hasher(tree).hashes, hasher(other).hashes))
        edges = [[(x[tree.parents[node]], y[node]), (x[node], y[node])] for node in alone]
        ax.add_collection(LineCollection(edges, colors=ACCENT, linewidths=1 + 0.2 * font, zorder=3))
        style = {"color": INK, "ha": "left" if side < 0 else "right"}
        for tip, name in enumerate(tree.names if font else ()):
            write(ax, _canvas.printable(name), x[tip], y[tip], (-3 * side, 0), size=font, **style)
        write(ax, _canvas.printable(title), 0.49 * side, -1.4 * row, (0, 0), size=FONT_SIZE, weight="bold", **style)
    lines = [[(-links, left), (links, right)] for left, right in enumerate(second.index(first.names).tolist())]
    ax.add_collection(LineCollection(lines, colors=FAINT, linewidths=0.6))
    legend = f"edges that only one tree has: {distance}"
    write(ax, legend, 0, first.n_taxa - 1 + 1.4 * row, (0, 0), size=FONT_SIZE, color=ACCENT, ha="center")
    ax.set(xlim=(-0.5, 0.5), ylim=(first.n_taxa - 1 + 2.3 * row, -2.3 * row))
    ax.set_axis_off()
    return ax


def _facing(tree: Tree, other: Tree) -> Tree:
    """Order the clades by the mean row that their tips have in the other tree."""
    return sort_clades(tree, tree.clade_sums(other.index(tree.names)) / tree.clade_sums(1))
