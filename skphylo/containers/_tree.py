"""A tree as flat arrays. Nothing here recurses, so depth is no limit."""

from collections.abc import Iterable, Mapping
from functools import cached_property
from types import MappingProxyType

import numpy as np
from numpy.typing import ArrayLike

from skphylo._compile import kernel
from skphylo._resources import require_memory
from skphylo.containers._base import Container, unique_names
from skphylo.containers._matrix import DistanceMatrix
from skphylo.containers._newick import format_newick, parse_newick
from skphylo.exceptions import InputError


class Tree(Container):
    """A phylogeny with named tips.

    Nodes ``0 .. n_taxa - 1`` are the tips, in the order of `names`. Every node comes before its parent, so the root
    is last, and a loop over the nodes goes from the tips up. Siblings are written and drawn in the order of their
    first tips. An unrooted tree is held with three or more children at its root.

    Parameters
    ----------
    names : iterable of str
        The tips.
    parents : array-like of int
        The parent of each node, and -1 for the root. Internal nodes are renumbered if one comes after its parent.
    lengths, supports : array-like of float, optional
        Of the edge above each node; NaN where there is none.
    labels : mapping from int to str, optional
        Labels of internal nodes.

    Examples
    --------
    >>> tree = Tree.from_newick("((a:1,b:2)0.9:1,c:1,d:3);")
    >>> tree, tree.parents.tolist()
    (Tree(4 tips, unrooted), [4, 4, 5, 5, 5, -1])
    """

    parents: np.ndarray
    lengths: np.ndarray
    supports: np.ndarray
    _labels: dict[int, str]

    def __init__(
        self,
        names: Iterable[str],
        parents: ArrayLike,
        lengths: ArrayLike | None = None,
        supports: ArrayLike | None = None,
        labels: Mapping[int, str] | None = None,
    ) -> None:
        names, parents, labels = unique_names(names), np.array(parents, np.int64), dict(labels or {})
        lengths, supports = (
            np.full(parents.shape, np.nan) if values is None else np.array(values, np.float64)
            for values in (lengths, supports)
        )
        if not (parents.ndim == 1 and parents.shape == lengths.shape == supports.shape and len(parents) >= len(names)):
            raise InputError("parents, lengths and supports need one entry for each node, tips included")
        if np.isinf(lengths).any():
            raise InputError("branch lengths must be finite")
        rank = _children_first(parents, len(names))
        if not len(rank):
            raise InputError("parents must describe one tree, whose first nodes are its named tips")
        if not all(len(names) <= node < len(parents) for node in labels):
            raise InputError("only internal nodes can have labels")
        labels = {int(rank[node]): str(label) for node, label in labels.items()}
        if (rank[1:] < rank[:-1]).any():
            order = np.argsort(rank)
            parents, lengths, supports = rank[parents[order]], lengths[order], supports[order]
            parents[-1] = -1
        self._freeze(names=names, parents=parents, lengths=lengths, supports=supports, _labels=labels)

    @classmethod
    def from_newick(cls, text: str) -> "Tree":
        """Parse one tree. Underscores stay underscores, and numeric labels of internal nodes are supports."""
        trees = [cls(*fields) for fields in parse_newick(text.removeprefix("\ufeff"))]
        if len(trees) != 1:
            raise InputError(f"expected one Newick tree, but found {len(trees)}")
        return trees[0]

    def to_newick(self) -> str:
        """The tree as one line of Newick, from which :meth:`from_newick` restores every number exactly."""
        return format_newick(self.names, self.parents, self.lengths, self.supports, self._labels, self.preorder)

    @property
    def n_nodes(self) -> int:
        """The number of tips and internal nodes."""
        return len(self.parents)

    @property
    def labels(self) -> Mapping[int, str]:
        """The text labels of internal nodes, by node."""
        return MappingProxyType(self._labels)

    @property
    def rooted(self) -> bool:
        """Whether the root has fewer than three children."""
        return bool(np.count_nonzero(self.parents == self.n_nodes - 1) < 3)

    @property
    def has_lengths(self) -> bool:
        """Whether every edge has a length."""
        return not np.isnan(self.lengths[:-1]).any()

    @cached_property
    def preorder(self) -> np.ndarray:
        """The nodes in the order of a depth-first walk: each is followed by all of its descendants."""
        self._freeze(preorder=_preorder(self.parents, self.n_taxa))
        return self.preorder

    def clade_sums(self, values: ArrayLike) -> np.ndarray:
        """For each node, the sum over its tips of `values`, which is a number for each tip or one for all."""
        sums = np.zeros(self.n_nodes)
        sums[: self.n_taxa] = values
        _add_upwards(self.parents, sums)
        return sums

    def distances(self) -> DistanceMatrix:
        """The length of the path between every two tips."""
        if not self.has_lengths:
            raise InputError("the tree has edges without a length")
        require_memory(8 * self.n_taxa**2, f"a matrix of {self.n_taxa:,} tips", "prune the tree first")
        return DistanceMatrix._trusted(self.names, _path_lengths(self.parents, self.lengths, self.n_taxa))

    def __eq__(self, other: object) -> bool:
        """Equal trees have the same Newick text. Use ``robinson_foulds`` to compare topologies."""
        return self.to_newick() == other.to_newick() if isinstance(other, Tree) else NotImplemented

    def __hash__(self) -> int:
        return hash(frozenset(self.names))

    def __repr__(self) -> str:
        return f"Tree({self.n_taxa} tips, {'rooted' if self.rooted else 'unrooted'})"

    def _repr_svg_(self) -> str | None:
        from skphylo.plotting import notebook_svg

        return notebook_svg(self)


