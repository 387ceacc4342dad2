import numpy as np
import pytest
from scipy.linalg import expm

from skphylo import InputError
from skphylo.substitution import discrete_gamma, gtr, hky, protein_model
from tests.oracles import gamma_rates, rate_matrix


@pytest.mark.parametrize("matrix", [gtr([1, 5, 0.3, 2, 9, 1], [1, 2, 3, 4]), hky(3), protein_model("wag")], ids=repr)
def test_transition_probabilities_are_the_matrix_exponential(matrix):
    for time in (1e-7, 0.3, 8.0):
        np.testing.assert_allclose(matrix.transition_probabilities(time), expm(rate_matrix(matrix) * time), rtol=1e-7)


def test_the_default_is_jukes_cantor():
    assert gtr().transition_probabilities(0.3)[0, 1] == pytest.approx((1 - np.exp(-0.4)) / 4)


def test_lg_is_read_in_the_order_of_the_alphabet():
    lg = protein_model("lg")
    fastest = np.unravel_index(lg.exchangeabilities.argmax(), (20, 20))
    assert {lg.alphabet.states[state] for state in fastest} == {"I", "V"}
    assert lg.alphabet.states[lg.frequencies.argmax()] == "L"


@pytest.mark.parametrize("shape", [0.3, 1.0, 20.0])
def test_gamma_categories_are_the_means_of_their_slices(shape):
    np.testing.assert_allclose(discrete_gamma(shape), gamma_rates(shape, 4), rtol=1e-5)


def test_bad_arguments():
    with pytest.raises(InputError, match="positive frequencies"):
        gtr(frequencies=[1, 1, 0, 1])
    with pytest.raises(InputError, match="blosum"):
        protein_model("blosum")
