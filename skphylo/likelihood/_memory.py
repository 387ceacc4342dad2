"""Room for partial likelihoods."""

import weakref
from collections import deque
from math import prod

import numpy as np

from skphylo._simd import LANES

_MOST_KEPT = 2**26  # float32 values, or 256 MB
_returned: deque[np.ndarray] = deque(maxlen=1)


def aligned(shape: tuple[int, ...]) -> np.ndarray:
    """An empty float32 array whose vectors do not straddle cache lines."""
    room = np.empty(prod(shape) + LANES, np.float32)
    return room[-room.ctypes.data % 64 // 4 :][: prod(shape)].reshape(shape)


def borrow(shape: tuple[int, ...], owner: object) -> np.ndarray:
    """An aligned array that goes to the next borrower when `owner` is gone.

    The first touch of fresh pages can take as long as the whole search on them.
    """
    if prod(shape) > _MOST_KEPT:
        return aligned(shape)
    try:
        room = _returned.pop()
    except IndexError:
        room = aligned((_MOST_KEPT,))
    weakref.finalize(owner, _returned.append, room)
    return room[: prod(shape)].reshape(shape)
