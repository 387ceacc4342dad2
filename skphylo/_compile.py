"""The one place that sets numba's flags."""

from collections.abc import Callable
from typing import Any

from numba import njit

_FLAGS = {"error_model": "numpy", "no_cfunc_wrapper": True}


def kernel(function: Callable[..., Any], **options: Any) -> Any:
    """Compile a function on first use, and keep the machine code on disk. It releases the GIL."""
    options |= {"nogil": True, **_FLAGS}
    try:
        return njit(cache=True, **options)(function)
    except RuntimeError:  # neither the installation nor the user's home can be written to
        return njit(**options)(function)


def vector_kernel(function: Callable[..., Any]) -> Any:
    """A kernel whose sums may be reordered and fused, so that they vectorise. NaN and infinity keep their meaning."""
    return kernel(function, fastmath={"reassoc", "contract", "nsz", "arcp"})


def subroutine(function: Callable[..., Any], **options: Any) -> Any:
    """A function that only kernels call, and that allocates no array: quick to compile, with no reference counts."""
    options |= {"_nrt": False, "no_cpython_wrapper": True, **_FLAGS}
    return njit(**options)(function)


def inlined(function: Callable[..., Any]) -> Any:
    """A `subroutine` that LLVM always writes into its callers, for the inner loops of kernels."""
    return subroutine(function, forceinline=True)
