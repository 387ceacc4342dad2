"""Distances between unrooted trees (Robinson & Foulds 1979, 1981)."""

from collections.abc import Iterable
from itertools import chain
from typing import Any, Literal

import numpy as np

from skphylo._compile import kernel
from skphylo._intrinsics import popcount
from skphylo._resources import require_memory, thread_map
from skphylo.exceptions import InputError
from skphylo.io import as_tree
from skphylo.metrics._splits import SplitHasher

Normalization = bool | Literal["union"]


def robinson_foulds(first: Any, second: Any, normalize: Normalization = False) -> int | float:
    """The number of splits that only one of two trees has. Roots are ignored, and time is linear in the tips.

    Parameters
    ----------
    first, second : Tree, Newick string, or a tree of DendroPy, Biopython or scikit-bio
        On the same tips.
    normalize : bool or "union", default=False
        True divides by 2(n − 3), the most that two trees of n tips can differ. "union" divides by the number of splits
        that either tree has. Where there is no split to differ in, the distance is 0.

    Examples
    --------
    >>> a, b = "((a,b),c,(d,e));", "((a,c),b,(d,e));"
    >>> robinson_foulds(a, b), robinson_foulds(a, b, normalize=True), round(robinson_foulds(a, b, "union"), 3)
    (2, 0.5, 0.667)
    """
    first = as_tree(first)
    hasher = SplitHasher(first.names)
    ours, theirs = (set(hasher.internal_splits(tree).tolist()) for tree in (first, second))
    return np.asarray(_scale(len(ours ^ theirs), len(ours), len(theirs), first.n_taxa, normalize)).item()


def pairwise_robinson_foulds(
    trees: Iterable[Any], normalize: Normalization = False, *, n_jobs: int | None = 1
) -> np.ndarray:
    """`robinson_foulds` between every two of many trees on the same tips.

    Parameters
    ----------
    trees : iterable of trees
    normalize : bool or "union", default=False
    n_jobs : int, default=1
        Threads, or -1 for every core.

    Returns
    -------
    ndarray of shape (n_trees, n_trees)
        Of int32, or of float64 if normalized.

    Examples
    --------
    >>> pairwise_robinson_foulds(["((a,b),c,d);", "((a,c),b,d);", "(a,b,c,d);"]).tolist()
    [[0, 2, 1], [2, 0, 1], [1, 1, 0]]
    """
    trees, names = tree_list(trees, entry_bytes=8 if normalize else 4)
    n_trees, n_taxa = len(trees), len(names)
    batches = (trees[start : start + 64] for start in range(0, n_trees, 64))
    n_readers = n_jobs if isinstance(trees[-1], str) else 1  # parsed trees would only fight for the GIL
    split_sets = list(chain(*thread_map(SplitHasher(names).split_sets, batches, n_readers)))
    sizes = np.array([len(hashes) for hashes in split_sets], np.int32)
    index = _index_splits(np.concatenate(split_sets), sizes)
    distances = np.empty((n_trees, n_trees), np.float64 if normalize else np.int32)

    def fill(start: int) -> None:
        rows = slice(start, start + 64)
        raw = np.empty(distances[rows].shape, np.int32)
        _count_unshared(start, sizes, *index, raw)
        distances[rows] = _scale(raw, sizes[rows, None], sizes, n_taxa, normalize)

    thread_map(fill, range(0, n_trees, 64), n_jobs)
    return distances


def tree_list(trees: Iterable[Any], entry_bytes: int) -> tuple[list[Any], tuple[str, ...]]:
    """The trees and the first one's names, if there is room to compare all against all."""
    trees = list(trees) if isinstance(trees, Iterable) and not isinstance(trees, str) else []
    if not trees:
        raise InputError("there are no trees to compare: give a list of trees, such as read_trees returns")
    names = as_tree(trees[0]).names
    n_bytes = entry_bytes * len(trees) ** 2 + 64 * len(trees) * len(names)
    require_memory(n_bytes, f"comparing all of {len(trees):,} trees", "thin them, or compare each with one tree")
    return trees, names


def _scale(distance: Any, n_first: Any, n_second: Any, n_taxa: int, normalize: Normalization) -> Any:
    if normalize not in (False, True, "union"):
        raise InputError(f"normalize must be False, True or 'union', not {normalize!r}")
    if normalize == "union":
        return distance / np.maximum((n_first + n_second + distance) // 2, 1)
    return distance / max(2 * (n_taxa - 3), 1) if normalize else distance


@kernel
def _index_splits(hashes: np.ndarray, sizes: np.ndarray) -> tuple[np.ndarray, ...]:
    """Index the splits of all trees, which come tree by tree, in the way that is cheaper for each.

    A common split is a bit in `bits[word, tree]`. A rare one is a stretch of `holders`, which lists the trees that
    have it; `stretches` gives its start and stop for each entry of `hashes`, and `firsts` each tree's first entry.
    """
    n_slots = 2
    while n_slots < 2 * len(hashes):
        n_slots *= 2
    table, n_splits = np.zeros(n_slots, np.int32), 0  # open addressing; a slot holds 1 + the number of a split
    distinct, splits, counts = np.empty_like(hashes), np.empty(len(hashes), np.int32), np.zeros(len(hashes), np.int32)
    for entry in range(len(hashes)):
        slot = np.int64(hashes[entry]) & (n_slots - 1)
        while table[slot] and distinct[table[slot] - 1] != hashes[entry]:
            slot = (slot + 1) & (n_slots - 1)
        if not table[slot]:
            distinct[n_splits] = hashes[entry]
            n_splits += 1
            table[slot] = n_splits
        splits[entry] = table[slot] - 1
        counts[splits[entry]] += 1

    places, most_rare, n_bits, n_holders = np.empty(n_splits, np.int64), max(len(sizes) // 16, 1), 0, 0
    for split in range(n_splits):
        if counts[split] > most_rare:
            places[split], n_bits = n_bits, n_bits + 1
        else:
            places[split], n_holders = n_holders, n_holders + counts[split]
    bits, holders = np.zeros(((n_bits + 63) // 64, len(sizes)), np.uint64), np.empty(n_holders, np.uint32)
    stretches, firsts = np.zeros((len(hashes), 2), np.uint64), np.zeros(len(sizes) + 1, np.int64)
    filled = np.zeros(n_splits, np.int32)
    for tree in range(len(sizes)):
        firsts[tree + 1] = firsts[tree] + sizes[tree]
        for entry in range(firsts[tree], firsts[tree + 1]):
            split = splits[entry]
            place = places[split]
            if counts[split] > most_rare:
                bits[place // 64, tree] |= np.uint64(1) << np.uint64(place % 64)
            else:
                holders[place + filled[split]] = tree
                filled[split] += 1
                stretches[entry, 0], stretches[entry, 1] = place, place + counts[split]
    return bits, holders, stretches, firsts


@kernel
def _count_unshared(
    start: int,
    sizes: np.ndarray,
    bits: np.ndarray,
    holders: np.ndarray,
    stretches: np.ndarray,
    firsts: np.ndarray,
    out: np.ndarray,
) -> None:
    for row in range(len(out)):
        tree, distances = start + row, out[row]
        for other in range(len(sizes)):
            distances[other] = sizes[tree] + sizes[other]
        for word in range(len(bits)):
            ours = bits[word, tree]
            if ours:
                for other in range(len(sizes)):
                    distances[other] -= 2 * popcount(ours & bits[word, other])
        for entry in range(firsts[tree], firsts[tree + 1]):
            for place in range(stretches[entry, 0], stretches[entry, 1]):
                distances[holders[place]] -= 2
