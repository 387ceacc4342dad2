"""The setting in which the shipped networks run."""

from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache

import torch
from threadpoolctl import ThreadpoolController


@cache
def _openmp() -> ThreadpoolController:
    return ThreadpoolController().select(user_api="openmp")


@contextmanager
def inferring() -> Iterator[None]:
    """No gradients, and no thread but the caller's: tensors are small, and a sum must not depend on the cores."""
    torch.get_num_threads()  # a new thread's first call into torch would undo the limit
    with _openmp().limit(limits=1), torch.inference_mode():
        yield
