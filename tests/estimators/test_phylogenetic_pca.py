import json
import pickle

import dendropy
import numpy as np
import pandas as pd
import pytest
import sklearn
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose
from scipy.stats import multivariate_normal
from sklearn.base import clone
from sklearn.decomposition import PCA
from sklearn.model_selection import GridSearchCV, KFold, cross_val_score
from sklearn.utils import estimator_checks

import skphylo as ph
from skphylo import DataWarning, InputError, PhylogeneticPCA, TangentPhylogeneticPCA
from skphylo.simulation import birth_death_tree
from tests.comparative.oracles import awkward_tree, gls, krige, log_likelihood, shared_paths, table

NEWICK = "(((a:1,b:2):1,c:1.5):0.5,(d:1,e:3):2);"
TRAITS = pd.DataFrame({"mass": [1, 2, 4, 8, 7], "tail": [3, 1, 4, 1, 5]}, list("abcde"), dtype=float)
seeds = st.integers(0, 2**32 - 1)
lambdas = st.sampled_from([0.0, 0.35, 1.0])
modes = st.sampled_from(["covariance", "correlation"])


def random_case(seed, n_traits=3):
    """A tree, and traits for some of its tips in a random order."""
    rng = np.random.default_rng(seed)
    tree = awkward_tree(rng, rng.integers(9, 25))
    tips = rng.permutation(tree.n_taxa)[: rng.integers(7, tree.n_taxa + 1)]
    everything = table(tree, ph.brownian_motion(tree, np.arange(1, n_traits + 1), root=5, random_state=rng))
    return tree, tips, everything


@pytest.mark.parametrize("estimator", [PhylogeneticPCA(), TangentPhylogeneticPCA()], ids=repr)
def test_scikit_learn_contract(estimator, monkeypatch):
    monkeypatch.setenv("SCIPY_ARRAY_API", "1")
    results = estimator_checks.check_estimator(estimator)
    assert len(results) > 40
    assert {result["status"] for result in results} == {"passed"}
    for check in ("dataframe_column_names_consistency", "transformer_get_feature_names_out_pandas"):
        getattr(estimator_checks, f"check_{check}")(type(estimator).__name__, estimator)


@given(seeds, lambdas, modes, st.sampled_from([1, 3, 30]))
def test_agrees_with_dense_least_squares(seed, pagel_lambda, mode, n_traits):
    tree, tips, traits = random_case(seed, n_traits)
    pca = PhylogeneticPCA(tree, pagel_lambda=pagel_lambda, mode=mode).fit(traits.iloc[tips])
    values, covariance = traits.to_numpy()[tips], shared_paths(tree, pagel_lambda)[np.ix_(tips, tips)]
    root, rates = gls(covariance, values)
    scale = np.sqrt(np.diag(rates)) if mode == "correlation" else np.ones(n_traits)
    count = min(len(tips) - 1, n_traits)
    variances, axes = (part[..., ::-1][..., :count] for part in np.linalg.eigh(rates / np.outer(scale, scale)))
    axes = axes * np.sign(axes[np.abs(axes).argmax(axis=0), np.arange(count)])
    scores = (values - root) / scale @ axes
    cross = (values - root).T @ np.linalg.solve(covariance, scores) / (len(tips) - 1)
    assert_allclose(pca.root_, root, atol=1e-10)
    assert_allclose(pca.explained_variance_, variances, atol=1e-10)
    assert_allclose(pca.transform(traits.iloc[tips]), scores, atol=1e-8)
    assert_allclose(pca.loadings_, cross / np.sqrt(np.outer(np.diag(rates), variances)), atol=1e-8)
    assert_allclose(pca.inverse_transform(scores), values, atol=1e-8)
    assert_allclose(pca.log_likelihood_, log_likelihood(covariance, values) if n_traits < 30 else np.nan)


