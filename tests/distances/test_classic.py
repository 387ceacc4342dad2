import math
from itertools import combinations

import numpy as np
import pytest
from scipy.linalg import expm, fractional_matrix_power
from scipy.optimize import minimize_scalar
from skbio import DNA as SkbioDNA
from skbio.sequence import distance as skbio_distance

from skphylo import Alignment, DataWarning, InputError, neighbor_joining, read_alignment
from skphylo.containers import DNA, PROTEIN
from skphylo.distances import CLASSIC_DISTANCES, MAX_DISTANCE, classic_distances
from skphylo.substitution import protein_model

EVERY = [(name, alphabet) for name, entry in CLASSIC_DISTANCES.items() for alphabet in entry.alphabets]
FOR_DNA = [name for name, alphabet in EVERY if alphabet is DNA]


def related(alphabet, n_taxa=6, n_sites=400, divergence=0.3):
    """Sequences with uneven composition, from nearly equal to far apart, and a tenth of their sites missing."""
    rng, shape = np.random.default_rng(0), (n_taxa, n_sites)
    residues = rng.choice(alphabet.n_states, (n_taxa + 1, n_sites), p=rng.dirichlet([8] * alphabet.n_states))
    changed = rng.random(shape) < np.geomspace(0.01, divergence, n_taxa)[:, None]
    codes = np.where(rng.random(shape) < 0.1, alphabet.missing, np.where(changed, residues[1:], residues[0]))
    return Alignment.from_codes([f"t{taxon}" for taxon in range(n_taxa)], codes, alphabet)


def shared_sites(alignment, i, j):
    pair = alignment.codes[[i, j]]
    return pair[:, pair.max(axis=0) < alignment.alphabet.n_states]


@pytest.mark.parametrize(
    ("name", "theirs", "gamma"),
    [("hamming", "pdist", None), ("logdet", "paralin", None)]
    + [(name, name, gamma) for name in ("jc69", "k2p", "tn93") for gamma in (None, 0.7)]
    + [("f84", "f84", None)],
)
def test_dna_distances_agree_with_scikit_bio(name, theirs, gamma):
    alignment = related(DNA)
    options = {} if gamma is None else {"gamma": gamma}
    if name in ("f84", "tn93"):
        counts = np.bincount(alignment.codes.ravel())[:4]
        options["freqs"] = counts / counts.sum()
    expected = [
        getattr(skbio_distance, theirs)(*pair, **options)
        for pair in combinations(map(SkbioDNA, alignment.sequences), 2)
    ]
    values = classic_distances(alignment, name, gamma=gamma).values
    np.testing.assert_allclose(values[np.triu_indices(6, 1)], expected, rtol=1e-11)
    np.testing.assert_array_equal(values, values.T)


def test_f84_with_gamma_is_k2p_with_gamma_at_equal_frequencies():
    balanced = Alignment("ab", ["ACGT" * 7, "ACGT" * 5 + "GTAC" + "CAGT"])
    f84, k2p = (classic_distances(balanced, name, gamma=0.5).values[0, 1] for name in ("f84", "k2p"))
    assert f84 == pytest.approx(k2p, rel=1e-12)


@pytest.mark.parametrize(
    ("name", "gamma", "formula"),
    [
        ("hamming", None, lambda p: p),
        ("poisson", None, lambda p: -math.log1p(-p)),
        ("poisson", 2, lambda p: 2 * ((1 - p) ** -0.5 - 1)),
        ("jc69", None, lambda p: -0.95 * math.log1p(-p / 0.95)),
    ],
)
def test_protein_distances_agree_with_their_formulas(name, gamma, formula):
    alignment = related(PROTEIN, divergence=0.9)
    values = classic_distances(alignment, name, gamma=gamma).values
    for i, j in combinations(range(6), 2):
        assert values[i, j] == pytest.approx(formula(np.mean(np.not_equal(*shared_sites(alignment, i, j)))), rel=1e-13)


@pytest.mark.parametrize(("name", "gamma"), [("lg", None), ("wag", None), ("jtt", None), ("lg", 0.8)])
def test_empirical_distances_maximize_the_likelihood(name, gamma):
    alignment, rates = related(PROTEIN, n_taxa=4, divergence=0.6), protein_model(name).rates
    values = classic_distances(alignment, name, gamma=gamma).values

    def cost(time, a, b):
        change = (
            expm(rates * time) if gamma is None else fractional_matrix_power(np.eye(20) - rates * time / gamma, -gamma)
        )
        return -np.log(change.real[a, b]).sum()

    for i, j in [(0, 1), (0, 2), (2, 3)]:
        best = minimize_scalar(
            cost, bounds=(1e-4, 10), args=tuple(shared_sites(alignment, i, j)), options={"xatol": 1e-8}
        )
        assert values[i, j] == pytest.approx(best.x, rel=1e-5)


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize(("name", "alphabet"), EVERY)
def test_order_and_threads_change_no_bit(name, alphabet):
    alignment, rng = related(alphabet, n_taxa=270, n_sites=150, divergence=0.15), np.random.default_rng(1)  # two blocks
    matrix = classic_distances(alignment, name)
    shuffled = classic_distances(alignment.take(rng.permutation(270), rng.permutation(150)), name, n_jobs=2)
    assert shuffled.reorder(matrix.names) == matrix


