from itertools import combinations

import numpy as np
import pytest
from scipy.spatial.distance import squareform

from skphylo import DistanceMatrix
from skphylo.metrics import four_point_violation, triangle_violations
from skphylo.simulation import birth_death_tree


def random_matrix(n_taxa):
    return DistanceMatrix(
        map(str, range(n_taxa)), squareform(np.random.default_rng(0).random(n_taxa * (n_taxa - 1) // 2))
    )


@pytest.mark.parametrize("n_taxa", [2, 3, 4, 20, 60])
def test_the_paths_of_a_tree_break_nothing(n_taxa):
    paths = birth_death_tree(n_taxa, clock="none", random_state=0).distances()
    assert triangle_violations(paths) == 0
    assert four_point_violation(paths) == pytest.approx(0, abs=1e-9)


def test_against_plain_loops():
    matrix = random_matrix(9)
    d = matrix.values
    sides = [sorted([d[i, j], d[i, k], d[j, k]]) for i, j, k in combinations(range(9), 3)]
    sums = [
        sorted([d[i, j] + d[k, m], d[i, k] + d[j, m], d[i, m] + d[j, k]]) for i, j, k, m in combinations(range(9), 4)
    ]
    assert triangle_violations(matrix) == np.mean([a + b < c for a, b, c in sides]) > 0
    assert four_point_violation(matrix) == pytest.approx(np.mean([(a - b) / (a - c) for c, b, a in sums]))


def test_the_sample_of_quartets_is_fair_and_ignores_the_order_of_taxa():
    matrix = random_matrix(60)
    assert four_point_violation(matrix) == pytest.approx(0.5, abs=0.01)  # by symmetry, for independent distances
    assert four_point_violation(matrix) == four_point_violation(matrix.reorder(matrix.names[::-1]))
