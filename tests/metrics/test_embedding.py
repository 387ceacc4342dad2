import numpy as np
import pytest
from scipy.spatial.distance import cdist

from skphylo import DistanceMatrix, InputError
from skphylo.metrics import bourgain_embedding, distortion
from skphylo.simulation import birth_death_tree


@pytest.mark.parametrize("n_taxa", [4, 16, 100])
def test_bourgain_contracts_with_logarithmic_distortion(n_taxa):
    paths = birth_death_tree(n_taxa, random_state=0).distances()
    points = bourgain_embedding(paths, random_state=0)
    assert points.shape == (n_taxa, 4 * np.ceil(np.log2(n_taxa)) ** 2)
    assert (cdist(points, points) <= paths.values + 1e-12).all()
    assert 1 < distortion(paths, points) < 2 * np.log2(n_taxa)
    np.testing.assert_array_equal(points, bourgain_embedding(paths, random_state=0))


def test_distortion_ignores_scale_and_notices_collisions():
    square = [[0, 0], [0, 1], [1, 1], [1, 0]]
    cycle = DistanceMatrix("abcd", cdist(square, square, "cityblock"))
    assert distortion(cycle, 5 * np.array(square)) == pytest.approx(2**0.5)
    assert distortion(cycle, [0, 1, 2, 1]) == np.inf
    with pytest.raises(InputError, match="3 points for 4 taxa"):
        distortion(cycle, square[:3])
    with pytest.raises(InputError, match="n_repeats must be positive"):
        bourgain_embedding(cycle, 0)
