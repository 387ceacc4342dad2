import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from skphylo import InputError, Tree, brownian_motion, manifold_brownian_motion
from tests.comparative.oracles import shared_paths
from tests.geometry.spaces import SPACES

TREE = Tree.from_newick("((a:0.3,b:0.7,c:0):0.5,d:1);")


@pytest.mark.parametrize("pagel_lambda", [1, 0.5])
def test_the_covariance_is_shared_paths_times_rates(pagel_lambda):
    rates, rng = np.array([[1, -0.6], [-0.6, 0.5]]), np.random.default_rng(0)
    options = {"root": [3, 4], "pagel_lambda": pagel_lambda, "ancestors": True, "random_state": rng}
    draws = np.array([(brownian_motion(TREE, rates, **options) - [3, 4]).ravel() for _ in range(3000)])
    assert_allclose(draws.T @ draws / 3000, np.kron(shared_paths(TREE, pagel_lambda), rates), atol=0.09)


def test_a_flat_manifold_has_the_same_law():
    draws = manifold_brownian_motion(
        TREE, *SPACES["euclidean"][:2], rate=2, step=0.7, n_replicates=3000, random_state=0
    )
    assert_allclose(np.cov(draws.reshape(3000, -1).T), np.kron(shared_paths(TREE)[:4, :4], 2 * np.eye(3)), atol=0.18)


def test_the_sphere_obeys_the_heat_equation():
    """The mean cosine of the angle between two ends of a path of length t is exp(−t)."""
    points = manifold_brownian_motion(TREE, *SPACES["sphere"][:2], step=0.04, n_replicates=2000, random_state=0)
    assert_allclose((points @ points.mT).mean(axis=0), np.exp(-TREE.distances().values), atol=0.035)


@pytest.mark.parametrize("name", SPACES)
def test_steps_are_isotropic_under_the_metric(name):
    manifold, root, dim, _ = SPACES[name]
    points = manifold_brownian_motion("(a:1);", manifold, root, rate=1e-4, n_replicates=300, random_state=0)[:, 0]
    assert manifold.belongs(points, atol=1e-9).all()
    assert manifold.metric.squared_dist(points, root).mean() == pytest.approx(dim * 1e-4, rel=0.15)


def test_a_seed_repeats():
    assert_array_equal(*(brownian_motion(TREE, root=[0, 1], random_state=1) for _ in range(2)))
    assert_array_equal(
        *(manifold_brownian_motion(TREE, *SPACES["sphere"][:2], step=1, random_state=1) for _ in range(2))
    )


def test_bad_input_is_explained():
    with pytest.raises(InputError, match="positive-semidefinite"):
        brownian_motion(TREE, [[1, 2], [2, 1]])
    with pytest.raises(InputError, match="do not fit together"):
        brownian_motion(TREE, [1, 1], root=[0, 0, 0])
    with pytest.raises(InputError, match="lacks branch lengths"):
        brownian_motion("(a,b);")
    with pytest.raises(InputError, match="lower the rate"):
        manifold_brownian_motion(TREE, *SPACES["sphere"][:2], rate=1e9)
