from functools import reduce
from operator import add

import numba
import numpy as np
import pytest

from skphylo.likelihood._relay import FINAL, RUNNING, collect, new_relay, post, run_in_step


@numba.njit(nogil=True)
def add_up(relay, rank, terms, sums):
    n_threads = terms.shape[1]
    for row in range(len(terms)):
        turns = row * n_threads
        total = terms[row, rank] + (collect(relay, turns + rank, RUNNING)[0] if rank else 0.0)
        post(relay, turns + rank + 1, FINAL if rank == n_threads - 1 else RUNNING, (total, 0.0, 0.0))
        sums[row] = collect(relay, turns + n_threads, FINAL)[0]


def test_every_thread_gets_the_sum_in_the_order_of_ranks():
    rng = np.random.default_rng(0)
    terms = rng.normal(size=(50, 4)) * 10.0 ** rng.integers(16, size=(50, 4))
    sums, relay = np.zeros((4, 50)), new_relay()
    run_in_step(add_up, [(relay, rank, terms, sums[rank]) for rank in range(4)], relay)
    np.testing.assert_array_equal(sums, [reduce(add, terms.T)] * 4)


@pytest.mark.parametrize("failing", [0, 1])
def test_a_thread_that_fails_leaves_none_waiting(failing):
    def run(rank):
        if rank == failing:
            raise KeyboardInterrupt
        add_up(relay, rank, np.ones((5, 2)), np.zeros(5))

    relay = new_relay()
    with pytest.raises(KeyboardInterrupt):
        run_in_step(run, [(0,), (1,)], relay)
