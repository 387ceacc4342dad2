"""The one pair counter, behind the classic distances and the network."""

from functools import cache, cached_property

import numpy as np
from numpy.typing import ArrayLike

from skphylo._compile import kernel
from skphylo._intrinsics import popcount
from skphylo.containers import DNA, Alphabet

_WORD = 64


class PairCounter:
    """Counts what pairs of sequences show at the sites where both have a plain residue.

    Sequences are held as bit planes, so that one instruction counts 64 sites.

    Parameters
    ----------
    codes : ndarray of uint8, of shape (n_taxa, n_columns)
        Codes from ``alphabet.n_states`` up, which are ambiguity codes and gaps, count as missing.
    alphabet : Alphabet
    weights : array-like of int, of shape (n_columns,), optional
        How many sites each column stands for.
    site_classes : array-like of int, of shape (n_columns,), optional
        The class of each column, below `n_classes`. Classes are counted apart.
    n_classes : int, default=1

    Examples
    --------
    >>> from skphylo import Alignment
    >>> counter = PairCounter(Alignment("ab", ["AACG-", "AGCGT"]).codes, DNA)
    >>> counter.count([0], [1])[0, 0].tolist()  # AA AC AG AT CC CG CT GG GT TT
    [1.0, 0.0, 1.0, 0.0, 1.0, 0.0, 0.0, 1.0, 0.0, 0.0]
    """

    def __init__(
        self,
        codes: np.ndarray,
        alphabet: Alphabet,
        weights: ArrayLike | None = None,
        site_classes: ArrayLike | None = None,
        n_classes: int = 1,
    ) -> None:
        self.alphabet, self.n_classes, (self.n_taxa, n_columns) = alphabet, n_classes, codes.shape
        self._codes = codes
        self._weights = np.ones(n_columns, np.int64) if weights is None else np.asarray(weights, np.int64)
        self._classes = np.zeros(n_columns, np.int64) if site_classes is None else np.asarray(site_classes, np.int64)
        if not self._weights.shape == self._classes.shape == (n_columns,):
            raise ValueError(f"weights and site_classes need one entry for each of the {n_columns} columns")
        sizes = np.bincount(self._classes, self._weights, n_classes).astype(np.int64)
        if len(sizes) > n_classes:
            raise ValueError(f"site_classes must be below n_classes={n_classes}")

        # One column for each site, class by class, with each class padded by missing data to whole words.
        padding = -sizes % _WORD
        self._class_ends = (sizes + padding).cumsum() // _WORD
        self._sites = np.concatenate([codes, np.full((self.n_taxa, padding[-1]), alphabet.missing, np.uint8)], axis=1)
        if weights is not None or n_classes > 1:
            order = np.concatenate([self._classes, np.arange(n_classes)]).argsort(kind="stable")
            columns = order.repeat(np.concatenate([self._weights, padding])[order])
            self._sites = codes.take(columns, axis=1, mode="clip")
            self._sites[:, columns >= n_columns] = alphabet.missing

    def count(self, first: ArrayLike, second: ArrayLike, *, ordered: bool = False) -> np.ndarray:
        """How often each pair of residues occurs between the taxa ``first[p]`` and ``second[p]``.

        Returns
        -------
        ndarray of float32, of shape (n_pairs, n_classes, n_residue_pairs)
            Unordered pairs of residues in the order of ``np.triu_indices(n_states)``. If `ordered`, all
            n_states² pairs, with the residue of `first` changing slowest.
        """
        first, second = np.array(first, np.int64), np.array(second, np.int64)
        both = np.concatenate([first, second])
        if len(first) != len(second) or both.view(np.uint64).max(initial=0) >= self.n_taxa:
            raise IndexError(f"pairs need two arrays of one length, of rows from 0 to {self.n_taxa - 1}")
        slots = _slots(self.alphabet.n_states, ordered)
        counts = np.empty((len(first), self.n_classes, slots.max() + 1), np.float32)
        if self.alphabet is DNA:
            (_count_ordered_bases if ordered else _count_bases)(
                self._base_planes, self._class_ends, first, second, counts
            )
        else:
            _count_residues(*self._columns_by_class, slots, first, second, counts)
        return counts

    def changes(self, start: int, stop: int, n_kinds: int = 1) -> np.ndarray:
        """Compare each taxon from `start` up to `stop` with the taxa before it, over all classes.

        Returns
        -------
        ndarray of float64, of shape (1 + n_kinds, n_pairs)
            The sites compared, then the first `n_kinds` of: the mismatches, and for DNA the transversions and the
            transitions C↔T. Pairs are in the order of ``np.tril_indices(n_taxa, -1)``.
        """
        changes = np.empty((1 + n_kinds, (stop - start) * (start + stop - 1) // 2))
        _count_changes(self._code_planes, start, stop, tuple(changes))
        return changes

    def frequencies(self) -> np.ndarray:
        """The share of each state among all residues."""
        known, *digits = self._code_planes
        planes = [known]
        for digit in digits:
            planes = [plane & ~digit for plane in planes] + [plane & digit for plane in planes]
        counts = np.bitwise_count(planes[: self.alphabet.n_states]).sum(axis=(1, 2))
        return counts / max(counts.sum(), 1)

    def residues(self) -> np.ndarray:
        """At how many sites each taxon has a plain residue."""
        return np.bitwise_count(self._code_planes[0]).sum(axis=1, dtype=np.int64)

    @cached_property
    def _code_planes(self) -> tuple[np.ndarray, ...]:
        """Where each taxon has a residue, then each binary digit of its code. For DNA the first is "pyrimidine"."""
        n_states = self.alphabet.n_states
        digits = (_pack(self._sites & (1 << digit)) for digit in range((n_states - 1).bit_length()))
        return _pack(self._sites < n_states), *digits

    @cached_property
    def _base_planes(self) -> np.ndarray:
        """Where each taxon has A, C, G and T, of shape (n_taxa, n_words, 4)."""
        known, low, high = self._code_planes
        return np.stack([~low & ~high, low & ~high, ~low & high, low & high], axis=2) & known[:, :, None]

    @cached_property
    def _columns_by_class(self) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """The columns with one code for all that is missing, their weights, and where each class ends."""
        order = self._classes.argsort(kind="stable")
        codes = np.minimum(self._codes.take(order, axis=1), self.alphabet.n_states)
        return codes, self._weights[order].astype(np.int32), np.bincount(self._classes, None, self.n_classes).cumsum()


def _pack(flags: np.ndarray) -> np.ndarray:
    return np.ascontiguousarray(np.packbits(flags, axis=1)).view(np.uint64)


@cache
def _slots(n_states: int, ordered: bool) -> np.ndarray:
    """Where each ordered pair of residues is counted."""
    if ordered:
        return np.arange(n_states**2).reshape(n_states, n_states)
    slots = np.empty((n_states, n_states), np.int64)
    upper = np.triu_indices(n_states)
    slots[upper] = slots.T[upper] = np.arange(len(upper[0]))
    return slots


@kernel
def _count_bases(planes: np.ndarray, ends: np.ndarray, first: np.ndarray, second: np.ndarray, out: np.ndarray) -> None:
    for pair in range(len(first)):
        i, j, word = np.uint64(first[pair]), np.uint64(second[pair]), np.uint64(0)
        for group in range(len(ends)):
            aa = ac = ag = at = cc = cg = ct = gg = gt = tt = 0
            while word < np.uint64(ends[group]):
                a, c, g, t = planes[i, word, 0], planes[i, word, 1], planes[i, word, 2], planes[i, word, 3]
                A, C, G, T = planes[j, word, 0], planes[j, word, 1], planes[j, word, 2], planes[j, word, 3]
                aa += popcount(a & A)
                ac += popcount(a & C | c & A)
                ag += popcount(a & G | g & A)
                at += popcount(a & T | t & A)
                cc += popcount(c & C)
                cg += popcount(c & G | g & C)
                ct += popcount(c & T | t & C)
                gg += popcount(g & G)
                gt += popcount(g & T | t & G)
                tt += popcount(t & T)
                word += np.uint64(1)
            counts = aa, ac, ag, at, cc, cg, ct, gg, gt, tt
            for slot in range(10):
                out[pair, group, slot] = counts[slot]


@kernel
def _count_ordered_bases(
    planes: np.ndarray, ends: np.ndarray, first: np.ndarray, second: np.ndarray, out: np.ndarray
) -> None:
    for pair in range(len(first)):
        i, j, start = np.uint64(first[pair]), np.uint64(second[pair]), 0
        for group in range(len(ends)):
            for base in range(4):
                to_a = to_c = to_g = to_t = 0
                for word in range(np.uint64(start), np.uint64(ends[group])):
                    to_a += popcount(planes[i, word, base] & planes[j, word, 0])
                    to_c += popcount(planes[i, word, base] & planes[j, word, 1])
                    to_g += popcount(planes[i, word, base] & planes[j, word, 2])
                    to_t += popcount(planes[i, word, base] & planes[j, word, 3])
                counts = to_a, to_c, to_g, to_t
                for other in range(4):
                    out[pair, group, 4 * base + other] = counts[other]
            start = ends[group]


@kernel
def _count_residues(
    codes: np.ndarray,
    weights: np.ndarray,
    ends: np.ndarray,
    slots: np.ndarray,
    first: np.ndarray,
    second: np.ndarray,
    out: np.ndarray,
) -> None:
    n_slots = out.shape[2]
    slot_of, tally = np.full(32 * 32, n_slots, np.uint16), np.zeros(n_slots + 1, np.int32)  # the last takes gaps
    for a in range(len(slots)):
        for b in range(len(slots)):
            slot_of[32 * a + b] = slots[a, b]
    for pair in range(len(first)):
        x, y, start = codes[first[pair]], codes[second[pair]], 0
        for group in range(len(ends)):
            for column in range(np.uint64(start), np.uint64(ends[group])):
                tally[slot_of[np.uint64(32) * x[column] + y[column]]] += weights[column]
            for slot in range(n_slots):
                out[pair, group, slot], tally[slot] = tally[slot], 0
            start = ends[group]


@kernel
def _count_changes(planes: tuple[np.ndarray, ...], start: int, stop: int, out: tuple[np.ndarray, ...]) -> None:
    """The lengths of the tuples are known to the compiler, which drops the counts that were not asked for."""
    known, pyrimidine, pair = planes[0], planes[1], 0
    for i in range(max(start, 0), stop):
        for j in range(i):
            compared = mismatches = transversions = c_t = 0
            for word in range(known.shape[1]):
                both, differ = known[i, word] & known[j, word], np.uint64(0)
                for digit in range(1, len(planes)):
                    differ |= planes[digit][i, word] ^ planes[digit][j, word]
                compared += popcount(both)
                mismatches += popcount(both & differ)
                transversions += popcount(both & (pyrimidine[i, word] ^ pyrimidine[j, word]))
                c_t += popcount(both & differ & pyrimidine[i, word] & pyrimidine[j, word])
            counts = compared, mismatches, transversions, c_t
            for kind in range(len(out)):
                out[kind][pair] = counts[kind]
            pair += 1
