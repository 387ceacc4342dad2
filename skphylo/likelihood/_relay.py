"""Threads that run one kernel in step, each on its own sites, and take turns at adding to a sum.

A search needs such a sum every few microseconds, too often for a lock. The turns always go in the order of the sites,
so a sum has the same bits on any number of threads.
"""

from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from typing import Any

import numpy as np

from skphylo._compile import subroutine
from skphylo._intrinsics import acquire, give_way, release

# A relay holds the turns taken so far, the number of threads, whether to stop waiting, 0, and each thread's sum.
_TURNS, _RUNNERS, _CALLED_OFF, _SUMS = range(4)
_PATIENCE = 2000  # looks at the relay, after which the thread that is awaited may well need this core


def new_relay(n_runners: int) -> np.ndarray:
    """What the threads share."""
    return np.array([0, n_runners] + [0] * (2 + n_runners))


def run_in_step(kernel: Callable[..., Any], calls: Sequence[Sequence[Any]], relay: np.ndarray) -> Any:
    """Make every call on a thread of its own, and give the result of the first."""

    def run(arguments: Sequence[Any]) -> Any:
        with _calling_off(relay):
            return kernel(*arguments)

    with ThreadPoolExecutor(len(calls) - 1) as pool, _calling_off(relay):
        others = pool.map(run, calls[1:])
        first, *_ = kernel(*calls[0]), *others
    return first


@contextmanager
def _calling_off(relay: np.ndarray) -> Iterator[None]:
    """After an error or Ctrl-C, no thread may go on waiting for one that never comes."""
    try:
        yield
    except BaseException:
        relay[_CALLED_OFF] = 1
        raise


@subroutine
def n_runners(relay: np.ndarray) -> int:
    """How many threads take turns."""
    return relay[_RUNNERS]


@subroutine
def await_turn(relay: np.ndarray, rank: int) -> float:
    """Wait for the threads of lower rank, and give their sum."""
    _await(relay, _round_start(relay) + rank)
    return np.int64(relay[_SUMS + rank]).view(np.float64)


@subroutine
def finish_turn(relay: np.ndarray, rank: int, total: float) -> float:
    """Hand the sum on, wait for the last thread, and give its sum."""
    end = _round_start(relay) + relay[_RUNNERS]
    relay[_SUMS + rank + 1] = np.float64(total).view(np.int64)
    release(relay, _TURNS, relay[_TURNS] + 1)
    _await(relay, end)
    return np.int64(relay[_SUMS + relay[_RUNNERS]]).view(np.float64)


@subroutine
def _round_start(relay: np.ndarray) -> int:
    turns = acquire(relay, _TURNS)
    return turns - turns % relay[_RUNNERS]


@subroutine
def _await(relay: np.ndarray, turns: int) -> None:
    looks = 0
    while acquire(relay, _TURNS) < turns and not acquire(relay, _CALLED_OFF):
        looks += 1
        if looks > _PATIENCE:
            give_way()
