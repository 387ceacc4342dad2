"""A heat map of distances."""

from typing import Any

from matplotlib.axes import Axes

from skphylo.building import neighbor_joining
from skphylo.editing import ladderize, root_at_midpoint
from skphylo.exceptions import InputError, listing
from skphylo.io import as_distance_matrix, as_tree
from skphylo.plotting import _canvas
from skphylo.plotting._canvas import FONT_SIZE, PLAIN, ROW_HEIGHT, SMALLEST_FONT

_LARGEST_SIDE = 12.0  # inches


def plot_distances(matrix: Any, tree: Any = None, ax: Axes | None = None, *, cmap: Any = "viridis") -> Axes:
    """Draw a distance matrix with its taxa in the order of a tree, so that clades show as blocks.

    Names are left out where they would be too small to read: in a new figure, past about 200 taxa.

    Parameters
    ----------
    matrix : DistanceMatrix
    tree : Tree, optional
        By default the matrix's neighbor-joining tree, rooted at its midpoint.
    ax : matplotlib axes, optional
    cmap : str or matplotlib colormap

    Returns
    -------
    matplotlib axes

    Examples
    --------
    >>> from skphylo import Tree
    >>> ax = plot_distances(Tree.from_newick("((a:1,b:1):1,c:2);").distances(), "(c,(b,a));")
    >>> [label.get_text() for label in ax.get_yticklabels()]
    ['c', 'b', 'a']
    """
    matrix = as_distance_matrix(matrix)
    tree = ladderize(root_at_midpoint(neighbor_joining(matrix))) if tree is None else as_tree(tree)
    if absent := sorted(set(matrix.names) - set(tree.names)):
        raise InputError(f"the tree lacks these taxa of the matrix: {listing(absent)}")
    tips, present = [tree.names[tip] for tip in tree.preorder if tip < tree.n_taxa], set(matrix.names)
    matrix = matrix.reorder(name for name in tips if name in present)
    names = [_canvas.printable(name) for name in matrix.names]
    if ax is None:
        side = min(max(matrix.n_taxa * FONT_SIZE * ROW_HEIGHT / 72, 2.5), _LARGEST_SIDE)
        margin = 0.2 + min(_canvas.fitting_font(72 * side, matrix.n_taxa) * _canvas.widest(names) / 72, 8)
        width, height = margin + 1.06 * side + 0.9, margin + side + 0.2
        ax = _canvas.new_axes(width, height)
        ax.set_position((margin / width, margin / height, side / width, side / height))
    font = _canvas.fitting_font(min(_canvas.size_in_points(ax)), matrix.n_taxa)
    image = ax.imshow(matrix.values, cmap=cmap, vmin=0)
    names = names if font else []
    ax.set_xticks(range(len(names)), names, rotation=90, size=max(font, SMALLEST_FONT), **PLAIN)
    ax.set_yticks(range(len(names)), names, size=max(font, SMALLEST_FONT), **PLAIN)
    ax.tick_params(length=0)
    ax.figure.colorbar(image, cax=ax.inset_axes((1.03, 0.5, 0.03, 0.5)), label="distance")
    return ax
