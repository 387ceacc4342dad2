import numpy as np
import pytest

from skphylo import InputError, Tree, prune, robinson_foulds, species_tree, unroot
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


@pytest.mark.parametrize("doubtful", ["((a:1,c:1):0,b:1,d:1);", "((a,c)0.2,b,d);", "((a,c)20,b,d);"])
def test_short_and_weak_edges_count_less(doubtful):
    genes = ["((a:1,b:1):1,c:1,d:1);"] + [doubtful] * 3
    assert robinson_foulds(species_tree(genes), genes[0]) == 0


def test_genes_with_names_of_their_own_are_refused():
    with pytest.raises(InputError, match="no gene links 'a_2', 'b_2', 'c_2' to the other taxa"):
        species_tree(["(a,b,(c,d));", "(a_2,b_2,c_2);"])


def edge_counts(tree, names):
    return Tree(tree.names, tree.parents, np.ones(tree.n_nodes)).distances().reorder(names).values


@pytest.mark.parametrize("seed", range(3))
def test_no_neighbor_is_shorter_by_pauplin_s_formula_summed_over_the_genes(seed):
    random = np.random.default_rng(seed)
    genes = [unroot(random_tree(random.choice(list("abcdefghi"), 6, replace=False), random)) for _ in range(12)]
    genes = [Tree(gene.names, gene.parents) for gene in genes]

    def length(tree):
        pairs = ((edge_counts(g, g.names), edge_counts(prune(tree, g.names), g.names)) for g in genes)
        return sum((distances * 2.0**-depths).sum() for distances, depths in pairs)

    tree = species_tree(genes)
    for child in np.flatnonzero(tree.parents[:-1] != tree.n_nodes - 1):
        node, parents = tree.parents[child], tree.parents.copy()
        sibling = next(other for other in np.flatnonzero(parents == parents[node]) if other != node)
        parents[child], parents[sibling] = parents[node], node
        assert length(tree) <= length(Tree(tree.names, parents)) + 1e-9
