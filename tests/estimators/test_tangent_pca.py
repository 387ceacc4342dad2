import pickle
from functools import cache

import numpy as np
import pandas as pd
import pytest
from geomstats.geometry.pre_shape import PreShapeSpace
from geomstats.learning.frechet_mean import FrechetMean
from numpy.testing import assert_allclose
from scipy.spatial.transform import Rotation
from sklearn.base import clone
from sklearn.decomposition import PCA
from sklearn.exceptions import ConvergenceWarning

import skphylo as ph
from skphylo import InputError, PhylogeneticPCA, TangentPhylogeneticPCA
from skphylo.geometry import as_shapes
from tests.comparative.oracles import awkward_tree, shared_paths, table
from tests.geometry.spaces import SPACES, TURN

TREE = awkward_tree(np.random.default_rng(3), 14)
SPHERE = SPACES["sphere"].manifold
every_space = pytest.mark.parametrize("name", SPACES)


@cache
def simulated(name):
    return ph.manifold_brownian_motion(TREE, *SPACES[name][:2], rate=0.004, random_state=0)


def fit(manifold, points, tree=TREE, **options):
    return TangentPhylogeneticPCA(tree, manifold=manifold, **options).fit(points, taxa=TREE.names)


@every_space
def test_agrees_with_a_dense_oracle_that_needs_no_basis(name):
    manifold, _, dim, _ = SPACES[name]
    points, metric = simulated(name), manifold.metric
    pca = fit(manifold, points)
    precision = np.linalg.inv(shared_paths(TREE)[:14, :14])
    logs = metric.log(points, pca.root_)
    assert metric.norm(np.tensordot(precision.sum(axis=0) / precision.sum(), logs, 1), pca.root_) < 1e-8

    def gram(first, second):
        return np.array([metric.inner_product(vector, second, pca.root_) for vector in first])

    variances = np.sort(np.linalg.eigvals(precision @ gram(logs, logs)).real)[::-1] / 13
    assert_allclose(pca.explained_variance_, variances[:dim], atol=1e-10)
    assert_allclose(gram(pca.components_, pca.components_), np.eye(dim), atol=1e-9)
    assert_allclose(pca.transform(points), gram(logs, pca.components_), atol=1e-9)
    assert metric.dist(pca.inverse_transform(pca.transform(points)), points).max() < 1e-6
    assert metric.dist(pca.ancestral_states()[:14], points).max() < 1e-6
    assert_allclose(metric.dist(pca.principal_geodesic(1, [-0.2, 0.1]), pca.root_), [0.2, 0.1], atol=1e-7)


@every_space
def test_an_isometry_moves_the_root_and_keeps_the_eigenvalues(name):
    manifold, _, _, isometry = SPACES[name]
    before, after = fit(manifold, simulated(name)), fit(manifold, isometry(simulated(name)), init="euclidean")
    assert_allclose(after.explained_variance_, before.explained_variance_, atol=1e-10)
    assert manifold.metric.dist(after.root_, isometry(before.root_)) < 1e-6


def test_the_orientation_of_each_kendall_shape_is_irrelevant():
    manifold, points = SPACES["kendall"].manifold, simulated("kendall")
    turned = points @ Rotation.random(14, random_state=0).as_matrix()
    assert_allclose(fit(manifold, turned).explained_variance_, fit(manifold, points).explained_variance_, atol=1e-10)


def test_matrices_of_very_unequal_units_keep_every_dimension():
    manifold, points, units = SPACES["spd"].manifold, simulated("spd"), np.diag([1e-2, 1e1])
    expected = fit(manifold, points).explained_variance_
    assert_allclose(fit(manifold, units @ points @ units).explained_variance_, expected, rtol=1e-6)


@pytest.mark.parametrize("manifold", [None, SPACES["euclidean"].manifold])
@pytest.mark.parametrize("pagel_lambda", [1, 0.4, "ml"])
def test_euclidean_space_gives_phylogenetic_pca(manifold, pagel_lambda):
    traits = table(TREE, ph.brownian_motion(TREE, [3, 2, 1], pagel_lambda=0.8, random_state=0))
    flat = PhylogeneticPCA(TREE, 2, pagel_lambda=pagel_lambda).fit(traits)
    tangent = TangentPhylogeneticPCA(TREE, 2, manifold=manifold, pagel_lambda=pagel_lambda).fit(traits)
    tolerance = 1e-5 if pagel_lambda == "ml" else 1e-11
    for attribute in ("root_", "components_", "explained_variance_", "loadings_", "pagel_lambda_", "log_likelihood_"):
        assert_allclose(getattr(tangent, attribute), getattr(flat, attribute), atol=tolerance)
    for method in ("transform", "score_samples"):
        assert_allclose(getattr(tangent, method)(traits), getattr(flat, method)(traits), atol=tolerance)


def test_a_star_and_no_tree_give_tangent_pca():
    points, mean = simulated("sphere"), FrechetMean(SPHERE).set(epsilon=1e-20, max_iter=100)
    root = mean.fit(points).estimate_
    expected = PCA(2).fit(SPHERE.metric.log(points, root))
    for tree in (None, ph.Tree(TREE.names, [14] * 14 + [-1], np.ones(15))):
        pca = fit(SPHERE, points, tree)
        assert_allclose(pca.root_, root, atol=1e-8)
        assert_allclose(pca.explained_variance_, expected.explained_variance_)
        assert_allclose(pca.components_, expected.components_, atol=1e-7)


