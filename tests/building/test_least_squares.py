import numpy as np
import pytest
from scipy.optimize import lsq_linear
from scipy.spatial.distance import squareform

from skphylo import DistanceMatrix, InputError, Tree, weighted_robinson_foulds
from skphylo.building import least_squares_lengths
from skphylo.simulation import birth_death_tree


@pytest.mark.parametrize("n_taxa", [2, 3, 40])
def test_the_paths_of_a_tree_give_back_its_lengths(n_taxa):
    tree = birth_death_tree(n_taxa, random_state=0)
    fitted = least_squares_lengths(Tree(tree.names, tree.parents), tree.distances().reorder(tree.names[::-1]))
    assert weighted_robinson_foulds(fitted, tree) < 1e-9


@pytest.mark.parametrize("allow_negative", [False, True])
def test_against_the_full_design_matrix(allow_negative):
    tree, values = Tree.from_newick("((a,b,c)0.9,((d,e),f),(g,h));"), np.random.default_rng(0).random(28)
    edges = np.eye(tree.n_nodes)[:-1]
    design = np.column_stack([squareform(Tree(tree.names, tree.parents, edge).distances().values) for edge in edges])
    expected = lsq_linear(design, values, (-np.inf if allow_negative else 0, np.inf), method="bvls").x
    fitted = least_squares_lengths(tree, DistanceMatrix(tree.names, squareform(values)), allow_negative=allow_negative)
    np.testing.assert_allclose(fitted.lengths[:-1], expected, atol=1e-9)
    np.testing.assert_array_equal(fitted.supports, tree.supports)
    assert (expected.min() < -1e-9) == allow_negative


def test_a_tip_without_distances_is_named():
    with pytest.raises(InputError, match="no taxon named 'c'"):
        least_squares_lengths("(a,b,c);", DistanceMatrix("ab", [[0, 1], [1, 0]]))
