"""Manifolds to test on, each with a point, its true dimension and an isometry."""

from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np
from geomstats.geometry.euclidean import Euclidean
from geomstats.geometry.hyperboloid import Hyperboloid
from geomstats.geometry.hypersphere import Hypersphere
from geomstats.geometry.poincare_ball import PoincareBall
from geomstats.geometry.pre_shape import PreShapeSpace
from geomstats.geometry.spd_matrices import SPDMatrices
from geomstats.geometry.special_orthogonal import SpecialOrthogonal
from scipy.spatial.transform import Rotation

from skphylo import LandmarkManifold


class Space(NamedTuple):
    manifold: Any
    point: np.ndarray
    dim: int
    isometry: Callable[[np.ndarray], np.ndarray]


def kendall(n_landmarks, ambient_dim):
    return PreShapeSpace(n_landmarks, ambient_dim).equip_with_group_action("rotations").equip_with_quotient()


TURN, PLANE_TURN = Rotation.from_rotvec([0.3, -1.1, 0.7]).as_matrix(), np.array([[0.6, 0.8], [-0.8, 0.6]])
BOOST = np.array([[1.25, 0.75, 0], [0.75, 1.25, 0], [0, 0, 1]])
SHEAR = np.array([[2, 1], [0, 0.5]])
KITE = np.array([[0, 0, 0], [2, 0, 0.5], [2.5, 1, 0], [0, 1.5, 1]])
PRE_SHAPE = (KITE - KITE.mean(axis=0)) / np.linalg.norm(KITE - KITE.mean(axis=0))
SPACES = {
    "euclidean": Space(Euclidean(3), np.ones(3), 3, lambda x: x @ TURN + 4),
    "sphere": Space(Hypersphere(2), np.array([0.0, 0, 1]), 2, lambda x: x @ TURN),
    "hyperboloid": Space(Hyperboloid(2), np.array([1.0, 0, 0]), 2, lambda x: x @ BOOST),
    "ball": Space(PoincareBall(2), np.array([0.5, 0.1]), 2, lambda x: x @ PLANE_TURN),
    "spd": Space(SPDMatrices(2), np.array([[2, 0.5], [0.5, 1]]), 3, lambda x: SHEAR @ x @ SHEAR.T),
    "rotations": Space(SpecialOrthogonal(3), TURN, 3, lambda x: TURN @ x),
    "rotation vectors": Space(SpecialOrthogonal(3, "vector"), np.array([0.3, 0.2, -0.5]), 3, lambda x: x @ TURN),
    "kendall": Space(kendall(4, 3), PRE_SHAPE, 5, lambda x: x[..., ::-1, :] @ TURN),
    "lddmm": Space(LandmarkManifold(4, 2, 2.0), KITE[:, :2], 8, lambda x: x @ PLANE_TURN + 1),
}
