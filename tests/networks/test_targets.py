import numpy as np
import pytest

from skphylo import Alignment, InputError, Tree, prune
from skphylo.networks import tree_targets
from skphylo.simulation import birth_death_tree
from tests.oracles import splits


def targets(tree, names):
    return tree_targets(Alignment(names, ["A"] * len(names)), tree, np.arange(len(names)))


@pytest.mark.parametrize("seed", range(5))
def test_quartets_surround_every_edge_and_measure_its_length(seed):
    tree = birth_death_tree(14, clock="none", random_state=seed)
    names = sorted(tree.names)[:10]
    found, pruned = targets(tree, names), prune(tree, names)
    expected = {}
    for split, length in zip(splits(pruned)[:-1], pruned.lengths[:-1], strict=True):
        expected[split] = expected.get(split, 0) + length
    lengths = {}
    for a, b, c, d in found["quartets"]:
        side = (c + d if (a + b)[0] else a + b) > 0
        paths = found["distances"]
        lengths[frozenset(np.array(names)[side])] = (a @ paths @ c + b @ paths @ d - a @ paths @ b - c @ paths @ d) / 2
    assert lengths == pytest.approx({split: x for split, x in expected.items() if 1 < len(split) < 9}, abs=1e-5)


def test_a_polytomy_teaches_nothing():
    found = targets(Tree.from_newick("((a,b,c,d),e,f,g);"), "abcdefg")
    [quartet] = found["quartets"][found["quartets"].any(axis=(1, 2))]
    assert sorted([np.count_nonzero(quartet[:2]), np.count_nonzero(quartet[2:])]) == [3, 4]
    assert np.isnan(found["distances"]).all()


def test_missing_taxa_are_named():
    with pytest.raises(InputError, match="'x'"):
        targets(Tree.from_newick("((a,b),c,d);"), "abcx")
