import numpy as np
import pytest

from skphylo import InputError, prune, robinson_foulds, species_tree
from tests.strategies import random_tree


@pytest.mark.parametrize("seed", range(5))
def test_genes_that_lack_taxa_give_the_true_tree(seed):
    random = np.random.default_rng(seed)
    tree = random_tree(20, random, polytomies=0)
    genes = [prune(tree, random.choice(tree.names, 14, replace=False)) for _ in range(60)]
    assert robinson_foulds(species_tree(genes), tree) == 0
    assert species_tree(genes[::-1]) == species_tree(genes)


@pytest.mark.parametrize("seed", range(5))
def test_two_taxa_need_never_share_a_gene(seed):
    tree = random_tree(16, np.random.default_rng(seed), polytomies=0)
    far_apart = np.unravel_index(tree.distances().values.argmax(), (16, 16))
    assert robinson_foulds(species_tree([prune(tree, drop=tree.names[tip]) for tip in far_apart]), tree) == 0


def test_edges_of_length_zero_have_no_vote():
    genes = ["((a:1,b:1):1,c:1,d:1);"] + ["((a:1,c:1):0,b:1,d:1);"] * 3
    assert robinson_foulds(species_tree(genes), genes[0]) == 0


def test_genes_with_names_of_their_own_are_refused():
    with pytest.raises(InputError, match="no gene links 'a_2', 'b_2', 'c_2' to the other taxa"):
        species_tree(["(a,b,(c,d));", "(a_2,b_2,c_2);"])
