"""Splits, the bipartitions of the tips that a tree's edges make, as 64-bit hashes.

Each taxon has a random key, a set of taxa is the sum of its keys, and a split is the lesser of its two sides. Among m
distinct splits, two share a hash with a chance of about m² / 2⁶⁴: one in ten million for a million splits.
"""

from collections.abc import Iterable
from typing import NamedTuple

import numpy as np

from skphylo._compile import kernel
from skphylo.containers import Tree
from skphylo.exceptions import InputError, listing


class Splits(NamedTuple):
    """The splits of a tree.

    Attributes
    ----------
    hashes : ndarray of uint64, of shape (n_nodes,)
        Of the split at the edge above each node. Two edges that meet at a node with no third one, such as a root with
        two children, make the same split. A node that has every tip below it has 0.
    internal : ndarray of bool, of shape (n_nodes,)
        One node for each distinct split with at least two tips on both sides.
    """

    hashes: np.ndarray
    internal: np.ndarray


class SplitHasher:
    """Hashes the splits of trees on one set of taxa, whatever the trees' roots and the order of their tips.

    Parameters
    ----------
    names : iterable of str
        The taxa. Hashers of the same names agree, in any order and in any process.

    Examples
    --------
    >>> splits = SplitHasher("abcd")
    >>> rooted, unrooted = splits(Tree.from_newick("((a,b),(c,d));")), splits(Tree.from_newick("(d,c,(b,a));"))
    >>> bool(rooted.hashes[rooted.internal] == unrooted.hashes[unrooted.internal])
    True
    """

    def __init__(self, names: Iterable[str]) -> None:
        self._ranks = {name: rank for rank, name in enumerate(sorted(names))}

    def __call__(self, tree: Tree) -> Splits:
        try:
            ranks = np.fromiter(map(self._ranks.__getitem__, tree.names), np.uint64, tree.n_taxa)
        except KeyError:
            raise self._mismatch(tree) from None
        if len(ranks) != len(self._ranks):
            raise self._mismatch(tree)
        return Splits(*_hash_splits(tree.parents, ranks))

    def _mismatch(self, tree: Tree) -> InputError:
        ours, theirs = set(self._ranks), set(tree.names)
        sides = ("first", ours - theirs), ("other", theirs - ours)
        details = "; ".join(f"only the {which} has {listing(sorted(names), 20)}" for which, names in sides if names)
        return InputError(f"the trees have different tips: {details}. Prune them to the tips that they share")


@kernel
def _hash_splits(parents: np.ndarray, ranks: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    n_nodes, n_tips = len(parents), len(ranks)
    hashes, internal = np.zeros(n_nodes, np.uint64), np.zeros(n_nodes, np.bool_)
    sizes, largest = np.zeros(n_nodes, np.int64), np.zeros(n_nodes, np.int64)  # tips below a node, and below one child
    for tip in range(n_tips):  # SplitMix64
        key = (ranks[tip] + np.uint64(1)) * np.uint64(0x9E3779B97F4A7C15)
        key = (key ^ (key >> np.uint64(30))) * np.uint64(0xBF58476D1CE4E5B9)
        key = (key ^ (key >> np.uint64(27))) * np.uint64(0x94D049BB133111EB)
        hashes[tip], sizes[tip] = key ^ (key >> np.uint64(31)), 1
    for node in range(n_nodes - 1):
        parent = parents[node]
        hashes[parent] += hashes[node]
        sizes[parent] += sizes[node]
        largest[parent] = max(largest[parent], sizes[node])
    everything, at_root = hashes[-1], np.uint64(0)
    for node in range(n_nodes):
        hashes[node] = min(hashes[node], everything - hashes[node])
        if 1 < sizes[node] < n_tips - 1 and largest[node] < sizes[node]:
            top = node
            while sizes[parents[top]] == sizes[node]:
                top = parents[top]
            internal[node] = hashes[node] != at_root
            if sizes[parents[top]] == n_tips:  # the root's other child may make this split again
                at_root = hashes[node]
    return hashes, internal
