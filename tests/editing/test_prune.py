import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from skphylo import InputError, robinson_foulds
from skphylo.editing import collapse, ladderize, prune, unroot
from tests.strategies import by_split, trees


@given(trees(min_tips=2), st.data())
def test_pruning_keeps_paths_order_and_the_best_supports(tree, data):
    keep = data.draw(st.sets(st.sampled_from(tree.names), min_size=1))
    pruned = prune(tree, keep)
    assert pruned == prune(tree, drop=set(tree.names) - keep)
    assert pruned.names == tuple(name for name in tree.names if name in keep)
    assert 1 not in np.bincount(pruned.parents[:-1])
    np.testing.assert_allclose(pruned.distances().values, tree.distances().reorder(pruned.names).values)
    expected = {}
    for side, supports in by_split(tree, tree.supports).items():
        side = keep - side if min(keep) in side else keep & side
        if 1 < len(side) < len(keep) - 1:
            expected[frozenset(side)] = max(*supports, expected.get(frozenset(side), 0))
    assert {side: max(supports) for side, supports in by_split(pruned, pruned.supports).items()} == expected


def test_an_unrooted_tree_stays_unrooted():
    assert not prune("((a,b),(c,d),e);", drop="e").rooted


def test_unrooting_takes_out_single_children_and_keeps_labels():
    assert unroot("((((a:1)x:1,b:1)1/2:1,(c:1,d:1):1):5);").to_newick() == "(a:2,b:1,(c:1,d:1)1/2:2);"


@given(trees(min_tips=4), st.floats(0, 1))
def test_collapsing_removes_just_the_weak_splits(tree, threshold):
    strong = {side: values for side, values in by_split(tree, tree.supports).items() if min(values) >= threshold}
    collapsed = collapse(tree, threshold, max_length=-1)
    assert by_split(collapsed, collapsed.supports) == strong


def test_collapsing_keeps_depths():
    assert collapse("((a:1,b:2):0.5,(c:1,d:1):2,e:1);", max_length=0.5).to_newick() == "(a:1.5,b:2.5,(c:1,d:1):2,e:1);"


@pytest.mark.parametrize(
    ("tree", "threshold", "message"),
    [("((a,b)0.9,c,d);", 70, "shares"), ("((a,b)60,c,d);", 0.7, "percentages"), ("((a,b),c,d);", 0.7, "no supports")],
)
def test_a_threshold_on_the_wrong_scale_is_refused(tree, threshold, message):
    with pytest.raises(InputError, match=message):
        collapse(tree, threshold)


@given(trees(), st.booleans())
def test_ladderizing_orders_siblings_and_changes_nothing_else(tree, descending):
    ladder = ladderize(tree, descending=descending)
    assert robinson_foulds(tree, ladder) == 0
    assert by_split(ladder, ladder.supports) == by_split(tree, tree.supports)
    np.testing.assert_allclose(ladder.distances().reorder(tree.names).values, tree.distances().values)
    for parent in range(ladder.n_taxa, ladder.n_nodes):
        sizes = ladder.clade_sums(1)[ladder.preorder[ladder.parents[ladder.preorder] == parent]].tolist()
        assert sizes == sorted(sizes, reverse=descending)
