import numpy as np
import pytest
import skbio

from skphylo import DistanceMatrix, InputError, Tree, neighbor_joining, read_alignment, read_distances, robinson_foulds
from skphylo import weighted_robinson_foulds as length_difference
from skphylo.building import METHODS, join_neighbors
from skphylo.distances import classic_distances
from tests.building.oracles import balanced_length, full_search, random_tree, spr_neighbors

every_method = pytest.mark.parametrize("method", METHODS)


def symmetric(values):
    upper = np.triu(values, 1)
    return DistanceMatrix([f"t{taxon}" for taxon in range(len(values))], upper + upper.T)


def noisy(n_taxa, seed, noise=0.3):
    rng = np.random.default_rng(seed)
    return symmetric(random_tree(n_taxa, rng).distances().values * rng.lognormal(0, noise, (n_taxa, n_taxa)))


@every_method
@pytest.mark.parametrize(
    ("n_taxa", "ladder"), [(3, False), (4, False), (5, False), (33, False), (300, False), (300, True)]
)
def test_an_additive_matrix_gives_the_true_tree(method, n_taxa, ladder):
    true = random_tree(n_taxa, np.random.default_rng(n_taxa), ladder)
    tree = neighbor_joining(true.distances(), method)
    assert tree.names == true.names
    assert robinson_foulds(tree, true) == 0
    assert length_difference(tree, true) < 1e-9


@pytest.mark.parametrize("method", ["nj", "bionj"])
@pytest.mark.parametrize(("n_taxa", "noise"), [(6, 0.3), (25, 0.3), (25, 3), (150, 0.05), (150, 1)])
def test_the_bounded_search_equals_the_full_one(method, n_taxa, noise):
    for seed in range(4):
        matrix = noisy(n_taxa, seed, noise)
        tree, expected = neighbor_joining(matrix, method, allow_negative=True), full_search(matrix, method == "bionj")
        assert robinson_foulds(tree, expected) == 0
        # Of the last four nodes, one pair always ties with the other, and in BIONJ the choice moves their edges.
        gaps = np.sort(np.abs(tree.lengths[:n_taxa] - expected.lengths[expected.index(tree.names)]))
        assert (
            gaps[:-4].max() if method == "bionj" else length_difference(tree, expected)
        ) < 1e-9 * matrix.values.max()


def test_neighbor_joining_agrees_with_scikit_bio():
    matrix = noisy(80, 0)
    theirs = skbio.DistanceMatrix(matrix.values, matrix.names)
    assert length_difference(neighbor_joining(theirs), skbio.tree.nj(theirs)) < 1e-10


@pytest.mark.parametrize("seed", range(4))
def test_no_spr_move_shortens_the_minimum_evolution_tree(seed):
    matrix = noisy(13, seed, noise=1)
    tree = neighbor_joining(matrix, "bme", allow_negative=True)
    length = balanced_length(tree, matrix)
    assert np.nansum(tree.lengths) == pytest.approx(length)
    assert min(balanced_length(other, matrix) for other in spr_neighbors(tree)) == pytest.approx(length, rel=1e-12)


@pytest.mark.parametrize("n_taxa", [60, 400])
def test_minimum_evolution_beats_its_start_and_scikit_bio(n_taxa):
    matrix = noisy(n_taxa, 0)
    tree = neighbor_joining(matrix, "bme", allow_negative=True)
    theirs = skbio.DistanceMatrix(matrix.values, matrix.names)
    their_tree = skbio.tree.nni(skbio.tree.bme(theirs), theirs, neg_as_zero=False)
    assert np.nansum(tree.lengths) == pytest.approx(balanced_length(tree, matrix))
    assert np.nansum(tree.lengths) < min(their_tree.total_length(), balanced_length(neighbor_joining(matrix), matrix))
    polished = skbio.tree.nni(skbio.TreeNode.read([tree.to_newick()]), theirs, neg_as_zero=False)
    assert length_difference(tree, polished) < 1e-9


@pytest.mark.parametrize("n_jobs", [2, 5])
def test_threads_do_not_change_the_minimum_evolution_tree(n_jobs, monkeypatch):
    monkeypatch.setattr("skphylo.building._minimum_evolution._LEAST_TIPS", 10)
    matrix = noisy(120, 0, noise=1)
    assert neighbor_joining(matrix, "bme", n_jobs=n_jobs).to_newick() == neighbor_joining(matrix, "bme").to_newick()


@every_method
@pytest.mark.parametrize("levels", [[1], [1, 2], [0, 1, 2, 3]])
def test_ties_and_copies_do_not_make_the_order_matter(method, levels):
    rng = np.random.default_rng(0)
    rows = rng.integers(0, 20, 30)
    matrix = symmetric(symmetric(rng.choice(levels, (20, 20)) / 10).values[np.ix_(rows, rows)])
    trees = [neighbor_joining(matrix.reorder(rng.permutation(matrix.names)), method) for _ in range(5)]
    for tree in trees:
        assert tree.n_nodes == 2 * 30 - 2
        assert robinson_foulds(tree, trees[0]) == length_difference(tree, trees[0]) == 0
        assert not tree.distances().reorder(matrix.names).values[rows == rows[:, None]].any()


@every_method
@pytest.mark.parametrize("points", ["0", "00", "01", "000", "010", "0111", "10010", "00000", "01310"])
def test_few_distinct_taxa(method, points):
    line = np.array(list(points), float)
    matrix = symmetric(np.abs(line - line[:, None]))
    tree = neighbor_joining(matrix, method)
    assert tree.distances() == matrix
    assert np.bincount(tree.parents[:-1])[len(line) :].tolist() == [2] * (len(line) - 3) + [min(len(line), 3)]


@every_method
def test_the_hard_cases(cases, method):
    tiny = Tree.from_newick(neighbor_joining(read_distances(cases / "04_scientific.dist"), method).to_newick())
    assert robinson_foulds(tiny, "((a,b),c,d);") == 0
    assert tiny.lengths[4] == pytest.approx(5e-7, abs=1e-18)

    skewed = read_distances(cases / "05_negative_branch.dist")
    assert neighbor_joining(skewed, method, allow_negative=True).lengths[0] == pytest.approx(-0.15)
    assert np.nanmin(neighbor_joining(skewed, method).lengths) == 0

    copies = neighbor_joining(classic_distances(read_alignment(cases / "06_identical.fa"), "jc69"), method)
    assert robinson_foulds(copies, "((((a1,a2),a3),a4),c,e);") == 0
    assert neighbor_joining(read_distances(cases / "07_one_taxon.dist"), method).names == ("only",)
    assert neighbor_joining(classic_distances(read_alignment(cases / "07_two_taxa.fa"), "jc69"), method).n_nodes == 3


def test_arrays_of_any_float_type_give_the_same_tree_and_stay_as_they_were():
    values = noisy(20, 0).values.astype(np.float32)
    double = values.astype(np.float64)
    parents, lengths = join_neighbors(double)
    np.testing.assert_equal(join_neighbors(values.T), (parents, lengths))
    np.testing.assert_array_equal(double, values)
    assert double.flags.writeable
    assert (parents[:-1] > np.arange(37)).all()


def test_a_method_past_the_memory_names_one_that_fits(monkeypatch):
    monkeypatch.setattr("psutil.virtual_memory", lambda: type("Memory", (), {"available": 1e8}))
    with pytest.raises(InputError, match=r"'bme' on 3,500 taxa needs 0\.2 GB .* 'nj' needs 0\.1 GB"):
        join_neighbors(np.zeros((3500, 3500)), "bme")
