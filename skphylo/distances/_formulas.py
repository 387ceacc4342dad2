"""Distances in closed form.

All but LogDet are sums of terms weight × −ln(1 − coefficients · shares), where the shares are those of the kinds of
change among the sites compared. With gamma-distributed rates of shape α, −ln x becomes α (x^(−1/α) − 1).
"""

import math

import numpy as np

from skphylo._compile import kernel, subroutine
from skphylo.distances._unreliable import LEAST_SIGNAL, MAX_DISTANCE

# Each function below gives a row (weight, *coefficients) for each term, from the frequencies of the states.


def jc69(frequencies: np.ndarray) -> np.ndarray:
    """Jukes & Cantor (1969), for any number of states, from the share of mismatches."""
    limit = 1 - 1 / len(frequencies)
    return np.array([[limit, 1 / limit]])


def poisson(frequencies: np.ndarray) -> np.ndarray:
    """Zuckerkandl & Pauling (1965), from the share of mismatches."""
    return np.array([[1.0, 1.0]])


def k2p(frequencies: np.ndarray) -> np.ndarray:
    """Kimura (1980), from the shares of mismatches and of transversions."""
    return np.array([[1 / 2, 2, -1], [1 / 4, 0, 2]])


def f84(frequencies: np.ndarray) -> np.ndarray:
    """Felsenstein & Churchill (1996), from the shares of mismatches and of transversions."""
    a, c, g, t = frequencies
    within, pairs, across = a * g / (a + g) + c * t / (c + t), a * g + c * t, (a + g) * (c + t)
    return np.array(
        [
            [2 * within, 1 / (2 * within), ((within - pairs) / across - 1) / (2 * within)],
            [2 * (across + pairs - within), 0, 1 / (2 * across)],
        ]
    )


def tn93(frequencies: np.ndarray) -> np.ndarray:
    """Tamura & Nei (1993), from the shares of mismatches, of transversions and of transitions C↔T."""
    a, c, g, t = frequencies
    r, y = a + g, c + t
    purine, pyrimidine = 2 * a * g / r, 2 * c * t / y
    return np.array(
        [
            [purine, 1 / purine, 1 / (2 * r) - 1 / purine, -1 / purine],
            [pyrimidine, 0, 1 / (2 * y), 1 / pyrimidine],
            [2 * r * y - purine * y - pyrimidine * r, 0, 1 / (2 * r * y), 0],
        ]
    )


@kernel
def sum_terms(changes: np.ndarray, terms: np.ndarray, gamma: float, out: np.ndarray, saturated: np.ndarray) -> None:
    """Add each pair's terms to `out`, from `PairCounter.changes`. A `gamma` of 0 stands for equal rates."""
    compared, scratch = changes[0], np.empty(len(out))
    for term in terms:
        weight = term[0]
        for pair in range(len(out)):
            scratch[pair] = compared[pair]
        for kind in range(1, len(term)):
            coefficient = term[kind]
            for pair in range(len(out)):
                scratch[pair] -= coefficient * changes[kind, pair]
        for pair in range(len(out)):
            floor = LEAST_SIGNAL * compared[pair]
            saturated[pair] |= scratch[pair] < floor
            scratch[pair] = max(scratch[pair], floor)
        for pair in range(len(out)):
            scratch[pair] = _log_ratio(compared[pair], scratch[pair])
        if gamma:
            for pair in range(len(out)):
                scratch[pair] = gamma * math.expm1(scratch[pair] / gamma)
        for pair in range(len(out)):
            out[pair] += weight * scratch[pair]
    for pair in range(len(out)):
        saturated[pair] |= out[pair] > MAX_DISTANCE
        out[pair] = MAX_DISTANCE if out[pair] > MAX_DISTANCE else out[pair]


@subroutine
def _log_ratio(a: float, b: float) -> float:
    """ln(a / b) for a ≥ b > 0, and NaN for 0 / 0. It vectorises, where the C library's took a third of all the time."""
    offset = np.float64(a).view(np.int64) - np.float64(b).view(np.int64)
    doublings = (offset + (1 << 51)) >> 52  # of b, which bring it within a factor of 1.5 of a
    b = np.int64(np.float64(b).view(np.int64) + (doublings << 52)).view(np.float64)
    s = (a - b) / (a + b)
    s2 = s * s
    s4 = s2 * s2
    s8 = s4 * s4  # ln(a / b) = 2 (s + s³/3 + s⁵/5 + ...), bracketed so that few operations wait for others
    low = (2 + s2 * (2 / 3)) + s4 * (2 / 5 + s2 * (2 / 7))
    middle = (2 / 9 + s2 * (2 / 11)) + s4 * (2 / 13 + s2 * (2 / 15))
    return s * (low + s8 * (middle + s8 * (2 / 17 + s2 * (2 / 19)))) + math.log(2) * np.int32(doublings)


@kernel
def log_determinants(counts: np.ndarray, out: np.ndarray, saturated: np.ndarray) -> None:
    """Lake's (1994) form of LogDet from ordered counts F: −¼ ln(det F / √(∏ row sums × ∏ column sums))."""
    table = np.empty((4, 4))
    for pair in range(len(out)):
        for slot in range(16):
            table[slot // 4, slot % 4] = counts[pair, 0, slot]
        row_product = column_product = 1.0
        compared = matches = 0.0
        for base in range(4):
            row = table[base, 0] + table[base, 1] + table[base, 2] + table[base, 3]
            column = table[0, base] + table[1, base] + table[2, base] + table[3, base]
            compared, matches = compared + row, matches + table[base, base]
            if row == 0 or column == 0:  # a base that one sequence lacks would make every such pair saturated
                table[base, base], row, column = 1, row + 1, column + 1
            row_product, column_product = row_product * row, column_product * column
        # Both ways round, so that rounding does not depend on which taxon comes first.
        signal = (_determinant(table) + _determinant(table.T)) / 2 / math.sqrt(row_product * column_product)
        if 4 * matches - compared < 3 * LEAST_SIGNAL * compared:  # a determinant cannot see that bases are swapped
            signal = 0.0
        saturated[pair] = signal < LEAST_SIGNAL**3
        if matches < compared:
            out[pair] = -math.log(max(signal, LEAST_SIGNAL**3)) / 4
        elif compared == 0:
            out[pair] = np.nan


@subroutine
def _determinant(m: np.ndarray) -> float:
    total = 0.0
    for a, b, c, d in ((0, 1, 2, 3), (0, 2, 3, 1), (0, 3, 1, 2), (1, 2, 0, 3), (1, 3, 2, 0), (2, 3, 0, 1)):
        total += (m[0, a] * m[1, b] - m[0, b] * m[1, a]) * (m[2, c] * m[3, d] - m[2, d] * m[3, c])
    return total