@kernel
def _add_upwards(parents: np.ndarray, sums: np.ndarray) -> None:
    for node in range(len(parents) - 1):
        sums[parents[node]] += sums[node]


@kernel
def _children_first(parents: np.ndarray, n_tips: int) -> np.ndarray:
    """A number for each node that is below its parent's, and its own if that serves; nothing if this is no tree."""
    n_nodes = len(parents)
    waiting, rank = np.zeros(n_nodes, np.int64), np.empty(n_nodes, np.int64)
    for parent in parents:
        if not -1 <= parent < n_nodes:
            return rank[:0]
        if parent >= 0:
            waiting[parent] += 1
    for node in range(n_nodes):
        if (waiting[node] == 0) != (node < n_tips):
            return rank[:0]
    done = 0
    for start in range(n_nodes):
        node = start
        while node <= start and waiting[node] == 0:
            rank[node] = done
            done += 1
            if parents[node] < 0:
                return rank if done == n_nodes else rank[:0]
            node = parents[node]
            waiting[node] -= 1
    return rank[:0]


@kernel
def _preorder(parents: np.ndarray, n_tips: int) -> np.ndarray:
    n_nodes = len(parents)
    sizes, offsets = np.ones(n_nodes, np.int64), np.zeros(n_nodes, np.int64)
    for node in range(n_nodes - 1):
        sizes[parents[node]] += sizes[node]
    filled, order = np.ones(n_nodes, np.int64), np.empty(n_nodes, np.int64)
    for node in range(n_tips):  # each clade takes the next free stretch of its parent's when its first tip is met
        while parents[node] >= 0 and offsets[node] == 0:
            offsets[node] = filled[parents[node]]
            filled[parents[node]] += sizes[node]
            node = parents[node]
    for node in range(n_nodes - 1, -1, -1):
        if parents[node] >= 0:
            offsets[node] += offsets[parents[node]]
        order[offsets[node]] = node
    return order


@kernel
def _path_lengths(parents: np.ndarray, lengths: np.ndarray, n_tips: int) -> np.ndarray:
    n_nodes = len(parents)
    paths, to_node, seen_from = np.empty((n_tips, n_tips)), np.empty(n_nodes), np.zeros(n_nodes, np.int64)
    for tip in range(n_tips):
        node, length = tip, 0.0
        while node >= 0:
            to_node[node], seen_from[node] = length, tip + 1
            node, length = parents[node], length + lengths[node]
        for node in range(n_nodes - 1, tip - 1, -1):
            if seen_from[node] != tip + 1:
                to_node[node] = to_node[parents[node]] + lengths[node]
        for other in range(tip, n_tips):
            paths[tip, other] = paths[other, tip] = to_node[other]
    return paths
