import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import skphylo as ph
from skphylo.simulation import simulate_alignment
from skphylo.substitution import discrete_gamma, hky
from tests.oracles import site_log_likelihoods, splits

pytestmark = pytest.mark.filterwarnings("ignore::skphylo.exceptions.DataWarning")


def annotated(tree):
    values = np.nan_to_num([tree.lengths, tree.supports], nan=-1).T.tolist()
    return dict(zip(splits(tree), values, strict=True))


@given(st.integers(0, 10**6), st.sampled_from(["realistic_dna", "realistic_protein"]), st.booleans())
def test_the_order_of_taxa_and_sites_changes_nothing(seed, model, refine):
    rng = np.random.default_rng(seed)
    alignment = ph.make_alignments(1, n_taxa=(3, 25), n_sites=(10, 300), model=model, random_state=rng)[0][0]
    shuffled = alignment.take(rng.permutation(alignment.n_taxa), rng.permutation(alignment.n_sites))
    assert annotated(ph.infer_tree(shuffled, refine=refine)) == annotated(ph.infer_tree(alignment, refine=refine))


@pytest.mark.parametrize("model", ["gtr", "lg_indel"])
def test_the_reported_log_likelihood_is_that_of_the_tree_and_the_model(model):
    alignment = ph.make_alignments(1, n_taxa=12, n_sites=200, model=model, diameter=0.3, random_state=0)[0][0]
    alignment = ph.Alignment([*alignment.names, "copy"], [*alignment.sequences, alignment.sequences[0]])
    tree, fit, log_likelihood = ph.reconstruct(alignment)
    expected = site_log_likelihoods(alignment, tree, fit.matrix, discrete_gamma(fit.gamma), fit.invariant).sum()
    assert log_likelihood == pytest.approx(expected, rel=1e-5)


def test_each_stage_beats_the_one_before_and_supports_are_calibrated():
    alignments, truths = ph.make_alignments(60, n_taxa=25, model="gtr", clock="none", diameter=2, random_state=0)
    errors = []
    for options in ({"distance": "jc69", "refine": False}, {"refine": False}, {}):
        trees = [ph.infer_tree(alignment, **options) for alignment in alignments]
        errors.append(np.mean([ph.robinson_foulds(*pair, normalize=True) for pair in zip(trees, truths, strict=True)]))
    assert errors[0] > 1.2 * errors[1] > 1.3 * errors[2]

    edges = [
        (support, split in splits(truth))
        for tree, truth in zip(trees, truths, strict=True)
        for split, support in zip(splits(tree), tree.supports, strict=True)
        if not np.isnan(support)
    ]
    supports, true = np.array(edges).T
    assert len(edges) > 0.99 * 60 * 22
    assert true[supports >= 0.95].mean() > 0.98
    assert true[supports < 0.95].mean() == pytest.approx(supports[supports < 0.95].mean(), abs=0.08)


@pytest.mark.parametrize("refine", [False, True])
def test_long_branches_do_not_attract_on_long_alignments(refine):
    truth = ph.Tree.from_newick("((a:0.6,b:0.05):0.05,c:0.6,d:0.05);")
    for seed in range(3):
        alignment = simulate_alignment(truth, hky(3), 100_000, gamma=1.0, random_state=seed)
        assert ph.robinson_foulds(ph.infer_tree(alignment, refine=refine), truth) == 0


def test_any_starting_tree_will_do():
    truth = ph.Tree.from_newick("(((a:.1,b:.1):.1,c:.1):.1,(d:.1,e:.1):.1,f:.1);")
    alignment = simulate_alignment(truth, hky(3), 1000, random_state=0)
    for start in ("(a,b,c,d,e,f);", "((((a,f),(b,extra)),e),(c,d));", "((a:-1,d:0):99,(b:0,e:0):0,(c:0,f:0):0);"):
        assert ph.robinson_foulds(ph.refine_tree(alignment, start).tree, truth) == 0
    with pytest.raises(ph.InputError, match="'f'"):
        ph.refine_tree(alignment, "(a,b,c,d,e);")


@pytest.mark.parametrize(
    "options", [{"distance": "f81"}, {"gamma": 1}, {"distance": "k2p", "weights": "x"}, {"method": "x"}]
)
def test_options_that_do_not_fit_are_refused(options):
    with pytest.raises(ph.InputError):
        ph.infer_tree(ph.Alignment("abc", ["AC", "AG", "AT"]), **options)


def test_clades_of_copies_have_supports_too():
    truth = ph.Tree.from_newick("((a:.1,b:.1):.1,(c:.1,d:.1):.1,e:.1);")
    alignment = simulate_alignment(truth, hky(3), 500, random_state=0)
    tree = ph.infer_tree(
        ph.Alignment([*alignment.names, "a2", "a3"], [*alignment.sequences, *alignment.sequences[:1] * 2])
    )
    assert sorted(tree.supports[tree.n_taxa : -1]) == pytest.approx([0, 1, 1, 1], abs=0.01)
