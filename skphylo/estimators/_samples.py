"""Batches of alignments, distance matrices or trees, as 1-D object arrays."""

from collections.abc import Callable, Iterable, Mapping
from functools import partial
from os import PathLike
from typing import Any

import numpy as np
from joblib import Parallel, delayed

from skphylo.exceptions import InputError


def as_samples(X: Any, convert: Callable[[Any], Any]) -> np.ndarray:
    """A 1-D object array of ``convert(sample)`` for each sample, where `convert` is one of ``io.as_*``."""
    is_single = isinstance(X, str | PathLike | Mapping) or not isinstance(X, Iterable)
    if is_single or getattr(X, "ndim", 1) == 2:
        raise InputError(f"expected a sequence of samples, but got one {type(X).__name__}: wrap a single one in a list")
    samples = np.fromiter((_numbered(convert, number, sample) for number, sample in enumerate(X)), object)
    if not len(samples):
        raise InputError("there are no samples")
    return samples


def map_samples(function: Callable[[Any], Any], samples: np.ndarray, n_jobs: int | None) -> np.ndarray:
    """A 1-D object array of ``function(sample)``: on threads, unless ``joblib.parallel_config`` names a backend."""
    tasks = (delayed(_numbered)(function, number, sample) for number, sample in enumerate(samples))
    return np.fromiter(Parallel(n_jobs, prefer="threads")(tasks), object, len(samples))


def map_threaded(function: Callable[..., Any], samples: np.ndarray, n_jobs: int | None) -> np.ndarray:
    """`map_samples` for a function with an `n_jobs` of its own, which gets the threads if there is only one sample."""
    within, across = (n_jobs, 1) if len(samples) == 1 else (1, n_jobs)
    return map_samples(partial(function, n_jobs=within), samples, across)


def _numbered(function: Callable[[Any], Any], number: int, sample: Any) -> Any:
    """Apply a function, and say in its complaint which sample it was."""
    try:
        return function(sample)
    except InputError as error:
        raise type(error)(f"sample {number}: {error}") from None
