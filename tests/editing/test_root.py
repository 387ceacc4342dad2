import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from skphylo import InputError, Tree
from skphylo.editing import root_at_midpoint, root_at_minimum_variance, root_at_outgroup, unroot
from skphylo.io import to_dendropy
from tests.strategies import by_split, trees


def depths(tree):
    return np.array([tip.distance_from_root() for tip in to_dendropy(tree).leaf_node_iter()])


def assert_same_unrooted_tree(rooted, tree):
    assert rooted.rooted
    assert rooted.names == tree.names
    np.testing.assert_allclose(rooted.distances().values, tree.distances().values, atol=1e-12)
    assert by_split(rooted, rooted.supports) == by_split(tree, tree.supports)


@given(trees(min_tips=2))
def test_the_midpoint_halves_the_longest_path(tree):
    rooted = root_at_midpoint(tree)
    assert_same_unrooted_tree(rooted, tree)
    assert depths(rooted).max() == pytest.approx(tree.distances().values.max() / 2)


@given(trees(min_tips=3))
def test_no_point_has_less_variance(tree):
    rooted, plain = root_at_minimum_variance(tree), unroot(tree)
    assert_same_unrooted_tree(rooted, tree)
    for node in range(plain.n_nodes - 1):
        for share in np.linspace(0, 1, 7):  # hang a probe of length 0 on the edge, and measure from it
            parents = np.concatenate([[plain.n_nodes + 1], np.where(plain.parents < 0, -1, plain.parents + 1), [0]])
            lengths = np.concatenate([[0], plain.lengths, [plain.lengths[node] * (1 - share)]])
            parents[-1], parents[node + 1], lengths[node + 1] = parents[node + 1], parents[0], lengths[node + 1] * share
            probed = Tree(["the probe", *plain.names], parents, lengths)
            assert depths(rooted).var() <= probed.distances().values[0, 1:].var() + 1e-9


@given(trees(min_tips=4), st.data())
def test_an_outgroup_becomes_a_child_of_the_root(tree, data):
    side = data.draw(st.sampled_from([*by_split(tree, tree.supports), *({name} for name in tree.names)]))
    for outgroup in (set(side), set(tree.names) - side):
        rooted = root_at_outgroup(tree, outgroup)
        assert_same_unrooted_tree(rooted, tree)
        children = to_dendropy(rooted).seed_node.child_nodes()
        assert outgroup in [{tip.taxon.label for tip in child.leaf_iter()} for child in children]


def test_labels_of_supports_move_with_their_edges_and_names_stay():
    rooted = root_at_outgroup("(((a,b)1/2,c)3/4,(d,e)Apes,f);", "a")
    assert rooted.to_newick() == "(a,(b,(c,((d,e)Apes,f)3/4)1/2));"


@pytest.mark.parametrize("outgroup", ["ab", "cdef"])
def test_an_outgroup_may_be_part_of_a_polytomy(outgroup):
    assert root_at_outgroup("((a,b,c),d,(e,f));", list(outgroup)).to_newick() == "((a,b),(c,(d,(e,f))));"


def test_trees_of_one_and_two_tips():
    assert root_at_midpoint("a;").names == ("a",)
    assert root_at_outgroup("(a:1,b:3);", "a").to_newick() == "(a:2,b:2);"


def test_what_cannot_be_rooted_is_refused():
    with pytest.raises(InputError, match="on the wrong side: 'b'"):
        root_at_outgroup("((a,(h,(b,c))),(d,e),(f,g));", ["a", "c", "h"])
    with pytest.raises(InputError, match="no taxon named 'z'"):
        root_at_outgroup("(a,b,c);", "z")
    with pytest.raises(InputError, match="but not all"):
        root_at_outgroup("(a,b,c);", ["a", "b", "c"])
    with pytest.raises(InputError, match="without a length"):
        root_at_midpoint("(a,b,c);")
