import numpy as np
import pytest
from scipy.optimize import minimize

from skphylo import Alignment, Tree, robinson_foulds
from skphylo.containers.slots import binary_tree, to_parents
from skphylo.likelihood import SubstitutionModel, TreeLikelihood, _tree_likelihood, climb, fitted_tree, starting_model
from skphylo.simulation import birth_death_tree, simulate_alignment
from skphylo.substitution import discrete_gamma, gtr, protein_model
from tests.oracles import site_log_likelihoods

GTR = gtr([1.5, 5, 0.6, 1.2, 7, 1], [3, 2, 2, 3])


def names_by_row(alignment):
    return [alignment.names[taxon] for taxon in alignment.patterns.rows.argsort()]


def likelihood(alignment, tree, model=None):
    start = binary_tree(tree, names_by_row(alignment))
    return TreeLikelihood(alignment.patterns, *start, model or starting_model(alignment.patterns))


def as_tree(alignment, engine):
    parents, slots = to_parents(engine.across)
    return Tree(names_by_row(alignment), parents, engine.lengths[slots])


def oracle(alignment, tree, model):
    return site_log_likelihoods(alignment, tree, model.matrix, discrete_gamma(model.gamma), model.invariant).sum()


def example(matrix, n_taxa, n_sites, seed=0, **options):
    """A tree with no short edge, and its alignment."""
    shape = birth_death_tree(n_taxa, random_state=seed)
    tree = Tree(shape.names, shape.parents, np.random.default_rng(seed).uniform(0.04, 0.2, shape.n_nodes))
    return simulate_alignment(tree, matrix, n_sites, random_state=seed, **options), tree


@pytest.mark.parametrize(("matrix", "ambiguous"), [(GTR, "R"), (protein_model("lg"), "B")], ids=["dna", "protein"])
@pytest.mark.parametrize(("gamma", "invariant"), [(0.05, 0.0), (0.8, 0.25), (100.0, 0.6)])
def test_log_likelihood_is_that_of_plain_pruning(matrix, ambiguous, gamma, invariant):
    alignment, tree = example(matrix, 9, 150, gamma=0.5, indel_rate=0.03)
    alignment = Alignment(alignment.names, [row.replace("A", ambiguous, 3) for row in alignment.sequences])
    model = SubstitutionModel(matrix, gamma, invariant)
    assert likelihood(alignment, tree, model).log_likelihood() == pytest.approx(
        oracle(alignment, tree, model), rel=1e-6
    )


def test_skipping_unlikely_rates_loses_little_and_can_be_undone():
    alignment, tree = example(GTR, 120, 400, gamma=0.5)
    engine = likelihood(alignment, tree, SubstitutionModel(GTR, 0.5, 0.05))
    exact = engine.log_likelihood()
    engine.skip_unlikely_rates()
    assert exact - 2 < engine.log_likelihood() < exact - 1e-3
    engine.use_all_rates()
    assert engine.log_likelihood() == pytest.approx(exact, rel=1e-7)


def test_a_deep_ladder_does_not_underflow():
    n_taxa = 1500
    parents = [n_taxa, *range(n_taxa, 2 * n_taxa - 1), *range(n_taxa + 1, 2 * n_taxa - 1), -1]
    tree = Tree(map(str, range(n_taxa)), parents, np.full(len(parents), 0.5))
    alignment = simulate_alignment(tree, GTR, 40, invariant=0.1, random_state=0)
    model = SubstitutionModel(GTR, 0.5, 0.1)
    expected = oracle(alignment, tree, model)
    assert expected / 40 < -1000  # far below the least float64
    assert likelihood(alignment, tree, model).log_likelihood() == pytest.approx(expected, rel=1e-6)


def test_fitted_lengths_are_those_of_a_general_optimiser():
    alignment, tree = example(GTR, 5, 300)
    model = SubstitutionModel(GTR, 2.0)
    engine = likelihood(alignment, Tree(tree.names, tree.parents, np.where(np.arange(9) % 2, 1.0, 0.0)), model)
    for _ in range(8):
        engine.visit(engine.edges())
    best = minimize(
        lambda x: -oracle(alignment, Tree(tree.names, tree.parents, np.exp(x)), model), np.log(tree.lengths), tol=0.01
    )
    assert engine.log_likelihood() == pytest.approx(-best.fun, abs=0.02)


def test_the_model_is_recovered():
    alignment, tree = example(GTR, 12, 20_000, gamma=0.7)
    engine = fitted_tree(alignment.patterns, *binary_tree(tree, names_by_row(alignment)))
    np.testing.assert_allclose(engine.model.matrix.exchangeabilities, GTR.exchangeabilities, rtol=0.12)
    rates = discrete_gamma(engine.model.gamma) / (1 - engine.model.invariant)
    assert (1 - engine.model.invariant) * np.mean(rates**2) - 1 == pytest.approx(discrete_gamma(0.7).var(), rel=0.2)
    assert str(engine.model).startswith("GTR{1.")


