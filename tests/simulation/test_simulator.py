import numpy as np
import pytest

from skphylo import InputError, Simulator, make_alignments
from skphylo.simulation import CONDITIONS, birth_death_tree


def tip_depths(tree):
    depths = np.zeros(tree.n_nodes)
    for node in tree.preorder[1:]:
        depths[node] = depths[tree.parents[node]] + tree.lengths[node]
    return depths[: tree.n_taxa]


def test_the_clocks_differ_in_how_level_the_tips_are():
    trees = {
        c: [birth_death_tree(20, clock=c, diameter=2, random_state=s) for s in range(20)]
        for c in ("strict", "relaxed", "none")
    }
    spread = {clock: np.mean([tip_depths(tree).std() for tree in drawn]) for clock, drawn in trees.items()}
    assert spread["strict"] < 1e-12 < 0.02 < spread["relaxed"] < spread["none"]
    assert all(tree.distances().values.max() == pytest.approx(2) for drawn in trees.values() for tree in drawn)


def test_topologies_have_the_cherries_of_a_yule_tree():
    cherries = [np.sum(np.bincount(birth_death_tree(30, random_state=s).parents[:30]) == 2) for s in range(300)]
    assert np.mean(cherries) == pytest.approx(30 / 3, abs=0.25)


@pytest.mark.parametrize("model", CONDITIONS)
def test_every_condition_is_seeded_and_gives_matching_taxa(model):
    first, again = (
        make_alignments(12, n_taxa=(2, 12), n_sites=(1, 200), model=model, random_state=1) for _ in range(2)
    )
    assert list(first[0]) == list(again[0])
    assert len({alignment.n_taxa for alignment in first[0]}) > 1
    for alignment, tree in zip(*first, strict=True):
        assert alignment.names == tree.names
        assert alignment.alphabet is Simulator(model).alphabet


@pytest.mark.parametrize(
    "options",
    [{"model": "f81"}, {"clock": "loose"}, {"n_taxa": 1}, {"gamma": 0}, {"model": "realistic_dna", "clock": "none"}],
)
def test_bad_options_are_refused(options):
    with pytest.raises(InputError):
        make_alignments(1, **options)
