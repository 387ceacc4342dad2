import numpy as np
import pytest

from skphylo import DistanceMatrix, InputError


@pytest.mark.parametrize(
    ("values", "message"),
    [
        ([[0, np.nan], [np.nan, 0]], "from 'a' to 'b' is nan"),
        ([[0, -1], [-1, 0]], "cannot be negative"),
        ([[0, 1], [1, 1]], "from 'b' to 'b' is 1, but the diagonal"),
        ([[0, 1], [2, 0]], "the distance back differs"),
        ([[0, 1]], "2 × 2"),
    ],
)
def test_bad_matrices_are_refused(values, message):
    with pytest.raises(InputError, match=message):
        DistanceMatrix("ab", values)


def test_rounding_is_averaged_and_rows_follow_their_names():
    matrix = DistanceMatrix("abc", [[0, 1, 2], [1 + 2e-9, 0, 3], [2, 3, 0]])
    np.testing.assert_array_equal(matrix.values, matrix.values.T)
    assert matrix.reorder("ca") == DistanceMatrix("ca", [[0, 2], [2, 0]])
    with pytest.raises(InputError, match="no taxon named 'z'"):
        matrix.reorder("az")
