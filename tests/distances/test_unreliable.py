import numpy as np
import pytest

from skphylo import Tree
from skphylo.distances import estimate_unshared


def without(values, *pairs):
    values = np.array(values, float)
    for i, j in pairs:
        values[i, j] = values[j, i] = np.nan
    return values


def test_missing_distances_of_a_tree_are_restored():
    true = Tree.from_newick("((a:1,b:2):1,(c:3,d:1):2,(e:2,f:1):0.5);").distances().values
    values = without(true, (0, 2), (1, 4), (3, 5))
    estimate_unshared(values)
    np.testing.assert_allclose(values, true)


def test_estimates_reach_along_a_chain_of_overlaps():
    true = np.abs(np.subtract.outer(np.arange(6.0), np.arange(6.0))) / 10
    values = np.where(true < 0.15, true, np.nan)
    estimate_unshared(values)
    np.testing.assert_allclose(values, true)


@pytest.mark.parametrize(("within", "across"), [(0.3, 0.3), (0, 1)])
def test_groups_that_nothing_links_are_set_apart(within, across):
    values = without(within * (1 - np.eye(3)), (0, 2), (1, 2))
    estimate_unshared(values)
    assert values[2].tolist() == [across, across, 0]


def test_ties_do_not_make_the_order_matter():
    rng = np.random.default_rng(0)
    upper = np.triu(rng.choice([1, 2, 3, np.nan], (15, 15)), 1)
    names, order = np.array(list("abcdefghijklmno")), rng.permutation(15)
    values = upper + upper.T
    shuffled = values[np.ix_(order, order)]
    estimate_unshared(values, names)
    estimate_unshared(shuffled, names[order])
    np.testing.assert_array_equal(shuffled, values[np.ix_(order, order)])
    assert np.isfinite(values).all()
