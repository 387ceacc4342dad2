"""Pictures of a fitted phylogenetic PCA, Euclidean or tangent, in the plane of two components."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection
from matplotlib.ticker import MaxNLocator

from skphylo.exceptions import InputError
from skphylo.plotting._canvas import ACCENT, FAINT, FONT_SIZE, INK, PLAIN, new_axes, printable, widest

TIP = "#2b6a9e"


def plot_scree(pca: Any, *, ax: Axes | None = None) -> Axes:
    """Draw each component's share of the evolutionary variance, and their running sum.

    Examples
    --------
    >>> from skphylo import PhylogeneticPCA
    >>> len(plot_scree(PhylogeneticPCA().fit([[0, 0], [1, 2], [3, 1]])).patches)
    2
    """
    ax = ax or new_axes(4.5, 3.5, layout="constrained")
    shares = 100 * pca.explained_variance_ratio_
    numbers = np.arange(1, len(shares) + 1)
    ax.bar(numbers, shares, color=TIP, label="each")
    ax.plot(numbers, shares.cumsum(), ".-", color=INK, linewidth=1, label="cumulative")
    ax.set(xlabel="component", ylabel="share of evolutionary variance (%)", ylim=(0, 103))
    ax.xaxis.set_major_locator(MaxNLocator(integer=True, min_n_ticks=1))
    ax.spines[["top", "right"]].set_visible(False)
    ax.legend(frameon=False, loc="center right")
    return ax


def plot_biplot(pca: Any, components: Sequence[int] = (0, 1), *, n_arrows: int = 12, ax: Axes | None = None) -> Axes:
    """Draw the fitted rows' scores, and arrows for the `n_arrows` traits that correlate most with the two components.

    An arrow is a trait's two loadings; one that reaches the circle lies wholly in this plane. Components count from 0.

    Examples
    --------
    >>> from skphylo import PhylogeneticPCA
    >>> plot_biplot(PhylogeneticPCA().fit([[0, 0], [1, 2], [3, 1]])).get_xlabel()
    'PC1 (75.0%)'
    """
    ax, nodes = _plane(pca, components, ax)
    scores, loadings = nodes[pca.tips_], pca.loadings_[:, list(components)]
    radius = np.abs(scores).max()
    ax.set_aspect("equal", adjustable="datalim")
    draw_dots(ax, scores, s=12, color=TIP, alpha=0.6, linewidths=0)
    angles = np.linspace(0, 2 * np.pi, 200)
    ax.plot(radius * np.cos(angles), radius * np.sin(angles), color=FAINT, linewidth=0.6)
    shown = np.argsort(-np.hypot(*loadings.T), kind="stable")[:n_arrows]
    ends = radius * loadings[shown]
    ax.quiver(*np.zeros_like(ends).T, *ends.T, color=ACCENT, angles="xy", scale_units="xy", scale=1, width=0.004)
    names = getattr(pca, "feature_names_in_", [f"x{column}" for column in range(len(loadings))])
    for side, align in ((1, "left"), (-1, "right")):  # a column of labels on each side, spread so that none overlap
        rows = [row for row in np.argsort(ends[:, 1]) if (ends[row, 0] >= 0) == (side > 0)]
        ladder = 0.11 * radius * np.arange(len(rows))
        heights = np.maximum.accumulate(ends[rows, 1] - ladder) + ladder
        heights -= (heights - ends[rows, 1]).sum() / max(1, len(rows))
        for row, height in zip(rows, heights, strict=True):
            leader = {"arrowstyle": "-", "color": FAINT, "linewidth": 0.5, "relpos": ((1 - side) / 2, 0.5)}
            place = (1.1 * side * radius, height)
            style = {"ha": align, "va": "center", "color": ACCENT, "fontsize": FONT_SIZE, **PLAIN}
            ax.annotate(printable(names[shown[row]]), ends[row], place, arrowprops=leader, **style)
            ax.update_datalim([(1.7 * side * radius, height)])
    return ax


def plot_phylomorphospace(
    pca: Any,
    components: Sequence[int] = (0, 1),
    *,
    groups: Mapping[str, str] | None = None,
    labels: bool = True,
    ax: Axes | None = None,
) -> Axes:
    """Draw the tree through the scores of its tips and of their estimated ancestors. A star marks the root.

    Parameters
    ----------
    pca : PhylogeneticPCA or TangentPhylogeneticPCA
        Fitted with a tree.
    components : pair of int
        Counted from 0.
    groups : mapping or Series, optional
        A group for each name in the tree, to colour tips by.
    labels : bool
        Whether to name tips: as many as fit without overlap, from the outside in.
    ax : Axes, optional

    Examples
    --------
    >>> from skphylo import PhylogeneticPCA
    >>> pca = PhylogeneticPCA("((a:1,b:1):1,c:2);").fit([[0, 0], [1, 2], [3, 1]], taxa=["a", "b", "c"])
    >>> sorted(text.get_text() for text in plot_phylomorphospace(pca).texts)
    ['a', 'b', 'c']
    """
    edges = spanned_edges(pca)
    ax, nodes = _plane(pca, components, ax)
    ax.add_collection(LineCollection(list(nodes[edges]), colors=FAINT, linewidths=0.7, zorder=1))
    names, scores = [pca.tree_.names[tip] for tip in pca.tips_], nodes[pca.tips_]
    if groups is None:
        draw_dots(ax, scores, s=16, color=TIP, linewidths=0, zorder=2)
    else:
        member = np.array([printable(str(groups.get(name, "other"))) for name in names])
        kinds = list(dict.fromkeys(member.tolist()))
        dots = [draw_dots(ax, scores[member == kind], s=16, linewidths=0, zorder=2) for kind in kinds]
        for text in ax.legend(dots, kinds, fontsize=FONT_SIZE).get_texts():
            text.set(**PLAIN)
    draw_dots(ax, nodes[-1:], s=110, marker="*", color=ACCENT, linewidths=0, zorder=3)
    ax.margins(0.12)
    if labels:
        _name_points(ax, scores, names)
    return ax


def draw_dots(ax: Axes, points: np.ndarray, **style: Any) -> Any:
    """Scatter rows of x and y."""
    return ax.scatter(points[:, 0], points[:, 1], **style)


def spanned_edges(pca: Any) -> np.ndarray:
    """The child and parent of each edge that leads to a fitted tip."""
    if pca.tree_ is None:
        raise InputError("this picture needs a PCA that was fitted with a tree")
    parents, spanned = pca.tree_.parents, np.zeros(pca.tree_.n_nodes, bool)
    spanned[pca.tips_] = True
    for node, parent in enumerate(parents[:-1].tolist()):
        spanned[parent] |= spanned[node]
    children = np.flatnonzero(spanned[:-1])
    return np.column_stack([children, parents[children]])


def component_title(pca: Any, component: int) -> str:
    """Such as ``PC1 (62.0%)``."""
    if not 0 <= component < pca.n_components_:
        raise InputError(f"there is no component {component}: the PCA has {pca.n_components_}, counted from 0")
    return f"PC{component + 1} ({pca.explained_variance_ratio_[component]:.1%})"


def _plane(pca: Any, components: Sequence[int], ax: Axes | None) -> tuple[Axes, np.ndarray]:
    across, up = (component_title(pca, component) for component in components)
    ax = ax or new_axes(6.5, 5.5, layout="constrained")
    ax.set(xlabel=across, ylabel=up)
    ax.locator_params(nbins=6)
    ax.spines[["top", "right"]].set_visible(False)
    return ax, pca.ancestral_scores()[:, list(components)]


def _name_points(ax: Axes, points: np.ndarray, names: list[str], size: float = 6.5) -> None:
    ax.autoscale_view()
    ax.apply_aspect()
    places = ax.transData.transform(points) * 72 / ax.figure.dpi
    taken = np.empty((0, 3))  # the centre and the width of each label, in points
    for row in np.argsort(-np.hypot(*(places - places.mean(axis=0)).T))[:200]:
        name = printable(names[row])
        width = size * widest([name])
        across, up = np.abs(taken[:, :2] - places[row]).T
        overlaps = (across < (taken[:, 2] + width) / 2 + 2) & (up < 1.3 * size)
        hides = (np.abs(places - places[row] - (0, size)) < (width / 2 + 1, size - 1)).all(axis=1)
        if not (overlaps.any() or hides.any()):
            taken = np.vstack([taken, [*places[row], width]])
            style = {"ha": "center", "fontsize": size, "color": INK, "in_layout": False, **PLAIN}
            ax.annotate(name, points[row], (0, 3.5), textcoords="offset points", **style)