@pytest.mark.parametrize("name", FOR_DNA[1:])
def test_saturated_pairs_are_capped_with_one_warning(cases, name):
    # With more parameters, 24 sites are too few for d and e as well.
    count, example = (6, "'d' and 'e'") if name in ("tn93", "logdet") else (5, "'a' and 'far'")
    with pytest.warns(DataWarning, match=rf"{count} pairs of sequences \(such as {example}\) are saturated") as caught:
        matrix = classic_distances(read_alignment(cases / "01_saturated.fa"), name)
    assert len(caught) == 1
    assert 0.9 < matrix.values[-1, :-1].min() <= matrix.values.max() < 3
    assert neighbor_joining(matrix).n_taxa == 6


@pytest.mark.parametrize(
    ("rows", "name", "gamma", "cap"),
    [
        (["ACGT", "CATG"], "jc69", None, -0.75 * math.log(0.02)),
        (["ACGT", "CATG"], "jc69", 1e-4, MAX_DISTANCE),
        (["ACGT", "CATG"], "f84", 1e-4, MAX_DISTANCE),
        (["WWEE", "DDFF"], "poisson", None, -math.log(0.02)),
        (["WWEE", "DDFF"], "lg", None, MAX_DISTANCE),
    ],
)
def test_the_caps(rows, name, gamma, cap):
    with pytest.warns(DataWarning, match=r"1 pair of sequences \('a' and 'b'\) is saturated"):
        assert classic_distances(Alignment("ab", rows), name, gamma=gamma).values[0, 1] == pytest.approx(cap)


@pytest.mark.parametrize("name", ["hamming", "jc69", "k2p", "f84"])
def test_a_pair_with_no_shared_site_is_estimated(cases, name):
    alignment = read_alignment(cases / "02_no_overlap.fa")
    with pytest.warns(DataWarning, match=r"\('a' and 'c'\) is without a shared site") as caught:
        matrix = classic_distances(alignment, name)
    assert len(caught) == 1
    assert 0.05 < matrix.values[0, 2] < 0.4
    with pytest.warns(DataWarning):
        assert classic_distances(alignment.take([4, 2, 3, 0, 1]), name).reorder(matrix.names) == matrix


@pytest.mark.parametrize(("name", "alphabet"), EVERY)
def test_every_distance_knows_an_unshared_pair_from_a_saturated_one(name, alphabet):
    half, changed, gap = "ACGT" * 5, "CCGT" + "ACGT" * 4, "-" * 20
    alignment = Alignment("abc", [half + gap, gap + half, changed * 2], alphabet)
    with pytest.warns(DataWarning, match="without a shared site"):
        values = classic_distances(alignment, name).values
    assert values[0, 2] > 0
    assert values[0, 1] == pytest.approx(values[0, 2] + values[1, 2])


@pytest.mark.filterwarnings("ignore:.*saturated")
@pytest.mark.parametrize("name", FOR_DNA)
def test_spellings_of_one_alignment_have_equal_distances(cases, name):
    def measure(file):
        return classic_distances(read_alignment(cases / f"{file}.fa"), name)

    base = read_alignment(cases / "00_base.fa")
    rna = classic_distances(Alignment(base.names, [row.replace("T", "U") for row in base.sequences]), name)
    assert measure("00_base") == measure("10_lower_case") == measure("23_gap_columns") == rna
    assert measure("12_dot_question_n") == measure("12_same_with_dashes")
    assert measure("13_ambiguity").reorder(["a", "a_amb"]).values.max() == 0
    assert measure("06_identical").values[:4, :4].tobytes() == bytes(128)  # not even −0


@pytest.mark.parametrize("name", [name for name, alphabet in EVERY if alphabet is PROTEIN])
def test_stops_and_rare_amino_acids_are_missing(cases, name):
    alignment = read_alignment(cases / "15_stop_and_rare_aa.fa")
    plain = Alignment(
        alignment.names, [row.translate(str.maketrans("*BZJUOX", "-" * 7)) for row in alignment.sequences]
    )
    assert classic_distances(alignment, name) == classic_distances(plain, name)
    assert classic_distances(alignment, name).values[0, 1] == 0


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("name", FOR_DNA)
@pytest.mark.parametrize("bases", ["AC", "AG", "ACG"])
def test_absent_bases_do_no_harm(name, bases):
    row = bases * 30
    value = classic_distances(Alignment("ab", [row, row[1] + row[1:]]), name).values[0, 1]
    assert 0.4 < value * len(row) < 1.5


def test_one_taxon():
    assert classic_distances({"only": "ACGT"}, "tn93").values.tolist() == [[0]]


@pytest.mark.parametrize(
    ("alphabet", "name", "gamma", "message"),
    [
        (
            PROTEIN,
            "k2p",
            None,
            "k2p is a dna distance, but the alignment is protein: use one of hamming, jc69, poisson",
        ),
        (DNA, "lg", None, "lg is a protein distance"),
        (DNA, "jc", None, "must be one of hamming, jc69"),
        (DNA, "logdet", 1.0, "no gamma form"),
        *((DNA, "k2p", gamma, "must be positive") for gamma in (0, -1, math.nan, math.inf, "1")),
    ],
)
def test_unsuitable_options_are_refused(alphabet, name, gamma, message):
    with pytest.raises(InputError, match=message):
        classic_distances(related(alphabet), name, gamma=gamma)


def test_a_matrix_past_the_memory_is_refused(monkeypatch):
    monkeypatch.setattr("psutil.virtual_memory", lambda: type("Memory", (), {"available": 1e8}))
    with pytest.raises(InputError, match=r"a distance matrix of 20,000 taxa needs 3\.2 GB"):
        classic_distances(Alignment(map(str, range(20_000)), "A" * 20_000), "jc69")
