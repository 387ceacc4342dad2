import pickle

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from skphylo import Alignment, DataWarning, DistanceMatrix, InputError, Tree
from tests.strategies import alignments


@pytest.mark.parametrize(
    ("rows", "alphabet"), [(["ACGU", "acg-"], "dna"), (["RYKM", "NN??"], "dna"), (["MEEP", "AC-T"], "protein")]
)
def test_the_alphabet_is_guessed(rows, alphabet):
    assert Alignment("ab", rows).alphabet.name == alphabet


def test_case_u_and_the_kinds_of_missing_data_change_no_code():
    np.testing.assert_array_equal(Alignment("a", ["acgu.?n~x"]).codes, Alignment("a", ["ACGT-----"]).codes)


@pytest.mark.parametrize(
    ("names", "rows", "message"),
    [
        ("abc", ["ACGT", "ACG", "ACGT"], "'b' has 3 sites, but others have 4: the sequences must be aligned first"),
        ("ab", ["ACGT", "AC1T"], "'b' has '1' at site 3"),
        ("ab", ["ACGT", "AC中T"], "'b' has '中' at site 3"),
        ("aa", ["ACGT", "ACGT"], "repeated: 'a'"),
        ("a", ["A", "C"], "1 names for 2 sequences"),
        ("ab", ["", ""], "empty"),
        ("", [], "no taxa"),
    ],
)
def test_bad_alignments_are_refused(names, rows, message):
    with pytest.raises(InputError, match=message):
        Alignment(names, rows)


def test_take_and_drop_empty_rows():
    alignment = Alignment("abc", ["ACGT", "-N?.", "ACGA"])
    assert alignment.take([2, 0], [3, 3, 0]) == Alignment("ca", ["AAA", "TTA"])
    with pytest.warns(DataWarning, match="'b'"):
        assert alignment.drop_empty_rows().names == ("a", "c")


@given(alignments(), st.integers(0, 99))
def test_patterns_hold_the_columns_and_ignore_all_order(alignment, seed):
    codes, weights, rows, alphabet = alignment.patterns
    columns = [column for column in alignment.codes.T.tolist() if min(column) != alphabet.missing]
    assert sorted(np.repeat(codes, weights, axis=1)[rows].T.tolist()) == sorted(columns)
    random = np.random.default_rng(seed)
    shuffled = alignment.take(random.permutation(alignment.n_taxa), random.permutation(alignment.n_sites)).patterns
    assert (shuffled.codes.tolist(), shuffled.weights.tolist()) == (codes.tolist(), weights.tolist())


@pytest.mark.parametrize(
    "container", [Alignment("ab", ["AC", "AG"]), DistanceMatrix("ab", [[0, 1], [1, 0]]), Tree.from_newick("(a,b);")]
)
def test_a_container_is_one_sample_with_a_short_repr(container):
    assert np.asarray([container, container]).shape == (2,)
    assert pickle.loads(pickle.dumps(container)) == container
    assert len(repr(container)) < 40
