"""Slow, plain versions of what the likelihood, parsimony and simulation kernels compute."""

import numpy as np
from scipy.linalg import expm
from scipy.special import logsumexp
from scipy.stats import gamma as gamma_distribution


def rate_matrix(matrix):
    rates = matrix.exchangeabilities * matrix.frequencies
    rates -= np.diag(rates.sum(axis=1))
    return rates / -(matrix.frequencies @ rates.diagonal())


def gamma_rates(shape, n_categories):
    """The mean of each slice, by integration."""
    distribution = gamma_distribution(shape, scale=1 / shape)
    cuts = distribution.ppf(np.linspace(0, 1, n_categories + 1))
    return np.array([distribution.expect(lb=cuts[k], ub=cuts[k + 1]) * n_categories for k in range(n_categories)])


def site_log_likelihoods(alignment, tree, matrix, rates, invariant=0.0):
    """Felsenstein's pruning in float64, rescaled at every node."""
    alphabet, q = alignment.alphabet, rate_matrix(matrix)
    tips = (alphabet.masks[alignment.codes[alignment.index(tree.names)]][..., None] >> np.arange(alphabet.n_states)) & 1
    terms = []
    for rate in rates:
        partials, logs = [*tips.astype(float), *[1.0] * (tree.n_nodes - tree.n_taxa)], 0.0
        for node, parent in enumerate(tree.parents[:-1]):
            product = partials[parent] * (partials[node] @ expm(q * rate * tree.lengths[node] / (1 - invariant)).T)
            largest = product.max(axis=1, keepdims=True)
            partials[parent], logs = product / largest, logs + np.log(largest[:, 0])
        terms.append(logs + np.log(partials[-1] @ matrix.frequencies * (1 - invariant) / len(rates)))
    with np.errstate(divide="ignore"):
        return logsumexp([*terms, np.log(invariant * (tips.prod(axis=0) @ matrix.frequencies))], axis=0)


def sankoff_scores(codes, n_states, parents):
    """The fewest changes at each column, where codes from `n_states` up are missing."""
    costs = np.zeros((len(parents), codes.shape[1], n_states))
    costs[: len(codes)] = np.where(
        (codes[..., None] == np.arange(n_states)) | (codes[..., None] >= n_states), 0, np.inf
    )
    for node, parent in enumerate(parents[:-1]):
        costs[parent] += np.minimum(costs[node], costs[node].min(axis=1, keepdims=True) + 1)
    return costs[-1].min(axis=1)


def splits(tree):
    """For each node, the side of its edge that lacks the first name of all."""
    clades = [{name} for name in tree.names] + [set() for _ in range(tree.n_nodes - tree.n_taxa)]
    for node, parent in enumerate(tree.parents[:-1]):
        clades[parent] |= clades[node]
    first = min(tree.names)
    return [frozenset(clades[-1] - clade if first in clade else clade) for clade in clades]
