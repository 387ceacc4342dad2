from functools import partial

import numpy as np
import pytest
from scipy.stats import binom
from sklearn.pipeline import make_pipeline

import skphylo as ph
from skphylo.inference._bootstrap import resample
from tests.strategies import by_split

hamming = partial(ph.infer_tree, distance="hamming", refine=False, method="nj")


def supports(tree):
    return by_split(tree, tree.supports)


def test_the_support_is_the_binomial_chance_that_one_pattern_outnumbers_the_other():
    alignment = ph.Alignment("abcd", ["A" * 25, "A" * 15 + "C" * 10, "C" * 15 + "A" * 10, "C" * 25])
    [(support,)] = supports(ph.bootstrap(alignment, hamming, 600, random_state=0)).values()
    assert support == pytest.approx(binom.sf(12, 25, 15 / 25), abs=0.045)  # three standard errors


def test_neither_order_nor_interface_changes_the_result():
    [alignment], _ = ph.make_alignments(1, n_taxa=9, n_sites=120, random_state=0)
    random = np.random.default_rng(0)
    shuffled = alignment.take(random.permutation(9), random.permutation(120))
    pipeline = make_pipeline(ph.PairwiseDistance("hamming"), ph.NeighborJoining(method="nj"))
    expected = supports(ph.bootstrap(alignment, hamming, 30, random_state=1))
    assert supports(ph.bootstrap(shuffled, pipeline, 30, random_state=1)) == expected
    assert supports(ph.bootstrap(alignment, hamming, 30, random_state=2)) != expected


def test_an_edge_that_no_site_supports_gets_none():
    alignment = ph.Alignment("abcde", ["CAAAA" * 8, "ACAAA" * 8, "AACAA" * 8, "AAACA" * 8, "AAAAC" * 8])
    assert np.nanmax(ph.bootstrap(alignment, hamming, 20, random_state=0).supports) == 0


def test_a_fragment_is_in_every_replicate():
    alignment = ph.Alignment("abc", ["ACGT" * 10, "ACGA" * 10, "C" + "-" * 39])
    for seed in range(20):
        assert resample(alignment, np.random.default_rng(seed)).sequences[2].strip("-")


@pytest.mark.parametrize(("arguments", "message"), [((hamming, 0), "positive whole number"), (("nj",), "predict")])
def test_bad_arguments(arguments, message):
    with pytest.raises(ph.InputError, match=message):
        ph.bootstrap({"a": "AC", "b": "AG"}, *arguments)
