"""The covariance C of a tree's tips, applied by passes over the tree and never formed.

Each pass merges estimates. An estimate of the state at a node is a mean and a variance, which is in units of branch
length and is infinite where there are no data. Its variance grows by the length of each edge that it crosses.
"""

from typing import NamedTuple, Self

import numpy as np

from skphylo._compile import kernel, subroutine
from skphylo._intrinsics import AHEAD, prefetch
from skphylo.containers import Tree
from skphylo.exceptions import InputError, listing


class Contrasts(NamedTuple):
    """The result of the pass up the tree, for traits X."""

    root: np.ndarray
    """a = XᵀC⁻¹1 / 1ᵀC⁻¹1."""
    values: np.ndarray
    """n − 1 independent rows Z, with ZᵀZ = (X − a)ᵀC⁻¹(X − a)."""
    rows: np.ndarray
    """The row of each contrast, in the order of the next two."""
    variances: np.ndarray
    """What each contrast was standardised by."""
    pairs: np.ndarray
    """The nearest tip on either side of each contrast."""
    log_determinant: float
    """log|C|."""


class TreeCovariance(NamedTuple):
    """The shared path lengths C of some tips of a tree, measured from the root of the whole tree.

    Examples
    --------
    >>> tree = Tree.from_newick("((a:1,b:1):1,c:2);")
    >>> TreeCovariance.of(tree, np.arange(3)).root(np.array([[0.0], [0.0], [7.0]]))
    array([3.])
    """

    parents: np.ndarray
    lengths: np.ndarray
    tips: np.ndarray
    """The tip of each row of the traits."""
    names: tuple[str, ...] = ()

    @classmethod
    def of(cls, tree: Tree, tips: np.ndarray, pagel_lambda: float = 1.0) -> Self:
        """The covariance of `tips`, with its off-diagonal entries multiplied by Pagel's λ."""
        return cls(tree.parents.copy(), pagel_lengths(tree, pagel_lambda), np.array(tips, np.int64), tree.names)

    @classmethod
    def identity(cls, n_rows: int) -> Self:
        """The covariance of independent rows, which is that of a star with edges of length 1."""
        return cls(np.append(np.full(n_rows, n_rows), -1), np.ones(n_rows + 1), np.arange(n_rows))

    def contrasts(self, traits: np.ndarray) -> Contrasts:
        """Felsenstein's independent contrasts, in O(np). Tips at distance 0 make C singular, and are an error."""
        variances, rows = self._observed(), np.empty(len(self.parents), np.int32)
        rows[self.tips] = np.arange(len(self.tips))
        merges, gains, spreads, pairs = _plan(self.parents, self.lengths, variances, rows, len(self.tips))
        if not spreads.all():
            raise InputError(
                f"these tips are at distance 0 in the tree: {self.describe(pairs[spreads == 0])}. Brownian motion "
                "cannot tell them apart: keep one of each pair, lengthen their edges, or set Pagel's lambda below 1"
            )
        values = np.array(traits, np.float64, order="C")
        _contrast(values, merges, gains, spreads)
        root, values[rows[-1]] = values[rows[-1]].copy(), values[-1]
        positions = np.where(merges[:, 1] == len(merges), rows[-1], merges[:, 1])
        log_determinant = np.log(spreads).sum() + np.log(variances[-1] or 1)  # a tip at the root is no random variable
        return Contrasts(root, values[:-1], positions, spreads, pairs, log_determinant)

    def root(self, traits: np.ndarray) -> np.ndarray:
        """The estimate of the root, a mean of the rows with weights C⁻¹1 / 1ᵀC⁻¹1."""
        return self.contrasts(traits).root

    def predict(self, traits: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """For each node: its expected state given all rows, and its mean and variance given the rows not below it."""
        means = np.zeros((len(self.parents), traits.shape[1]))
        means[self.tips] = traits
        return _pass_up_and_down(self.parents, self.lengths, means, self._observed())

    def describe(self, pairs: np.ndarray) -> str:
        """Name pairs of tips for a message."""
        named = [
            " and ".join(listing([self.names[tip]]) for tip in pair) for pair in sorted(np.sort(pairs).tolist())[:20]
        ]
        return "; ".join(named) + (f"; and {len(pairs) - 20} more pairs" if len(pairs) > 20 else "")

    def _observed(self) -> np.ndarray:
        variances = np.full(len(self.parents), np.inf)
        variances[self.tips] = 0.0
        return variances


def pagel_lengths(tree: Tree, pagel_lambda: float = 1.0) -> np.ndarray:
    """Edge lengths that put each internal node at λ times its depth, and leave the tips at theirs.

    λ may pass 1 as long as no internal node passes one of its tips.

    Examples
    --------
    >>> pagel_lengths(Tree.from_newick("((a:1,b:1):1,c:2);"), 0.5)
    array([1.5, 1.5, 2. , 0.5, 0. ])
    """
    if not tree.has_lengths:
        raise InputError("the tree lacks branch lengths, which Brownian motion needs: they say how far traits drift")
    lengths = np.append(tree.lengths[:-1], 0.0)
    if not 0 <= lengths.min() <= lengths.max() < np.inf:
        raise InputError(f"branch lengths must be finite and 0 or more, but span {lengths.min()} to {lengths.max()}")
    if pagel_lambda == 1:
        return lengths
    tip_depths = _depths(tree.parents, lengths)[: tree.n_taxa]
    lengths *= pagel_lambda
    lengths[: tree.n_taxa] += (1 - pagel_lambda) * tip_depths
    if not lengths.min() >= 0:
        raise InputError(f"Pagel's lambda of {pagel_lambda} gives this tree negative branch lengths: use 0 to 1")
    return lengths


@kernel
def _depths(parents: np.ndarray, lengths: np.ndarray) -> np.ndarray:
    depths = np.zeros(len(parents))
    for node in range(len(parents) - 2, -1, -1):
        depths[node] = depths[parents[node]] + lengths[node]
    return depths


@subroutine
def _merge(
    means: np.ndarray, variances: np.ndarray, node: int, others: np.ndarray, other: int, variance: float
) -> None:
    """Improve the estimate at `node` by an independent one: row `other` of `others`, with `variance`."""
    own = variances[node]
    if variance < np.inf and own > 0:
        gain = own / (own + variance) if own < np.inf else 1.0
        variances[node] = gain * variance
        for trait in range(means.shape[1]):
            means[node, trait] += gain * (others[other, trait] - means[node, trait])


@kernel
def _plan(
    parents: np.ndarray, lengths: np.ndarray, variances: np.ndarray, rows: np.ndarray, n_rows: int
) -> tuple[np.ndarray, np.ndarray, np.ndarray, np.ndarray]:
    """The merges of the pass up, which depend on the tree alone: the rows, the gain, the variance and the tips of each.

    A node takes over the row of its first child, and each later child gives a contrast, so polytomies need no care.
    """
    merges, pairs = np.empty((n_rows - 1, 2), np.int32), np.empty((n_rows - 1, 2), np.int32)
    gains, spreads, nearest = np.empty(n_rows - 1), np.empty(n_rows - 1), np.empty(len(parents), np.int32)
    for node in range(len(parents)):
        nearest[node] = node
    count = 0
    for node in range(len(parents) - 1):
        coming = parents[min(node + AHEAD, len(parents) - 2)]
        prefetch(variances, coming)
        prefetch(rows, coming)
        prefetch(nearest, coming)
        parent, variance = parents[node], variances[node] + lengths[node]
        own = variances[parent]
        if own == np.inf:
            variances[parent], rows[parent] = variance, rows[node]
        elif variance < np.inf:
            spreads[count], gains[count] = own + variance, own / (own + variance) if own > 0 else 0.0
            merges[count, 0], merges[count, 1] = rows[parent], rows[node]
            pairs[count, 0], pairs[count, 1] = nearest[parent], nearest[node]
            variances[parent] = gains[count] * variance
            count += 1
        if variance < own:
            nearest[parent] = nearest[node]
    return merges, gains, spreads, pairs


@kernel
def _contrast(traits: np.ndarray, merges: np.ndarray, gains: np.ndarray, spreads: np.ndarray) -> None:
    """Turn rows of traits into contrasts in place. Only the root's row is never merged into another."""
    for merge in range(len(merges)):
        for side in range(2):
            start = merges[min(merge + AHEAD, len(merges) - 1), side] * traits.shape[1]
            prefetch(traits, start)
            prefetch(traits, start + traits.shape[1] - 1)
        kept, spent, gain, scale = merges[merge, 0], merges[merge, 1], gains[merge], 1 / np.sqrt(spreads[merge])
        for trait in range(traits.shape[1]):
            difference = traits[spent, trait] - traits[kept, trait]
            traits[kept, trait] += gain * difference
            traits[spent, trait] = scale * difference


@kernel
def _pass_up_and_down(
    parents: np.ndarray, lengths: np.ndarray, means: np.ndarray, variances: np.ndarray
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """A node hears from its earlier siblings on the way up, and from the rest of the tree on the way down.

    Nothing is ever subtracted from an estimate, so edges of length 0 are exact.
    """
    n_nodes = len(parents)
    outer, outer_variances = np.zeros(means.shape), np.full(n_nodes, np.inf)
    for node in range(n_nodes - 1):
        parent = parents[node]
        _merge(outer, outer_variances, node, means, parent, variances[parent])
        _merge(means, variances, parent, means, node, variances[node] + lengths[node])
    states, state_variances = np.zeros(means.shape), np.full(n_nodes, np.inf)
    for node in range(n_nodes - 2, -1, -1):
        parent = parents[node]
        _merge(outer, outer_variances, node, states, parent, state_variances[parent])
        outer_variances[node] += lengths[node]
        _merge(states, state_variances, parent, means, node, variances[node] + lengths[node])
        _merge(states, state_variances, node, outer, node, outer_variances[node])
    for node in range(n_nodes):
        if variances[node] == 0:  # an observed tip, which no child has spoken for
            _merge(states, state_variances, node, means, node, 0.0)
    return states, outer, outer_variances
