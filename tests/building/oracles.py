"""The tree builders as the papers state them: slow, plain, and on nested tuples."""

import numpy as np

from skphylo import Tree


def random_tree(n_tips, rng, ladder=False):
    clades = [f"t{tip}" for tip in rng.permutation(n_tips)]
    while len(clades) > 1:
        pair = clades.pop(), clades.pop(rng.integers(len(clades)))
        clade = "(" + ",".join(f"{child}:{rng.exponential(0.1) + 1e-3}" for child in pair) + ")"
        clades.insert(len(clades) if ladder else rng.integers(len(clades) + 1), clade)
    return Tree.from_newick(clades[0] + ";")


def full_search(matrix, bionj):
    """Neighbor joining or BIONJ that looks at every pair in every step."""
    clades, d, v = list(matrix.names), matrix.values.copy(), matrix.values.copy()
    while (n := len(clades)) > 3:
        u = d.sum(axis=1) / (n - 2)
        a, b = divmod(np.argmin(d - u - u[:, None] + np.diag([np.inf] * n)), n)
        length_a, length_b = (d[a, b] + u[a] - u[b]) / 2, (d[a, b] + u[b] - u[a]) / 2
        share = np.clip(0.5 + (v[b] - v[a]).sum() / (2 * (n - 2) * v[a, b]), 0, 1) if bionj else 0.5
        d[a] = d[:, a] = share * (d[a] - length_a) + (1 - share) * (d[b] - length_b)
        v[a] = v[:, a] = share * v[a] + (1 - share) * v[b] - share * (1 - share) * v[a, b]
        d[a, a] = v[a, a] = 0
        clades[a] = f"({clades[a]}:{length_a},{clades[b]}:{length_b})"
        del clades[b]
        d, v = (np.delete(np.delete(x, b, 0), b, 1) for x in (d, v))
    lengths = d.sum(axis=1) - d.sum() / 4
    return Tree.from_newick("(" + ",".join(f"{clade}:{x}" for clade, x in zip(clades, lengths, strict=True)) + ");")


def balanced_length(tree, matrix):
    """Pauplin's formula, for an unrooted binary tree."""
    n_edges = Tree(tree.names, tree.parents, np.ones(tree.n_nodes)).distances().reorder(matrix.names).values
    return (matrix.values / 2**n_edges).sum()


def spr_neighbors(tree):
    """Every tree that results from pruning a subtree and grafting it on another edge."""
    edges = [{node, parent} for node, parent in enumerate(tree.parents[:-1].tolist())]
    for joint in range(tree.n_taxa, tree.n_nodes):
        around = {other for edge in edges if joint in edge for other in edge} - {joint}
        for pruned in around:
            rest = [edge for edge in edges if joint not in edge] + [around - {pruned}]
            moving = _parents(rest, pruned)
            for target in rest:
                if not target & moving.keys():
                    grafted = [edge for edge in rest if edge != target] + [{joint, end} for end in (*target, pruned)]
                    parents = _parents(grafted, joint)
                    yield Tree(tree.names, [parents[node] for node in range(tree.n_nodes)])


def _parents(edges, root):
    parents, queue = {root: -1}, [root]
    for node in queue:
        for child in {other for edge in edges if node in edge for other in edge} - parents.keys():
            parents[child] = node
            queue.append(child)
    return parents