def test_equal_rates_are_recovered_from_saturated_data():
    tree = birth_death_tree(20, diameter=8, random_state=0)
    alignment = simulate_alignment(tree, gtr([1] * 6, [1] * 4), 1000, random_state=0)
    engine = fitted_tree(alignment.patterns, *binary_tree(tree, names_by_row(alignment)))
    assert engine.model.gamma > 20
    assert engine.lengths.max() < 5


@pytest.mark.parametrize(
    "matrix",
    [*map(protein_model, ("lg", "wag", "jtt")), protein_model("lg").with_frequencies(np.arange(1, 21))],
    ids=repr,
)
def test_the_protein_matrix_is_recovered(matrix):
    alignment, tree = example(matrix, 10, 600, gamma=1.0)
    engine = fitted_tree(alignment.patterns, *binary_tree(tree, names_by_row(alignment)))
    assert engine.model.matrix.name == matrix.name


@pytest.mark.parametrize("roomy", [2**29, 0], ids=["own buffers", "shared buffers"])
@pytest.mark.parametrize("seed", range(3))
def test_the_climb_finds_the_true_tree_from_a_random_one(seed, roomy, monkeypatch):
    monkeypatch.setattr(_tree_likelihood, "_ROOMY", roomy)
    alignment, truth = example(GTR, 16, 1500, seed, gamma=1.0)
    engine = likelihood(alignment, birth_death_tree(16, diameter=1, random_state=seed + 10), SubstitutionModel(GTR))
    climb(engine, np.empty(0, int), margin=0.05)
    found = as_tree(alignment, engine)
    assert robinson_foulds(found, truth) == 0
    assert engine.log_likelihood() == pytest.approx(oracle(alignment, found, engine.model), rel=1e-6)


def test_regrafting_brings_back_a_tip_from_afar():
    ladder = "(((((((a:.1,b:.1):.1,c:.1):.1,d:.1):.1,e:.1):.1,f:.1):.1,g:.1):.1,h:.1,i:.1);"
    truth, start = (
        Tree.from_newick(ladder),
        Tree.from_newick(ladder.replace("(a:.1,b:.1)", "b").replace("h:.1", "(h:.1,a:.1):.1")),
    )
    alignment = simulate_alignment(truth, GTR, 1000, random_state=0)
    engine = likelihood(alignment, start, SubstitutionModel(GTR, 50))
    engine.visit(engine.edges())
    before = engine.log_likelihood()
    moved = engine.regraft(np.array([3 * alignment.patterns.rows[0]]), reach=np.inf, close=0.0, margin=0.1)
    assert moved.any()
    assert robinson_foulds(as_tree(alignment, engine), truth) == 0
    assert engine.log_likelihood() > before + 100


def test_a_pairing_gains_what_the_comparison_said():
    alignment, _ = example(GTR, 8, 300)
    engine = likelihood(alignment, birth_death_tree(8, diameter=1, random_state=5))
    for _ in range(3):
        engine.visit(engine.edges())
    for slot in engine.internal(engine.edges())[:1].tolist() * 2:
        engine.visit(np.array([slot]), True, close=np.inf)
        before, gain = engine.log_likelihood(), engine.fits[slot, 2, 0]
        engine.adopt(np.array([slot]), np.array([2]))
        assert engine.log_likelihood() - before == pytest.approx(gain, abs=0.05)


@pytest.mark.parametrize("roomy", [2**29, 0], ids=["own buffers", "shared buffers"])
@pytest.mark.parametrize("matrix", [GTR, protein_model("lg")], ids=["dna", "protein"])
def test_threads_change_no_bit_of_a_search(matrix, roomy, monkeypatch):
    monkeypatch.setattr(_tree_likelihood, "_ROOMY", roomy)
    monkeypatch.setattr(_tree_likelihood, "_LEAST_BYTES", 1)
    monkeypatch.setattr("joblib.cpu_count", lambda: 3)
    alignment, _ = example(matrix, 10, 500, gamma=0.7)
    start, found = binary_tree(birth_death_tree(10, diameter=1, random_state=1), names_by_row(alignment)), []
    for n_jobs, grace, n_left in ((1, np.inf, 1), (2, np.inf, 2), (3, np.inf, 3), (3, -np.inf, 1)):
        monkeypatch.setattr(_tree_likelihood, "_GRACE", grace)  # without any, threads drop out
        engine = fitted_tree(alignment.patterns, *start, n_jobs)
        climb(engine, np.empty(0, int), margin=0.05)
        assert len(engine._bounds) == n_left + 1
        found.append((engine.across, engine.lengths, engine.fits, engine.pattern_log_likelihoods(), str(engine.model)))
    np.testing.assert_equal(found[1:], found[:1] * 3)
