"""Splits, the bipartitions of the tips that a tree's edges make, as 64-bit hashes.

A taxon's key is a hash of its name, a set of taxa is the sum of its keys, and a split is the lesser of its two sides.
Among m distinct splits, two share a hash with a chance of about m² / 2⁶⁴: one in ten million for a million splits.
"""

from collections.abc import Iterable, Sequence
from typing import Any, NamedTuple

import numpy as np

from skphylo._compile import kernel, subroutine
from skphylo.containers import Tree
from skphylo.containers._newick import (
    _DOUBLE_QUOTE,
    _IS_CLADE,
    _LABEL,
    _N_COLUMNS,
    _PARENT,
    _QUOTE,
    _UTF8,
    _count_nodes,
    _scan,
)
from skphylo.exceptions import InputError, listing
from skphylo.io import as_tree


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
        self._positions = {name: position for position, name in enumerate(names)}
        encoded = [name.encode(*_UTF8) for name in self._positions]
        self._keys = _name_keys(np.frombuffer(b"".join(encoded), np.uint8), np.fromiter(map(len, encoded), np.int64))
        self._everything = self._keys.sum()

    def __call__(self, tree: Tree) -> Splits:
        try:
            positions = np.fromiter(map(self._positions.__getitem__, tree.names), np.intp, tree.n_taxa)
        except KeyError:
            raise self._mismatch(tree) from None
        if len(positions) != len(self._positions):
            raise self._mismatch(tree)
        return Splits(*_hash_splits(tree.parents, self._keys[positions], tree.n_taxa))

    def internal_splits(self, tree: Any) -> np.ndarray:
        """The hashes of the distinct splits with at least two tips on both sides, for anything that is a tree."""
        return self.split_sets([tree])[0]

    def split_sets(self, trees: Sequence[Any]) -> list[np.ndarray]:
        """The `internal_splits` of each tree.

        Newick text whose tips are plainly the right ones is only scanned, which is five times as fast as reading its
        names and numbers. All else, faulty text too, takes the usual way.
        """
        texts = [tree.encode(*_UTF8).rstrip() if isinstance(tree, str) else b"" for tree in trees]
        spans = np.full((len(trees), 2), -1)
        if any(texts):
            letters, sizes = np.frombuffer(b"".join(texts), np.uint8), np.fromiter(map(len, texts), np.int64)
            scanned = _scan_splits(letters, sizes, self._everything, len(self._keys), spans)
        return [
            scanned[start:end] if end >= 0 else self._parsed_splits(tree)
            for tree, (start, end) in zip(trees, spans.tolist(), strict=True)
        ]

    def _parsed_splits(self, tree: Any) -> np.ndarray:
        hashes, internal = self(as_tree(tree))
        return hashes[internal]

    def _mismatch(self, tree: Tree) -> InputError:
        ours, theirs = set(self._positions), set(tree.names)
        sides = ("first", ours - theirs), ("other", theirs - ours)
        details = "; ".join(f"only the {which} has {listing(sorted(names), 20)}" for which, names in sides if names)
        return InputError(f"the trees have different tips: {details}. Prune them to the tips that they share")


@subroutine
def _key(letters: np.ndarray, start: int, end: int) -> np.uint64:
    """FNV-1a, scrambled as in SplitMix64 so that sums of keys do not collide."""
    key = np.uint64(0xCBF29CE484222325)
    for i in range(start, end):
        key = (key ^ letters[np.uint64(i)]) * np.uint64(0x100000001B3)
    key = (key ^ (key >> np.uint64(30))) * np.uint64(0xBF58476D1CE4E5B9)
    key = (key ^ (key >> np.uint64(27))) * np.uint64(0x94D049BB133111EB)
    return key ^ (key >> np.uint64(31))


@kernel
def _name_keys(letters: np.ndarray, sizes: np.ndarray) -> np.ndarray:
    keys, start = np.empty(len(sizes), np.uint64), np.int64(0)
    for name in range(len(sizes)):
        keys[name] = _key(letters, start, start + sizes[name])
        start += sizes[name]
    return keys


@kernel
def _scan_splits(
    letters: np.ndarray, sizes: np.ndarray, everything: np.uint64, n_tips: int, spans: np.ndarray
) -> np.ndarray:
    """The internal splits of texts that follow each other. A text gets its span of them if its keys add up."""
    splits, n_splits, start = np.empty(len(letters) // 2, np.uint64), 0, 0
    for tree, size in enumerate(sizes):
        text, start = letters[start : start + size], start + size
        nodes = np.empty((_count_nodes(text), _N_COLUMNS), np.int64)
        problem, end, n_nodes = _scan(text, np.int64(0), nodes)
        parents, keys = np.empty(n_nodes, np.int64), np.empty(n_nodes, np.uint64)
        if n_nodes < 2 or problem or end < size or _key_scanned_nodes(text, nodes, parents, keys) != everything:
            continue
        hashes, internal = _hash_splits(parents, keys, n_tips)
        spans[tree, 0] = n_splits
        for node in range(n_nodes):
            splits[n_splits] = hashes[node]
            n_splits += internal[node]
        spans[tree, 1] = n_splits
    return splits


@subroutine
def _key_scanned_nodes(letters: np.ndarray, nodes: np.ndarray, parents: np.ndarray, keys: np.ndarray) -> np.uint64:
    """Put children before their parents, give each tip its key, and add up the keys. A quoted name spoils the sum."""
    last, total = len(parents) - 1, np.uint64(0)
    for row in range(len(parents)):
        start, end, is_tip = nodes[row, _LABEL], nodes[row, _LABEL + 1], not nodes[row, _IS_CLADE]
        is_plain = is_tip and letters[start] not in (_QUOTE, _DOUBLE_QUOTE)
        parents[last - row] = last - nodes[row, _PARENT]
        keys[last - row] = _key(letters, start, end) if is_plain else np.uint64(is_tip)
        total += keys[last - row]
    return total


@kernel
def _hash_splits(parents: np.ndarray, keys: np.ndarray, n_tips: int) -> tuple[np.ndarray, np.ndarray]:
    """The fields of `Splits`, from nodes that come before their parents and the first nodes' keys (0 for clades)."""
    n_nodes = len(parents)
    hashes, internal = np.zeros(n_nodes, np.uint64), np.zeros(n_nodes, np.bool_)
    sizes, n_children, topmost = np.zeros(n_nodes, np.int32), np.zeros(n_nodes, np.int32), 0
    for node in range(len(keys)):
        hashes[node] = keys[node]
    for node in range(n_nodes - 1):
        parent, size = np.uint64(parents[node]), max(sizes[node], 1)
        hashes[parent] += hashes[node]
        sizes[parent] += size
        n_children[parent] += 1
        topmost = node if size < n_tips else topmost
    everything = hashes[-1]
    for node in range(n_nodes):
        hashes[node] = min(hashes[node], everything - hashes[node])
        internal[node] = (n_children[node] > 1) & (sizes[node] < n_tips - 1)
    at_root, is_seen = hashes[topmost], False  # a root with two children makes this split twice
    for node in range(n_nodes):
        if hashes[node] == at_root and internal[node]:
            internal[node], is_seen = not is_seen, True
    return hashes, internal
