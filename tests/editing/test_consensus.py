from collections import Counter

import dendropy
import numpy as np
import pytest

from skphylo import InputError, Tree, robinson_foulds
from skphylo.editing import add_supports, consensus, root_at_midpoint, unroot
from skphylo.io import to_dendropy
from tests.strategies import by_split, random_tree


def noisy_copies(seed, n_trees=9):
    """Trees that differ by swaps of tips, and by their roots."""
    random = np.random.default_rng(seed)
    tree, trees = random_tree(12, random, polytomies=0.1), []
    for _ in range(n_trees):
        names, (a, b) = list(tree.names), random.integers(12, size=2)
        names[a], names[b] = names[b], names[a]
        trees.append(root_at_midpoint(Tree(names, tree.parents, random.random(tree.n_nodes))))
    return trees


@pytest.mark.parametrize("seed", range(8))
def test_majority_rule_agrees_with_counting_and_with_dendropy(seed):
    trees = noisy_copies(seed)
    counts = Counter(side for tree in trees for side in by_split(tree, tree.lengths))
    result = consensus(trees)
    assert by_split(result, result.supports) == {side: {count / 9} for side, count in counts.items() if count > 4}
    lengths = [by_split(tree, tree.lengths) for tree in map(unroot, trees)]
    for side, (length,) in by_split(result, result.lengths).items():
        assert length == pytest.approx(np.mean([min(found[side]) for found in lengths if side in found]))
    taxa = dendropy.TaxonNamespace()
    theirs = dendropy.TreeList([to_dendropy(unroot(tree), taxa) for tree in trees], taxon_namespace=taxa)
    assert robinson_foulds(result, theirs.consensus(min_freq=0.51)) == 0
    strict = consensus(trees, "strict")
    assert set(by_split(strict, strict.supports)) == {side for side, count in counts.items() if count == 9}


@pytest.mark.parametrize("seed", range(8))
def test_greedy_leaves_out_only_what_a_split_as_frequent_contradicts(seed):
    trees = noisy_copies(seed, 2) + noisy_copies(seed + 1, 2)
    counts = Counter(side for tree in trees for side in by_split(tree, tree.lengths))
    result = consensus(trees, "greedy")
    chosen = set(by_split(result, result.supports))
    assert chosen <= set(counts)
    for side in set(counts) - chosen:
        assert any(side & other not in (set(), side, other) and counts[other] >= counts[side] for other in chosen)
    assert robinson_foulds(result, consensus(trees[::-1], "greedy")) == 0


def test_half_is_no_majority():
    assert consensus(["((a,b),c,d);", "((a,c),b,d);"]).to_newick() == "(a,b,c,d);"


@pytest.mark.parametrize(("trees", "result"), [(["a;"], "a;"), (["(a:1,b:2);", "(b:4,a:1);"], "(a:1,b:3);")])
def test_tiny_trees(trees, result):
    assert consensus(trees).to_newick() == result


def test_both_edges_at_a_root_get_their_split_s_support():
    tree = add_supports("((a,b)1/2,(c,d)Apes);", ["(a,b,(c,d));", "((a,b),(c,d));", "(a,c,(b,d));", "(a,b,c,d);"])
    assert tree.to_newick() == "((a,b)0.5,(c,d)Apes[&&NHX:B=0.5]);"


def test_different_tips_are_listed():
    with pytest.raises(InputError, match="'e'"):
        consensus(["(a,b,c,d);", "(a,b,c,e);"])
