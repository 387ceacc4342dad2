from functools import reduce
from operator import add

import numba
import numpy as np
import pytest

from skphylo.likelihood._relay import await_turn, finish_turn, new_relay, run_in_step


@numba.njit(nogil=True)
def add_up(relay, rank, terms, sums):
    for row in range(len(terms)):
        sums[row] = finish_turn(relay, rank, await_turn(relay, rank) + terms[row, rank])


def test_every_thread_gets_the_sum_in_the_order_of_ranks():
    rng = np.random.default_rng(0)
    terms, sums, relay = (
        rng.normal(size=(50, 4)) * 10.0 ** rng.integers(16, size=(50, 4)),
        np.zeros((4, 50)),
        new_relay(4),
    )
    run_in_step(add_up, [(relay, rank, terms, sums[rank]) for rank in range(4)], relay)
    np.testing.assert_array_equal(sums, [reduce(add, terms.T)] * 4)


@pytest.mark.parametrize("failing", [0, 1])
def test_a_thread_that_fails_leaves_none_waiting(failing):
    def run(rank):
        if rank == failing:
            raise KeyboardInterrupt
        add_up(relay, rank, np.ones((5, 2)), np.zeros(5))

    relay = new_relay(2)
    with pytest.raises(KeyboardInterrupt):
        run_in_step(run, [(0,), (1,)], relay)
