from itertools import product

import numpy as np
import pytest
from scipy.stats import chisquare
from scipy.stats import gamma as gamma_distribution

from skphylo import Alignment, InputError, Tree
from skphylo.simulation import simulate_alignment
from skphylo.simulation._sequences import evolve
from skphylo.substitution import gtr, hky, protein_model
from tests.oracles import site_log_likelihoods

QUARTET = Tree.from_newick("((a:0.3,b:0.1):0.15,c:0.4,d:0.05);")
PAIR = Tree.from_newick("(a:0.9,b:0.4);")


@pytest.mark.parametrize(
    ("tree", "matrix", "gamma", "invariant"),
    [
        (QUARTET, gtr(), None, 0),
        (QUARTET, hky(4, [1, 2, 3, 4]), 0.7, 0),
        (QUARTET, gtr([1, 5, 0.5, 2, 7, 1], [3, 2, 2, 3]), 2.0, 0.3),
        (PAIR, protein_model("lg"), 1.0, 0.1),
        (PAIR, protein_model("jtt"), None, 0),
    ],
)
def test_site_patterns_have_their_exact_probabilities(tree, matrix, gamma, invariant):
    n_states, n_sites = matrix.alphabet.n_states, 200_000
    every = Alignment.from_codes(
        tree.names, np.array(list(product(range(n_states), repeat=tree.n_taxa))).T, matrix.alphabet
    )
    rates = [1.0] if gamma is None else gamma_distribution.ppf((np.arange(300) + 0.5) / 300, gamma, scale=1 / gamma)
    expected = n_sites * np.exp(site_log_likelihoods(every, tree, matrix, rates, invariant))
    alignment = simulate_alignment(tree, matrix, n_sites, gamma=gamma, invariant=invariant, random_state=0)
    observed = np.bincount(np.ravel_multi_index(alignment.codes, [n_states] * tree.n_taxa), minlength=len(expected))
    assert chisquare(observed, expected).pvalue > 1e-3


def test_indels_come_at_their_rate_and_length():
    tree = Tree.from_newick("(a:0,b:1);")
    gaps = simulate_alignment(tree, gtr(), 20_000, indel_rate=0.01, random_state=0).codes == gtr().alphabet.missing
    inserted, deleted = gaps.sum(axis=1)
    assert gaps.shape[1] - inserted == 20_000
    assert inserted == pytest.approx(20_000 * 0.01 * 5, rel=0.25)
    assert deleted == pytest.approx(20_000 * 0.01 * 4, rel=0.25)


def test_biases_set_the_composition_of_sites_and_lineages():
    tree, rng = Tree.from_newick("(a:30,b:30);"), np.random.default_rng(0)
    sites = np.resize([[1, 0.25, 1, 1], [1.0, 1, 1, 1]], (20_000, 4))
    lineages = np.array([[1, 1, 1, 1], [1, 1, 1, 0.5], [1, 1, 1, 1]])
    codes = evolve(tree, gtr(), np.ones(20_000), rng, site_bias=sites, lineage_bias=lineages)
    np.testing.assert_allclose(np.bincount(codes[0, ::2]) / 10_000, sites[0] / 3.25, atol=0.015)
    np.testing.assert_allclose(np.bincount(codes[1, 1::2]) / 10_000, lineages[1] / 3.5, atol=0.015)


def test_a_tree_needs_lengths():
    with pytest.raises(InputError, match="length"):
        simulate_alignment(Tree.from_newick("(a,b,c);"), gtr(), 10)
