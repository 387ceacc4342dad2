"""Decimal numbers read inside a kernel, to the same bits as ``float`` gives and ten times as fast."""

from collections.abc import Sequence

import numpy as np

from skphylo._compile import kernel, subroutine

UNREAD = np.inf

_ZERO, _NINE, _POINT, _MINUS, _E, _CAPITAL_E = b"09.-eE"
_POWERS = np.array([float(10**exponent) for exponent in range(23)])  # all that a float holds exactly


def read_decimals(cells: Sequence[str]) -> np.ndarray:
    """`read_decimal` of each cell."""
    letters = np.frombuffer("".join(cells).encode("ascii", "replace"), np.uint8)
    values = np.fromiter(map(len, cells), np.float64, len(cells))
    _read_each(letters, values)
    return values


@kernel
def _read_each(letters: np.ndarray, values: np.ndarray) -> None:
    """Replace the length of each cell by its number."""
    end = 0
    for cell, length in enumerate(values):
        start, end = end, end + int(length)
        values[cell] = read_decimal(letters, start, end)


@subroutine
def read_decimal(letters: np.ndarray, start: int, end: int) -> float:
    """The number in ``letters[start:end]``: NaN for no text, and UNREAD for all but a plain number of usual size."""
    if start == end:
        return np.nan
    i, digits, n_digits, point = start + int(letters[start] == _MINUS), 0, 0, -1
    while i < end and digits < 10**17:
        c = int(letters[np.uint64(i)])
        if _ZERO <= c <= _NINE:
            digits, n_digits = 10 * digits + (c - _ZERO), n_digits + 1
        elif c == _POINT and point < 0:
            point = n_digits
        else:
            break
        i += 1
    n_decimals = n_digits - point if point >= 0 else 0
    if 2 < end - i <= 4 and letters[i] in (_E, _CAPITAL_E) and letters[i + 1] == _MINUS:
        i, exponent = i + 2, 0
        while i < end and _ZERO <= letters[i] <= _NINE:
            i, exponent = i + 1, 10 * exponent + (int(letters[i]) - _ZERO)
        n_decimals += exponent
    if i < end or n_digits == 0 or n_decimals >= len(_POWERS):
        return UNREAD
    value = _quotient(digits, _POWERS[n_decimals])
    return -value if letters[start] == _MINUS and value != UNREAD else value


@subroutine
def _quotient(digits: int, power: float) -> float:
    """The float nearest to digits / power, or UNREAD if that lies too near the middle between two floats to tell."""
    rounded = float(digits)
    value = rounded / power
    if digits <= 2**53:  # both are exact, so the division rounds once (Clinger 1990)
        return value
    (a, b), (c, d), product = _halves(value), _halves(power), value * power
    product_error = ((a * c - product) + a * d + b * c) + b * d  # exact (Dekker 1971)
    correction = ((rounded - product) - product_error + (digits - int(rounded))) / power
    nearest = value + correction * (1 - 1e-9)
    return nearest if nearest == value + correction * (1 + 1e-9) else UNREAD


@subroutine
def _halves(x: float) -> tuple[float, float]:
    """Two floats of 26 bits each that add up to x, so that their products are exact."""
    scaled = x * (2**27 + 1)
    high = scaled - (scaled - x)
    return high, x - high
