"""Robinson-Foulds distances that weigh each split by its length."""

from collections.abc import Iterable
from typing import Any

import numpy as np

from skphylo._compile import kernel
from skphylo._resources import thread_map
from skphylo.exceptions import InputError
from skphylo.io import as_tree
from skphylo.metrics._robinson_foulds import tree_list
from skphylo.metrics._splits import SplitHasher


def weighted_robinson_foulds(first: Any, second: Any) -> float:
    """The sum over all splits, those of single tips included, of the difference in length between two trees.

    A split that a tree lacks has length 0 there. The two edges at the root of a rooted tree are one.

    Examples
    --------
    >>> weighted_robinson_foulds("((a:1,b:1):2,c:1,d:1);", "((a:1,c:1):3,b:1,d:1.5);")
    5.5
    """
    return float(pairwise_weighted_robinson_foulds([first, second])[0, 1])


def pairwise_weighted_robinson_foulds(trees: Iterable[Any], *, n_jobs: int | None = 1) -> np.ndarray:
    """`weighted_robinson_foulds` between every two of many trees on the same tips, on `n_jobs` threads.

    Examples
    --------
    >>> pairwise_weighted_robinson_foulds(["(a:1,b:1,c:1);", "(a:1,b:1,c:3);"]).tolist()
    [[0.0, 2.0], [2.0, 0.0]]
    """
    trees, names = tree_list(trees, entry_bytes=8)
    hasher, splits, lengths = SplitHasher(names), [], []
    for tree in map(as_tree, trees):
        if not tree.has_lengths:
            raise InputError("the weighted Robinson-Foulds distance needs a length on every edge of every tree")
        hashes, numbers = np.unique(hasher(tree).hashes, return_inverse=True)
        splits.append(hashes[hashes != 0])
        lengths.append(np.bincount(numbers, tree.lengths)[hashes != 0])
    edges = np.cumsum([0, *map(len, splits)]), np.concatenate(splits), np.concatenate(lengths)
    distances = np.zeros((len(trees), len(trees)))
    thread_map(lambda row: _compare_with_earlier(row, *edges, distances), range(len(trees)), n_jobs)
    return distances


@kernel
def _compare_with_earlier(
    row: int, starts: np.ndarray, splits: np.ndarray, lengths: np.ndarray, distances: np.ndarray
) -> None:
    """Merge the sorted splits of two trees."""
    for column in range(row):
        i, j, total = starts[row], starts[column], 0.0
        while i < starts[row + 1] and j < starts[column + 1]:
            in_row, in_column = splits[i] <= splits[j], splits[j] <= splits[i]
            total += abs(lengths[i] * in_row - lengths[j] * in_column)
            i, j = i + in_row, j + in_column
        total += np.abs(lengths[i : starts[row + 1]]).sum() + np.abs(lengths[j : starts[column + 1]]).sum()
        distances[row, column] = distances[column, row] = total
