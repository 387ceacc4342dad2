import numpy as np
import pytest

from skphylo.containers import DNA, PROTEIN
from skphylo.distances import PairCounter, block_pairs, row_blocks


@pytest.mark.parametrize("alphabet", [DNA, PROTEIN], ids=repr)
@pytest.mark.parametrize("n_columns", [1, 64, 301])
@pytest.mark.parametrize("plain", [True, False])
def test_counts_equal_a_tally_by_hand(alphabet, n_columns, plain):
    rng, n_states = np.random.default_rng(n_columns), alphabet.n_states
    shape = 7, n_columns
    codes = np.where(
        rng.random(shape) < 0.7, rng.integers(0, n_states, shape), rng.integers(0, alphabet.missing + 1, shape)
    )
    weights, classes = np.ones(n_columns, int), np.zeros(n_columns, int)
    if plain:
        counter = PairCounter(codes.astype(np.uint8), alphabet)
    else:  # some weights are 0, and classes 2 and 5 are empty
        weights, classes = rng.integers(0, 9, n_columns), rng.choice([0, 1, 3, 4], n_columns)
        counter = PairCounter(codes.astype(np.uint8), alphabet, weights, classes, 6)
    first, second = np.indices((7, 7)).reshape(2, -1)
    tally = np.zeros((49, counter.n_classes, 32, 32))
    np.add.at(tally, (np.arange(49)[:, None], classes, codes[first], codes[second]), weights)
    tally = tally[..., :n_states, :n_states]
    unordered = tally + np.tril(tally, -1).swapaxes(2, 3)

    np.testing.assert_array_equal(counter.count(first, second, ordered=True), tally.reshape(49, counter.n_classes, -1))
    np.testing.assert_array_equal(counter.count(first, second), unordered[..., *np.triu_indices(n_states)])
    compared, mismatches = counter.changes(0, 7)
    np.testing.assert_array_equal(compared, tally[second < first].sum(axis=(1, 2, 3)))
    np.testing.assert_array_equal(compared - mismatches, np.einsum("pcss->p", tally[second < first]))
    np.testing.assert_array_equal(counter.residues(), tally[first == second].sum(axis=(1, 2, 3)))
    residues = np.einsum("pcss->s", tally[first == second])
    np.testing.assert_allclose(counter.frequencies(), residues / max(residues.sum(), 1))


@pytest.mark.parametrize("n_taxa", [1, 2, 57])
def test_blocks_hold_every_pair_once(n_taxa):
    pairs = np.concatenate([block_pairs(*rows) for rows in row_blocks(n_taxa, 20)], axis=1)
    np.testing.assert_array_equal(pairs, np.tril_indices(n_taxa, -1))


def test_indices_that_a_kernel_would_not_check_are_refused():
    codes = np.zeros((3, 4), np.uint8)
    for first, second in [([0], [3]), ([-1], [0]), ([0, 1], [2])]:
        with pytest.raises(IndexError):
            PairCounter(codes, DNA).count(first, second)
    with pytest.raises(ValueError, match="below n_classes"):
        PairCounter(codes, DNA, site_classes=[0, 1, 2, 0], n_classes=2)
    with pytest.raises(ValueError, match="each of the 4 columns"):
        PairCounter(codes, DNA, weights=[1, 2])