@given(seeds, lambdas)
def test_ancestors_are_conditional_means(seed, pagel_lambda):
    tree, tips, traits = random_case(seed)
    pca = PhylogeneticPCA(tree, 2, pagel_lambda=pagel_lambda).fit(traits.iloc[tips])
    covariance = shared_paths(tree, pagel_lambda)
    expected = [krige(covariance, tips, traits.to_numpy()[tips], node)[0] for node in range(tree.n_nodes)]
    assert_allclose(pca.ancestral_states(), expected, atol=1e-9)
    assert_allclose(pca.ancestral_scores(), (expected - pca.root_) @ pca.components_.T, atol=1e-9)


@given(seeds, lambdas, modes, st.integers(1, 3))
def test_score_is_the_density_given_the_other_fitted_tips(seed, pagel_lambda, mode, count):
    tree, tips, traits = random_case(seed)
    pca = PhylogeneticPCA(tree, count, pagel_lambda=pagel_lambda, mode=mode).fit(traits.iloc[tips])
    excess = pca.explained_variance_ - pca.noise_variance_
    rates = (pca.components_.T * excess @ pca.components_ + pca.noise_variance_ * np.eye(3)) * np.outer(
        *[pca.scale_] * 2
    )
    covariance, values, expected = shared_paths(tree, pagel_lambda), traits.to_numpy(), []
    for tip in range(tree.n_taxa):
        mean, variance = krige(covariance, tips[tips != tip], values[tips[tips != tip]], tip)
        expected.append(multivariate_normal.logpdf(values[tip], mean, variance * rates))
    assert_allclose(pca.score_samples(traits), expected, atol=1e-8)
    weights = np.arange(tree.n_taxa)
    assert_allclose(pca.score(traits, sample_weight=weights), np.average(expected, weights=weights))


@pytest.mark.parametrize("seed", range(5))
def test_lambda_maximises_the_dense_likelihood(seed):
    tree = awkward_tree(np.random.default_rng(seed), 25)
    values = ph.brownian_motion(tree, [1, 2], pagel_lambda=0.7, random_state=seed)
    found = PhylogeneticPCA(tree, pagel_lambda="ml").fit(table(tree, values)).pagel_lambda_
    rivals = np.clip([found, found - 1e-4, found + 1e-4, *np.linspace(0, 1, 21)], 0, 1)
    heights = [log_likelihood(shared_paths(tree, value)[:25, :25], values) for value in rivals]
    assert heights[0] == max(heights)
    redundant = np.column_stack([values * [1e6, 1e-6], values.sum(axis=1), np.ones(25)])
    assert PhylogeneticPCA(tree, pagel_lambda="ml").fit(table(tree, redundant)).pagel_lambda_ == pytest.approx(
        found, abs=1e-5
    )


def test_lambda_may_pass_one_while_the_tree_allows_it():
    newick = "(((a:1,b:1):1,c:2):1,(d:2,e:2):1);"
    root, _ = gls(shared_paths(ph.Tree.from_newick(newick), 1.2)[:5, :5], TRAITS.to_numpy())
    assert_allclose(PhylogeneticPCA(newick, pagel_lambda=1.2).fit(TRAITS).root_, root)
    with pytest.raises(InputError, match="negative branch lengths"):
        PhylogeneticPCA(newick, pagel_lambda=1.6).fit(TRAITS)


@pytest.mark.parametrize("n_components", [None, 2, 0.9])
def test_no_tree_and_a_star_give_ordinary_pca(n_components):
    values = np.random.default_rng(0).normal(size=(5000, 4)) * [4, 3, 2, 1]
    names = [f"t{row}" for row in range(5000)]
    star = ph.Tree(names, [5000] * 5000 + [-1], np.ones(5001))
    expected = PCA(n_components, svd_solver="full").fit(values)
    for tree in (star, None):
        pca = PhylogeneticPCA(tree, n_components, pagel_lambda="ml")
        assert_allclose(pca.fit_transform(values, taxa=names), expected.transform(values), atol=1e-9)
        assert_allclose(pca.explained_variance_ratio_, expected.explained_variance_ratio_)
    assert_allclose(pca.score_samples(values), expected.score_samples(values))


