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
    signal = np.empty(len(out))
    for term in terms:
        for pair in range(len(out)):
            signal[pair] = changes[0, pair]
        for kind in range(1, len(term)):
            for pair in range(len(out)):
                signal[pair] -= term[kind] * changes[kind, pair]
        for pair in range(len(out)):
            x = signal[pair] / changes[0, pair]
            saturated[pair] |= x < LEAST_SIGNAL
            signal[pair] = LEAST_SIGNAL if x < LEAST_SIGNAL else x
        for pair in range(len(out)):
            time = -math.log(signal[pair])
            out[pair] += term[0] * (gamma * math.expm1(time / gamma) if gamma else time)
    for pair in range(len(out)):
        if out[pair] > MAX_DISTANCE:
            out[pair], saturated[pair] = MAX_DISTANCE, True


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
