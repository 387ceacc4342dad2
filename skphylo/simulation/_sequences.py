"""Sequences that evolve along a tree."""

import numpy as np

from skphylo._compile import kernel
from skphylo.containers import Alignment, Tree
from skphylo.exceptions import InputError
from skphylo.simulation._indels import residues_present
from skphylo.simulation._trees import RandomState
from skphylo.substitution import RateMatrix


def simulate_alignment(
    tree: Tree,
    matrix: RateMatrix,
    n_sites: int,
    *,
    gamma: float | None = None,
    invariant: float = 0.0,
    indel_rate: float = 0.0,
    random_state: RandomState = None,
) -> Alignment:
    """Evolve sequences along a tree whose lengths are expected substitutions per site.

    Parameters
    ----------
    tree : Tree
    matrix : RateMatrix
        From :mod:`skphylo.substitution`.
    n_sites : int
        The length at the root. Insertions add columns.
    gamma : float, optional
        The shape of a continuous gamma distribution of site rates.
    invariant : float
        The share of sites that never change. The others are faster, so that the mean rate stays 1.
    indel_rate : float
        The rate of insertions, and also of deletions, relative to substitutions. Their lengths are geometric, with
        means of 5 and 4.
    random_state : int or Generator, optional

    Examples
    --------
    >>> from skphylo.substitution import hky
    >>> simulate_alignment(Tree.from_newick("(a:0.1,b:0.2,c:0.1);"), hky(2.0), 50, gamma=0.5, random_state=0)
    Alignment(3 taxa, 50 sites, dna)
    """
    if not (tree.lengths[:-1] >= 0).all():
        raise InputError("to simulate along a tree, every edge needs a length that is not negative")
    if n_sites < 1 or indel_rate < 0:
        raise InputError(f"n_sites must be positive and indel_rate not negative, but got {n_sites} and {indel_rate}")
    rng = np.random.default_rng(random_state)
    present = residues_present(tree, n_sites, indel_rate, rng)
    codes = evolve(tree, matrix, site_rates(present.shape[1], gamma, invariant, rng), rng)
    codes[~present] = matrix.alphabet.missing
    return Alignment.from_codes(tree.names, codes, matrix.alphabet)


def site_rates(n_sites: int, gamma: float | None, invariant: float, rng: np.random.Generator) -> np.ndarray:
    """Independent rates with a mean of 1."""
    if not (0 <= invariant < 1 and (gamma is None or gamma > 0)):
        raise InputError(f"gamma must be positive and invariant in [0, 1), but got {gamma} and {invariant}")
    rates = np.ones(n_sites) if gamma is None else rng.gamma(gamma, 1 / gamma, n_sites)
    return rates * (rng.random(n_sites) >= invariant) / (1 - invariant)


def evolve(
    tree: Tree,
    matrix: RateMatrix,
    rates: np.ndarray,
    rng: np.random.Generator,
    *,
    site_bias: np.ndarray | None = None,
    lineage_bias: np.ndarray | None = None,
    heterotachy: float = 0.0,
) -> np.ndarray:
    """The states at the tips, as a taxa × sites array.

    A change to a state is kept with the probability ``site_bias[site, state] * lineage_bias[node, state]``, which
    gives each site and lineage its own composition. A site takes the rate of another, drawn at random, `heterotachy`
    times per unit of length.
    """
    n_states = len(matrix.frequencies)
    site_bias = np.ones((1, n_states)) if site_bias is None else site_bias
    lineage_bias = np.ones((tree.n_nodes, n_states)) if lineage_bias is None else lineage_bias
    jumps = np.maximum(matrix.rates, 0)
    at_root = site_bias * lineage_bias[-1] * matrix.frequencies
    at_root /= at_root.sum(axis=1, keepdims=True)
    speeds = (at_root @ jumps * site_bias * lineage_bias[-1]).sum(axis=1)
    states = np.empty((tree.n_nodes, len(rates)), np.uint8)
    states[-1] = (rng.random((len(rates), 1)) > at_root.cumsum(axis=1)[:, :-1]).sum(axis=1)
    rates = rates / speeds.mean()
    _descend(states, tree.parents, tree.lengths, rates, jumps.cumsum(axis=1), site_bias, lineage_bias, heterotachy, rng)
    return states[: tree.n_taxa]


@kernel
def _descend(
    states: np.ndarray,
    parents: np.ndarray,
    lengths: np.ndarray,
    rates: np.ndarray,
    jumps: np.ndarray,
    site_bias: np.ndarray,
    lineage_bias: np.ndarray,
    heterotachy: float,
    rng: np.random.Generator,
) -> None:
    """Gillespie's algorithm. Waiting has no memory, so what is left of a wait carries over to the next edge."""
    n_nodes, n_sites = states.shape
    rate_at = np.empty(n_nodes)
    wait, wait_for_rate = rng.standard_exponential(), rng.standard_exponential()
    for site in range(n_sites):
        rate_at[-1], bias = rates[site], site % len(site_bias)
        for node in range(n_nodes - 2, -1, -1):
            state, rate = states[parents[node], site], rate_at[parents[node]]
            wait_for_rate -= heterotachy * lengths[node]
            if wait_for_rate < 0:
                rate, wait_for_rate = rates[int(rng.random() * n_sites)], rng.standard_exponential()
            time = rate * lengths[node]
            while wait < time * jumps[state, -1]:
                time -= wait / jumps[state, -1]
                wait, draw, target = rng.standard_exponential(), rng.random() * jumps[state, -1], 0
                for below in range(len(jumps) - 1):
                    target += jumps[state, below] <= draw
                chance = site_bias[bias, target] * lineage_bias[node, target]
                if chance == 1 or rng.random() < chance:
                    state = np.uint8(target)
            wait -= time * jumps[state, -1]
            states[node, site], rate_at[node] = state, rate