def test_grid_search_recovers_the_simulated_values():
    found = []
    for seed in range(5):
        tree = birth_death_tree(150, clock="strict", diameter=2, random_state=seed)
        traits = table(tree, ph.brownian_motion(tree, [9, 4, *[0.2] * 8], pagel_lambda=0.6, random_state=seed))
        grid = {"n_components": [1, 2, 5], "pagel_lambda": [0, 0.6, 1]}
        search = GridSearchCV(PhylogeneticPCA(tree), grid, cv=KFold(4, shuffle=True, random_state=0), refit=False)
        found.append(search.fit(traits).best_params_)
    assert found.count({"n_components": 2, "pagel_lambda": 0.6}) >= 4


def test_taxa_are_routed_through_cross_validation():
    tree, _, traits = random_case(1)
    expected = cross_val_score(PhylogeneticPCA(tree), traits, cv=3, error_score="raise")
    with sklearn.config_context(enable_metadata_routing=True):
        found = cross_val_score(PhylogeneticPCA(tree), traits.to_numpy(), cv=3, params={"taxa": list(traits.index)})
    assert_allclose(found, expected)


def test_pandas_output_keeps_the_names():
    scores = PhylogeneticPCA(NEWICK).set_output(transform="pandas").fit_transform(TRAITS)
    assert (list(scores.index), list(scores.columns)) == (list("abcde"), ["PC1", "PC2"])


def test_every_kind_of_tree_and_index_gives_one_result():
    expected = PhylogeneticPCA(ph.Tree.from_newick(NEWICK)).fit(TRAITS).root_
    for tree in (NEWICK, dendropy.Tree.get(data=NEWICK, schema="newick")):
        for traits in (TRAITS[::-1], TRAITS.set_axis(pd.CategoricalIndex(TRAITS.index))):
            assert_allclose(clone(PhylogeneticPCA(tree)).fit(traits).root_, expected)


def test_an_unrooted_tree_is_rooted_at_its_midpoint_however_it_is_written():
    first, second = "((a:1,b:2):1,c:1.5,(d:1,e:3):2.5);", "(a:1,b:2,(c:1.5,(d:1,e:3):2.5):1);"
    expected = PhylogeneticPCA("(((a:1,b:2):1,c:1.5):1.25,(d:1,e:3):1.25);").fit(TRAITS).root_
    for pca in (PhylogeneticPCA(first), PhylogeneticPCA(second), PhylogeneticPCA(NEWICK, rooting="midpoint")):
        assert_allclose(pca.fit(TRAITS).root_, expected)
    as_written, _ = gls(shared_paths(ph.Tree.from_newick(second))[:5, :5], TRAITS.to_numpy())
    assert_allclose(PhylogeneticPCA(second, rooting="given").fit(TRAITS).root_, as_written)


def test_a_tip_at_the_root_is_the_root():
    pca = PhylogeneticPCA("(a:0,((b:1,c:1):1,(d:1,e:1):1):1);", pagel_lambda="ml").fit(TRAITS)
    assert_allclose(pca.root_, TRAITS.loc["a"])


def test_a_deep_ladder_fits_and_pickles(cases):
    tree = ph.read_tree(cases / "20_ladder_3000.nwk")
    tree = ph.Tree(tree.names, tree.parents, np.ones(tree.n_nodes))
    traits = table(tree, ph.brownian_motion(tree, [4, 1], random_state=0))
    pca = pickle.loads(pickle.dumps(clone(PhylogeneticPCA(tree)).fit(traits)))
    assert_allclose(pca.explained_variance_, [4, 1], rtol=0.1)


def test_tips_at_distance_zero_are_named():
    newick = "((((a:0,x:1):0,b:0):1,c:1):1,(d:0,e:0):2);"
    with pytest.raises(InputError, match="distance 0 in the tree: 'a' and 'b'; 'd' and 'e'"):
        PhylogeneticPCA(newick).fit(TRAITS)
    assert PhylogeneticPCA(newick, pagel_lambda="ml").fit(TRAITS).pagel_lambda_ < 1
    pca = PhylogeneticPCA(newick).fit(TRAITS.loc[["a", "c", "d"]])
    with pytest.raises(InputError, match="'a' and 'b'"):
        pca.score(TRAITS.loc[["b"]])


