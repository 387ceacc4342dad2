import numpy as np
import pytest

from skphylo import Tree, make_alignments
from skphylo.containers.slots import binary_tree, to_parents
from skphylo.parsimony import FitchTree
from skphylo.simulation import birth_death_tree
from tests.oracles import sankoff_scores


def scores(patterns, across):
    tree = Tree(map(str, range(len(patterns.codes))), to_parents(across)[0])
    return sankoff_scores(patterns.codes, patterns.alphabet.n_states, tree.parents)


def interchanged(across, slot, step):
    across, other = across.copy(), across[slot]
    near, far = slot - slot % 3 + (slot + 2) % 3, other - other % 3 + (other + step) % 3
    across[[near, far]] = across[[far, near]]
    across[across[[near, far]]] = near, far
    return across


@pytest.mark.parametrize("model", ["realistic_dna", "lg_indel"])
@pytest.mark.parametrize("seed", range(3))
def test_a_random_tree_climbs_to_an_optimum_whose_counts_are_right(model, seed):
    patterns = make_alignments(1, n_taxa=14, n_sites=900, model=model, random_state=seed)[0][0].patterns
    start = birth_death_tree(len(patterns.codes), random_state=seed + 10)
    fitch = FitchTree(patterns, binary_tree(start, list(start.names))[0])
    own = scores(patterns, fitch.across)
    np.testing.assert_array_equal(fitch.pattern_scores(), own)

    classes = np.arange(len(own)) % 2
    counts, _ = fitch.edge_counts(classes, 2)
    for slot, count in zip(fitch.edges, counts, strict=True):
        if min(slot, fitch.across[slot]) >= 3 * len(patterns.codes):
            for step in (1, 2):
                added = (scores(patterns, interchanged(fitch.across, slot, step)) - own) * patterns.weights
                np.testing.assert_array_equal(count[step], np.bincount(classes, added))
                assert added.sum() >= 0
