import numpy as np
import pytest

from skphylo import InputError
from skphylo.building import tree_from_covariance
from skphylo.simulation import birth_death_tree


def shared_paths(tree):
    below = np.column_stack([tree.clade_sums(tip) for tip in np.eye(tree.n_taxa)])[:-1]
    return below.T * tree.lengths[:-1] @ below


@pytest.mark.parametrize("n_taxa", [2, 3, 30])
def test_a_covariance_gives_back_its_tree_and_root(n_taxa):
    expected = shared_paths(tree := birth_death_tree(n_taxa, clock="none", random_state=1))
    found = tree_from_covariance(tree.names, expected + 0.5)
    assert found.rooted
    np.testing.assert_allclose(shared_paths(found), expected, atol=1e-12)


def test_ties_ignore_the_order_of_the_rows():
    forward, backward = (tree_from_covariance(names, np.eye(5)) for names in ("abcde", "edcba"))
    assert forward.parents[:5].tolist() == backward.parents[4::-1].tolist()


@pytest.mark.parametrize("covariance", [np.eye(3), [[1, 0], [1, 1]], [[np.nan, 0], [0, 1]]])
def test_bad_covariances_are_refused(covariance):
    with pytest.raises(InputError, match=r"a row for each|finite and symmetric"):
        tree_from_covariance("ab", covariance)
