"""Threads that run one kernel in step, each on its own sites, and take turns at adding to a sum.

A search needs such a sum every few microseconds, too often for a lock. The turns always go in the order of the sites,
so a sum has the same bits on any number of threads.
"""

from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from time import perf_counter, thread_time
from typing import Any

import numpy as np

from skphylo._compile import subroutine
from skphylo._intrinsics import acquire, give_way, release
from skphylo._simd import LANES
from skphylo.likelihood._memory import aligned

# A relay is one cache line: the turns taken, whether to stop waiting, three running sums, and three final ones.
_TURNS, _CALLED_OFF, RUNNING, FINAL = 0, 1, 2, 5
_PATIENCE = 2000  # looks at the relay, after which the thread that is awaited may well need this core


def new_relay() -> np.ndarray:
    """What the threads share."""
    relay = aligned((LANES,)).view(np.int64)
    relay[:] = 0
    return relay


def run_in_step(kernel: Callable[..., Any], calls: Sequence[Sequence[Any]], relay: np.ndarray) -> tuple[Any, float]:
    """Make every call on a thread of its own. Give the first's result, and the longest that one went without a core."""

    def run(arguments: Sequence[Any]) -> tuple[Any, float]:
        with _calling_off(relay):
            start = perf_counter() - thread_time()
            return kernel(*arguments), perf_counter() - thread_time() - start

    with ThreadPoolExecutor(len(calls) - 1) as pool, _calling_off(relay):
        others = pool.map(run, calls[1:])
        results, delays = zip(run(calls[0]), *others, strict=True)
    return results[0], max(delays)


@contextmanager
def _calling_off(relay: np.ndarray) -> Iterator[None]:
    """After an error or Ctrl-C, no thread may go on waiting for one that never comes."""
    try:
        yield
    except BaseException:
        relay[_CALLED_OFF] = 1
        raise


@subroutine
def post(relay: np.ndarray, turn: int, place: int, sums: tuple[float, float, float]) -> None:
    """Take a turn, and leave the sums at `place`, which is RUNNING or FINAL."""
    for index in range(3):
        relay[place + index] = np.float64(sums[index]).view(np.int64)
    release(relay, _TURNS, turn)


@subroutine
def collect(relay: np.ndarray, turn: int, place: int) -> tuple[float, float, float]:
    """Wait until a turn has been taken, and give the sums at `place`."""
    looks = 0
    while acquire(relay, _TURNS) < turn and not acquire(relay, _CALLED_OFF):
        looks += 1
        if looks > _PATIENCE:
            give_way()
    first, second, third = np.int64(relay[place]), np.int64(relay[place + 1]), np.int64(relay[place + 2])
    return first.view(np.float64), second.view(np.float64), third.view(np.float64)