def test_tips_almost_at_distance_zero_are_named_if_they_decide_the_result():
    newick = "(((a:1e-8,b:1e-8):1,c:1):1,(d:1,e:1):2);"
    with pytest.warns(DataWarning, match="most of the variance .* 'a' and 'b'"):
        PhylogeneticPCA(newick).fit(TRAITS)


def test_more_columns_than_rows():
    wide = pd.DataFrame(np.random.default_rng(0).normal(size=(5, 40)), TRAITS.index)
    assert PhylogeneticPCA(NEWICK).fit(wide).components_.shape == (4, 40)
    with pytest.raises(InputError, match="cannot be estimated"):
        PhylogeneticPCA(NEWICK, pagel_lambda="ml").fit(wide)


def test_a_constant_trait_has_no_loading():
    assert not PhylogeneticPCA(NEWICK).fit(TRAITS.assign(legs=4)).loadings_[2].any()


@pytest.mark.parametrize(
    ("options", "traits", "message"),
    [
        ({"tree": "((a,b),c,(d,e));"}, TRAITS, "lacks branch lengths"),
        ({"tree": NEWICK.replace("b:2", "b:-2")}, TRAITS, "0 or more"),
        ({}, TRAITS.replace(8, np.nan), "row 'd', column 'mass' is missing"),
        ({}, TRAITS.astype("Float64").replace(8, pd.NA), "row 'd', column 'mass' is missing"),
        ({}, TRAITS.replace(3, np.inf), "row 'a', column 'tail' is infinite"),
        ({}, TRAITS.assign(diet="ants"), "column 'diet' holds text"),
        ({}, TRAITS.to_numpy(), "by name, never by position"),
        ({"tree": "(((0:1,1:2):1,2:1):1,(3:1,4:3):2);"}, TRAITS.reset_index(drop=True), "by name"),
        ({}, TRAITS.rename({"a": "aa"}), r"'aa' \(nearest: 'a'\)"),
        ({}, TRAITS * 0, "all rows are equal"),
        ({"mode": "correlation"}, TRAITS.assign(legs=4), "'legs' is constant"),
        ({"n_components": 3}, TRAITS, "these data have 2"),
        ({"n_components": 1.5}, TRAITS, "n_components must be"),
        ({"pagel_lambda": -0.1}, TRAITS, "pagel_lambda must be"),
        ({"mode": "corr"}, TRAITS, "mode must be"),
        ({"rooting": "outgroup"}, TRAITS, "rooting must be"),
    ],
)
def test_bad_input_is_explained(options, traits, message):
    with pytest.raises(InputError, match=message):
        PhylogeneticPCA(**{"tree": NEWICK, **options}).fit(traits)


@pytest.mark.shared
@pytest.mark.filterwarnings("ignore:most of the variance")
def test_agrees_with_phytools(shared):
    checked = 0
    for path in shared.glob("data/traits/*/phytools_reference*.json"):
        reference, tree = json.loads(path.read_text()), ph.read_tree(path.with_name("tree.nwk"))
        traits = ph.read_table(path.with_name("traits.csv")).loc[reference["species"], reference["traits"]]
        for name, fit in reference["fits"].items():
            if "error" in fit:
                continue
            mode = "correlation" if name.endswith("corr") else "covariance"
            pca = PhylogeneticPCA(tree, pagel_lambda=fit.get("lambda", 1), mode=mode).fit(traits)
            kept = np.array(fit["eigenvalues"]) > 1e-12 * fit["eigenvalues"][0]
            signs = np.sign((pca.components_.T * fit["eigenvectors"]).sum(axis=0))
            assert_allclose(pca.root_ / pca.scale_, fit["root"], atol=1e-8, rtol=0)
            found = pca.explained_variance_, pca.loadings_ * signs, pca.transform(traits) * signs
            for ours, key in zip(found, ("eigenvalues", "loadings", "scores"), strict=True):
                assert_allclose(ours[..., kept], np.array(fit[key], float)[..., kept], atol=1e-8, rtol=0)
            if "lambda" in fit:
                assert pca.set_params(pagel_lambda="ml").fit(traits).pagel_lambda_ == pytest.approx(
                    fit["lambda"], abs=2e-4
                )
            checked += 1
    assert checked >= 18