def test_lambda_and_the_root_agree_with_each_other():
    tree = awkward_tree(np.random.default_rng(0), 80)
    points = SPHERE.projection(ph.brownian_motion(tree, 0.02, root=[0, 0, 1], pagel_lambda=0.7, random_state=0))
    pca = TangentPhylogeneticPCA(tree, manifold=SPHERE, pagel_lambda="ml").fit(points, taxa=tree.names)
    flat = PhylogeneticPCA(tree, pagel_lambda="ml").fit(SPHERE.metric.log(points, pca.root_), taxa=tree.names)
    assert 0 < pca.pagel_lambda_ < 1
    assert pca.pagel_lambda_ == pytest.approx(flat.pagel_lambda_, abs=1e-5)
    assert_allclose(flat.root_, 0, atol=1e-6)


def test_every_start_leads_to_the_same_root():
    points = simulated("sphere")
    near, far = fit(SPHERE, points), fit(SPHERE, points, init=[0, 0, -1])
    assert far.n_iter_ > near.n_iter_ > 1
    for pca in (far, fit(SPHERE, points, init="euclidean"), fit(SPHERE, points, init=-points[0])):
        assert_allclose(pca.root_, near.root_, atol=1e-8)


def test_converges_where_full_steps_diverge():
    manifold, origin = SPACES["hyperboloid"][:2]
    angles = np.random.default_rng(0).uniform(0, 2 * np.pi, 14)
    points = manifold.metric.exp(6 * np.column_stack([0 * angles, np.cos(angles), np.sin(angles)]), origin)

    def pull(point):
        return manifold.metric.log(points, point).mean(axis=0)

    plain = origin
    for _ in range(50):
        plain = manifold.metric.exp(pull(plain), plain)
    assert manifold.metric.norm(pull(plain), plain) > 1
    pca = fit(manifold, points, None, init=points[0])
    assert manifold.metric.norm(pull(pca.root_), pca.root_) < 1e-7
    assert pca.n_iter_ < 30


def test_warns_if_the_root_is_still_moving():
    with pytest.warns(ConvergenceWarning, match="after 1 steps"):
        assert fit(SPHERE, simulated("sphere"), init=[1, 0, 0], max_iter=1).n_iter_ == 1


def test_flattened_points_clone_and_pickle():
    manifold, points = SPACES["lddmm"].manifold, simulated("lddmm")
    rows = table(TREE, points.reshape(14, -1))
    pca = pickle.loads(pickle.dumps(clone(TangentPhylogeneticPCA(TREE, manifold=manifold)).fit(rows)))
    assert_allclose(pca.root_, fit(manifold, points).root_)
    assert_allclose(pca.inverse_transform(pca.transform(rows)), rows, atol=1e-9)
    with pytest.raises(InputError, match="in the order x1, y1"):
        clone(pca).fit(rows.set_axis(["x1", "x2", "x3", "x4", "y1", "y2", "y3", "y4"], axis=1))


def test_the_antipode_of_the_root_is_named():
    pca = fit(SPHERE, simulated("sphere"))
    with pytest.raises(InputError, match=r"no unique geodesic .* row 'far'"):
        pca.transform(pd.DataFrame([pca.root_, -pca.root_], ["near", "far"]))


@pytest.mark.parametrize(
    ("manifold", "change", "options", "message"),
    [
        (
            SPHERE,
            lambda x: x * np.where(np.arange(14) == 5, 1.01, 1)[:, None],
            {},
            "row 't5' is not on the Hypersphere",
        ),
        (PreShapeSpace(3, 1), lambda x: x[:, :, None], {}, "is not on the PreShapeSpace"),
        (SPACES["hyperboloid"].manifold, lambda x: -simulated("hyperboloid"), {}, "is not on the Hyperboloid"),
        (SPHERE, lambda x: x[:, :2], {}, r"has shape \(3,\), not \(2,\)"),
        (SPACES["lddmm"].manifold, lambda x: np.ones((14, 2, 4)), {}, r"has shape \(4, 2\), not \(2, 4\)"),
        ("sphere", lambda x: x, {}, "expected a geomstats manifold"),
        (SPHERE, lambda x: x @ TURN, {"init": [1, 1, 1]}, "'init' is not on"),
        (SPHERE, lambda x: x, {"init": "pole"}, "init must be"),
        (SPHERE, lambda x: x, {"max_iter": 0}, "must be positive"),
    ],
)
def test_bad_input_is_explained(manifold, change, options, message):
    with pytest.raises(InputError, match=message):
        fit(manifold, change(simulated("sphere")), **options)


@pytest.mark.shared
@pytest.mark.filterwarnings("ignore:most of the variance")
def test_the_austronesian_homeland(shared):
    folder = shared / "data/traits/austronesian"
    pca = TangentPhylogeneticPCA(ph.read_tree(folder / "tree.nwk"), manifold=SPHERE)
    x, y, z = pca.fit(ph.read_table(folder / "traits.csv")).root_
    assert np.degrees([np.arcsin(z), np.arctan2(y, x)]).round(2).tolist() == [18.06, 119.24]


@pytest.mark.shared
@pytest.mark.filterwarnings("error::sklearn.exceptions.ConvergenceWarning")
def test_real_jaws_in_lddmm_space(shared):
    folder = shared / "data/traits/carnivora_jaws3d"
    jaws = ph.read_table(folder / "traits.csv")
    manifold = ph.LandmarkManifold.from_shapes(jaws)
    pca = TangentPhylogeneticPCA(ph.read_tree(folder / "tree.nwk"), manifold=manifold, init="euclidean", tol=1e-4)
    shapes, root = as_shapes(jaws), pca.fit(jaws).root_
    assert_allclose(manifold.metric.exp(manifold.metric.log(shapes, root), root), shapes, atol=1e-9)
