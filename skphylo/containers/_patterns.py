"""An alignment reduced to its distinct rows and columns, in a canonical order."""

from typing import NamedTuple

import numpy as np

from skphylo._compile import kernel, subroutine
from skphylo.containers._alphabet import Alphabet


class SitePatterns(NamedTuple):
    """Distinct sequences by distinct site patterns, without the columns that hold only missing data.

    Both axes are sorted by content, so whatever is computed from them breaks ties in the same way
    for any order of the taxa and the sites.

    Attributes
    ----------
    codes : ndarray of uint8, of shape (n_sequences, n_patterns)
    weights : ndarray of int64, of shape (n_patterns,)
        How many sites show each pattern.
    rows : ndarray of shape (n_taxa,)
        The row of `codes` that holds each taxon's sequence.
    alphabet : Alphabet
    """

    codes: np.ndarray
    weights: np.ndarray
    rows: np.ndarray
    alphabet: Alphabet


def site_patterns(names: tuple[str, ...], codes: np.ndarray, alphabet: Alphabet) -> SitePatterns:
    """Collapse and sort a taxa × sites array. Names only order sequences that their content cannot tell apart."""
    signatures = _row_signatures(codes, alphabet.missing).tolist()
    distinct: dict[bytes, tuple[int, int]] = {}
    rows = np.empty(len(names), np.intp)
    for taxon in sorted(range(len(names)), key=lambda i: (signatures[i], names[i])):
        rows[taxon] = distinct.setdefault(codes[taxon].tobytes(), (len(distinct), taxon))[0]
    codes = codes[[taxon for _, taxon in distinct.values()]]
    known = np.flatnonzero(codes.min(axis=0) != alphabet.missing)
    _, first, weights = np.unique(_column_hashes(codes)[known], return_index=True, return_counts=True)
    return SitePatterns(codes.take(known[first], axis=1), weights, rows, alphabet)


@subroutine
def _scramble(x: np.uint64) -> np.uint64:
    x = (x ^ (x >> np.uint64(32))) * np.uint64(0x9E3779B97F4A7C15)
    x = (x ^ (x >> np.uint64(29))) * np.uint64(0xBF58476D1CE4E5B9)
    return x ^ (x >> np.uint64(32))


@kernel
def _row_signatures(codes: np.ndarray, missing: int) -> np.ndarray:
    """Hash each row with the columns' contents, then each column with the rows', twice: sums ignore all order."""
    n_taxa, n_sites = codes.shape
    rows, columns = np.zeros(n_taxa, np.uint64), np.zeros(n_sites, np.uint64)
    for _ in range(2):
        for taxon in range(n_taxa):
            for site in range(n_sites):
                columns[site] += _scramble(rows[taxon] + codes[taxon, site] + np.uint64(1))
        for taxon in range(n_taxa):
            for site in range(n_sites):
                rows[taxon] += _scramble(columns[site] + codes[taxon, site]) * np.uint64(codes[taxon, site] != missing)
    return rows


@kernel
def _column_hashes(codes: np.ndarray) -> np.ndarray:
    hashes = np.zeros(codes.shape[1], np.uint64)
    for taxon in range(codes.shape[0]):
        for site in range(codes.shape[1]):
            hashes[site] = _scramble(hashes[site] + codes[taxon, site] + np.uint64(1))
    return hashes
