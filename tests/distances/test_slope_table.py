import numpy as np
from threadpoolctl import threadpool_limits

from skphylo.distances._maximum_likelihood import slope_table


def test_the_table_does_not_depend_on_the_threads_of_blas():
    tables = []
    for limit in (1, 2):
        with threadpool_limits(limit, "blas"):
            tables.append(slope_table.__wrapped__("lg", 0.0))
    np.testing.assert_array_equal(*tables)
