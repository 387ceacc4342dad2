"""Generalised least squares with the dense covariance matrix, and trees that are hard for the passes that avoid it."""

import numpy as np
import pandas as pd
from scipy.stats import multivariate_normal

from skphylo import Tree


def awkward_tree(rng, n_tips):
    """A rooted tree with polytomies, nodes with one child, and zero edges, but no two tips at distance 0."""
    parents, lengths, loose = [-1] * n_tips, rng.uniform(0.1, 2, n_tips).tolist(), list(range(n_tips))
    while len(loose) > 1:
        for _ in range(2 if len(loose) == 2 else min(len(loose) - 1, rng.choice([1, 2, 2, 3, 5]))):
            parents[loose.pop(rng.integers(len(loose)))] = len(parents)
        loose.append(len(parents))
        parents.append(-1)
        lengths.append(rng.uniform(0.1, 2) * (rng.random() > 0.3))
    if lengths[parents[0]] > 0 and parents[parents[0]] >= 0:
        lengths[0] = 0.0  # a sampled ancestor
    return Tree([f"t{tip}" for tip in range(n_tips)], parents, lengths)


def shared_paths(tree, pagel_lambda=1.0):
    """The covariance of all nodes."""
    above = np.zeros((tree.n_nodes, tree.n_nodes - 1))
    for start in range(tree.n_nodes):
        node = start
        while tree.parents[node] >= 0:
            above[start, node], node = 1, tree.parents[node]
    shared = above * tree.lengths[:-1] @ above.T
    scaled, tips = pagel_lambda * shared, np.arange(tree.n_taxa)
    scaled[tips, tips] = shared[tips, tips]
    return scaled


def gls(covariance, traits):
    """The root and the rate matrix."""
    weights = np.linalg.solve(covariance, np.ones(len(traits)))
    root = weights @ traits / weights.sum()
    return root, (traits - root).T @ np.linalg.solve(covariance, traits - root) / (len(traits) - 1)


def log_likelihood(covariance, traits):
    root, rates = gls(covariance, traits)
    joint = np.kron(covariance, rates * (len(traits) - 1) / len(traits))
    return multivariate_normal.logpdf((traits - root).ravel(), cov=joint)


def krige(covariance, known, traits, node):
    """The mean and variance at a node given the traits at others, when the root is unknown."""
    system = np.ones((len(known) + 1, len(known) + 1))
    system[:-1, :-1], system[-1, -1] = covariance[np.ix_(known, known)], 0
    links = np.append(covariance[known, node], 1)
    weights = np.linalg.solve(system, links)
    return weights[:-1] @ traits, covariance[node, node] - weights @ links


def table(tree, values):
    return pd.DataFrame(values, list(tree.names)).add_prefix("trait")
