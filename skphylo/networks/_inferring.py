"""The setting in which the shipped networks run."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from functools import cache
from typing import Any

import torch
from threadpoolctl import ThreadpoolController

from skphylo._resources import thread_map


@cache
def _openmp() -> ThreadpoolController:
    return ThreadpoolController().select(user_api="openmp")


@contextmanager
def inferring() -> Iterator[None]:
    """No gradients, and no thread but the caller's: tensors are small, and a sum must not depend on the cores."""
    torch.get_num_threads()  # a new thread's first call into torch would undo the limit
    with _openmp().limit(limits=1), torch.inference_mode():
        yield


def map_inferring(function: Callable[..., Any], *arguments: Iterable[Any], n_jobs: int | None) -> list[Any]:
    """Like `map`, for a caller that is `inferring`, on `n_jobs` threads that are too."""
    return thread_map(lambda call: function(*call), zip(*arguments, strict=True), n_jobs, inferring)
