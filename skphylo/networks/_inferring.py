"""The setting in which the shipped networks run."""

import ctypes
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from functools import cache
from threading import Lock
from typing import Any

import torch
from threadpoolctl import ThreadpoolController

from skphylo._resources import thread_map


@cache
def _pools(kind: str) -> ThreadpoolController:
    return ThreadpoolController().select(user_api=kind)


class _OneBlasThread:
    """BLAS has one limit for the whole process: the first thread to enter sets it, and the last to leave lifts it."""

    def __init__(self) -> None:
        self._lock, self._n_inside = Lock(), 0

    def __enter__(self) -> None:
        with self._lock:
            if not self._n_inside:
                self._limit = _pools("blas").limit(limits=1)
            self._n_inside += 1

    def __exit__(self, *_: object) -> None:
        with self._lock:
            self._n_inside -= 1
            if not self._n_inside:
                self._limit.restore_original_limits()


_ONE_BLAS_THREAD = _OneBlasThread()
# The MKL inside torch follows OpenMP's limit only until a user gives it one. This swaps the calling thread's.
_swap_mkl_limit = getattr(ctypes.PyDLL(torch._C.__file__), "MKL_Set_Num_Threads_Local", lambda limit: 0)


@contextmanager
def inferring() -> Iterator[None]:
    """No gradients, and no thread but the caller's, in torch or NumPy.

    The arrays are small, a sum must not depend on the cores, and a pool's idle threads would spin on those of `n_jobs`.
    """
    torch.get_num_threads()  # a new thread's first call into torch would undo the limit
    with _pools("openmp").limit(limits=1), _ONE_BLAS_THREAD, torch.inference_mode():
        mkl_limit = _swap_mkl_limit(1)
        try:
            yield
        finally:
            _swap_mkl_limit(mkl_limit)


def map_inferring(function: Callable[..., Any], *arguments: Iterable[Any], n_jobs: int | None) -> list[Any]:
    """Like `map`, for a caller that is `inferring`, on `n_jobs` threads that are too."""
    return thread_map(lambda call: function(*call), zip(*arguments, strict=True), n_jobs, inferring)
