import copy
import pickle

import numpy as np
import pytest

from skphylo import InputError, Tree


def test_internal_nodes_are_renumbered_to_follow_their_children():
    tree = Tree("abc", [4, 4, 3, -1, 3], [1, 2, 3, np.nan, 4], labels={4: "ab"})
    assert tree.parents.tolist() == [3, 3, 4, 4, -1]
    assert tree.to_newick() == "((a:1,b:2)ab:4,c:3);"


@pytest.mark.parametrize(
    "parents", [[2, 2, 2], [-1, 2, -1], [1, 2, -1], [2, 2, 3, 2], [2, 7, -1], [2, 2, -1, 2], [2, 3, -1, -1], [-1]]
)
def test_what_is_no_tree_is_refused(parents):
    with pytest.raises(InputError, match="parents"):
        Tree("ab", parents)


def test_bad_lengths_labels_and_names_are_refused():
    with pytest.raises(InputError, match="finite"):
        Tree("ab", [2, 2, -1], [np.inf, 1, 1])
    with pytest.raises(InputError, match="internal nodes"):
        Tree("ab", [2, 2, -1], labels={0: "x"})
    with pytest.raises(InputError, match="repeated: 'a'"):
        Tree("aa", [2, 2, -1])


def test_a_tree_cannot_change_even_after_pickling():
    tree = Tree.from_newick("((a:1,b:2):1,c:1);")
    for one in (tree, pickle.loads(pickle.dumps(tree)), copy.deepcopy(tree)):
        assert one == tree
        assert hash(one) == hash(tree)
        with pytest.raises(ValueError, match="read-only"):
            one.lengths[0] = 0
        with pytest.raises(AttributeError, match="immutable"):
            one.names = ()


def test_the_constructor_copies_its_arrays():
    parents = np.array([2, 2, -1])
    tree = Tree("ab", parents)
    parents[0] = 0
    assert tree.parents[0] == 2


def test_walks_and_sums():
    tree = Tree.from_newick("((a:1,b:2):1,c:1,d:3);")
    assert tree.preorder.tolist() == [5, 4, 0, 1, 2, 3]
    assert tree.clade_sums([1, 2, 4, 8]).tolist() == [1, 2, 4, 8, 3, 15]
    assert tree.distances().values[0].tolist() == [0, 3, 3, 5]
    assert not tree.rooted
    with pytest.raises(InputError, match="without a length"):
        Tree.from_newick("(a:1,b);").distances()
