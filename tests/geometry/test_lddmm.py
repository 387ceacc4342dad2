import subprocess
import sys

import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy.integrate import solve_ivp

from skphylo import InputError, LandmarkManifold


def pair(dim, noise=0.1):
    rng = np.random.default_rng(dim)
    start = rng.normal(size=(5, dim))
    return LandmarkManifold.from_shapes([start]), start, start + rng.normal(0, noise, (3, 5, dim))


def test_sigma_is_one_and_a_half_mean_distances():
    triangle = np.array([[0, 0], [3, 0], [0, 4]])
    assert LandmarkManifold.from_shapes([triangle, 2 * triangle]).sigma == pytest.approx(1.5 * 6)


def test_the_metric_is_the_inverse_of_the_gaussian_kernel():
    metric, points = LandmarkManifold(2, 2, sigma=2.0).metric, np.array([[0.0, 0], [3, 0]])
    coupling = np.exp(-9 / 8)
    expected = np.linalg.inv(np.kron([[1.01, coupling], [coupling, 1.01]], np.eye(2)))
    assert_allclose(metric.metric_matrix(points), expected, atol=1e-14)
    vector = np.array([[1.0, 2], [3, 4]])
    assert_allclose(metric.squared_norm(vector, points), vector.ravel() @ expected @ vector.ravel())


@pytest.mark.parametrize("dim", [2, 3])
def test_exp_follows_the_numerical_gradient_of_the_hamiltonian(dim):
    space, start, ends = pair(dim)
    velocity = ends[0] - start

    def energy(state):
        position, momentum = np.split(state, 2)
        return momentum @ space.metric.cometric_matrix(position.reshape(start.shape)) @ momentum / 2

    def flow(_, state):
        gradient = [(energy(state + nudge) - energy(state - nudge)) / 2e-5 for nudge in 1e-5 * np.eye(len(state))]
        return np.append(gradient[start.size :], np.negative(gradient[: start.size]))

    state = np.append(start, space.metric.metric_matrix(start) @ velocity.ravel())
    expected = solve_ivp(flow, (0, 1), state, rtol=1e-8, atol=1e-9).y[: start.size, -1]
    assert np.abs(expected - ends[0].ravel()).max() > 1e-3
    assert_allclose(space.metric.exp(velocity, start).ravel(), expected, atol=1e-6)


@pytest.mark.parametrize(("dim", "noise"), [(2, 0.1), (3, 0.1), (2, 0.6), (3, 0.6)])
def test_log_finds_a_geodesic_shorter_than_the_straight_path(dim, noise):
    space, start, ends = pair(dim, noise)
    metric = space.metric
    assert_allclose(metric.exp(metric.log(ends, start), start), ends, atol=1e-9)
    assert_allclose(metric.dist(ends, start), metric.dist(start, ends), rtol=1e-3)
    straight = [metric.norm(ends - start, start + time * (ends - start)) for time in np.arange(0.01, 1, 0.02)]
    assert (metric.dist(start, ends) < np.mean(straight, axis=0)).all()


def test_serves_as_a_geomstats_manifold():
    space, start, ends = pair(2)
    assert space.belongs(space.random_point(4)).tolist() == [True] * 4
    assert not space.belongs(np.zeros((4, 2)))
    assert space.is_tangent(space.random_tangent_vec(start), start)
    assert_allclose(space.metric.geodesic(start, ends[0])(np.array([0.0, 1])), [start, ends[0]], atol=1e-9)


def test_a_log_that_fails_says_so():
    with pytest.raises(InputError, match="no geodesic to 1 of the shapes"):  # on a line, landmarks cannot pass
        LandmarkManifold(2, 2, nugget=0).metric.log([[1, 0], [-1.5, 0]], [[-1, 0], [1, 0]])


@pytest.mark.parametrize("arguments", [(3, 4, 1), (0, 2, 1), (3, 2, 0), (3, 2, np.nan)])
def test_bad_parameters_are_refused(arguments):
    with pytest.raises(InputError, match="expected"):
        LandmarkManifold(*arguments)


def test_geomstats_is_imported_late_and_leaves_logging_alone():
    script = """
import logging, sys, skphylo, skphylo.simulation, skphylo.geometry
assert "geomstats" not in sys.modules
skphylo.LandmarkManifold
assert (logging.root.level, logging.root.handlers) == (logging.WARNING, [])
"""
    subprocess.run([sys.executable, "-c", script], check=True)
