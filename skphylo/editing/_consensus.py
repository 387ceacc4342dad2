"""What many trees of the same tips agree on. Roots are ignored."""

from typing import Any

import numpy as np

from skphylo.containers import Tree
from skphylo.editing._prune import describes_edge, unroot
from skphylo.exceptions import InputError, listing
from skphylo.io import as_tree, as_trees
from skphylo.metrics import SplitHasher

CONSENSUS_METHODS = ("majority", "greedy", "strict")


def add_supports(tree: Any, trees: Any) -> Tree:
    """Give each internal edge of a tree, as its support, the share of other trees that have its split.

    Examples
    --------
    >>> add_supports("((a,b),c,d);", ["((a,b),c,d);", "((a,c),b,d);"]).to_newick()
    '((a,b)0.5,c,d);'
    """
    tree, trees = as_tree(tree), as_trees(trees)
    hasher = SplitHasher(tree.names)
    seen = np.sort(np.concatenate([hashes[internal] for hashes, internal in map(hasher, trees)]))
    hashes, internal = hasher(tree)
    counts = np.searchsorted(seen, hashes, "right") - np.searchsorted(seen, hashes, "left")
    supports = np.where(np.isin(hashes, hashes[internal]), counts / len(trees), np.nan)
    labels = {node: label for node, label in tree.labels.items() if not describes_edge(tree, node)}
    return Tree(tree.names, tree.parents, tree.lengths, supports, labels)


def consensus(trees: Any, method: str = "majority") -> Tree:
    """The unrooted tree of the splits that many trees share.

    An edge's support is the share of the trees that have it, and its length is its mean length in those.

    Parameters
    ----------
    trees : iterable of Tree
        On the same tips. For trees that lack some, see ``species_tree``.
    method : {"majority", "greedy", "strict"}
        "majority" keeps the splits of more than half of the trees, and "strict" those of all. "greedy" goes on past
        the majority, and adds each split that fits, from the most frequent down.

    Examples
    --------
    >>> trees = ["((a,b),c,(d,e));", "((a,b),d,(c,e));", "((a,b),e,(c,d));", "((a,c),b,(d,e));"]
    >>> consensus(trees).to_newick(), consensus(trees, "greedy").to_newick()
    ('(a,b,(c,d,e)0.75);', '(a,b,(c,(d,e)0.5)0.75);')
    """
    if method not in CONSENSUS_METHODS:
        raise InputError(f"the method must be one of {listing(CONSENSUS_METHODS)}, not {method!r}")
    trees = [unroot(tree) for tree in as_trees(trees)]
    names, hasher = trees[0].names, SplitHasher(trees[0].names)
    hashes = np.concatenate([hasher(tree).hashes[:-1] for tree in trees])
    if len(names) < 3:
        return Tree(names, trees[0].parents, np.mean([t.lengths[[*t.index(names), -1]][: t.n_nodes] for t in trees], 0))
    _, firsts, splits, counts = np.unique(hashes, return_index=True, return_inverse=True, return_counts=True)
    lengths = np.bincount(splits, np.concatenate([tree.lengths[:-1] for tree in trees])) / counts
    starts = np.cumsum([0] + [tree.n_nodes - 1 for tree in trees])
    least = {"majority": len(trees) // 2 + 1, "greedy": 1, "strict": len(trees)}[method]

    chosen: dict[int, int] = {}  # the split of each clade; a clade is a bit for each tip, and never holds tip 0
    clades_of: dict[int, list[int]] = {}
    for split in np.argsort(-counts, kind="stable").tolist():  # hashes break the ties, so no order of trees matters
        if counts[split] < least or len(chosen) == 2 * len(names) - 3:
            break
        owner = int(np.searchsorted(starts, firsts[split], "right")) - 1
        if owner not in clades_of:
            bits = trees[0].index(trees[owner].names).tolist()
            clades_of[owner] = split_masks(trees[owner], [1 << bit for bit in bits])
        clade = clades_of[owner][firsts[split] - starts[owner]]
        if 2 * counts[split] > len(trees) or all(clade & other in (0, clade, other) for other in reversed(chosen)):
            chosen[clade] = split

    clades = sorted(chosen, key=lambda clade: (clade.bit_count(), clade))  # tips 1 to n - 1 first, the root last
    order = [chosen[clade] for clade in [clades[-1], *clades[:-1]]]  # the root's split is the edge of tip 0
    supports = np.append(counts[order] / len(trees), np.nan)
    supports[: len(names)] = np.nan
    return Tree(names, _nest([1, *clades], len(names)), np.append(lengths[order], np.nan), supports)


def split_masks(tree: Tree, tips: list[int]) -> list[int]:
    """For the edge above each node, the union of the tips' bit masks on the side that lacks bit 0."""
    clades = tips + [0] * (tree.n_nodes - tree.n_taxa)
    for node, parent in enumerate(tree.parents[:-1].tolist()):
        clades[parent] |= clades[node]
    return [clade ^ clades[-1] if clade & 1 else clade for clade in clades]


def _nest(clades: list[int], n_tips: int) -> list[int]:
    """The parent of each of some compatible clades, which come from the smallest to the largest."""
    parents, tops = [len(clades) - 1] * (len(clades) - 1) + [-1], list(range(n_tips))
    for node in range(n_tips, len(clades)):
        rest = clades[node]
        while rest:
            child = tops[rest.bit_length() - 1]  # the largest clade so far whose last tip this is
            parents[child] = node
            rest ^= clades[child]
        tops[clades[node].bit_length() - 1] = node
    return parents
