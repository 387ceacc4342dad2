"""How good a result is, where speed alone would not be a fair comparison. Less is better."""

import json
import lzma

import numpy as np

from skphylo import Tree
from skphylo.io import as_tree
from skphylo.metrics import SplitHasher


def read_set(path: str) -> list[dict]:
    with lzma.open(path, "rt") as lines:
        return [json.loads(line) for line in lines]


def missed_splits(records: list[dict], trees: list) -> float:
    """The mean share of the reference trees' splits that the trees lack."""
    shares = []
    for record, tree in zip(records, trees, strict=True):
        true, found = map(SplitHasher(record["names"]).internal_splits, (record["tree"], tree))
        shares.append(1 - np.isin(true, found).mean())
    return float(np.mean(shares))


def balanced_length(values: np.ndarray, tree: object) -> float:
    """Pauplin's length of an unrooted binary tree whose tips are named by their rows."""
    tree = as_tree(tree)
    n_edges = Tree(tree.names, tree.parents, np.ones(tree.n_nodes)).distances().reorder(map(str, range(len(values))))
    return float((values * 0.5**n_edges.values).sum())
