"""A multiple sequence alignment."""

import warnings
from collections import Counter
from collections.abc import Iterable
from functools import cached_property

import numpy as np
from numpy.typing import ArrayLike

from skphylo.containers._alphabet import INVALID, Alphabet, get_alphabet, guess_alphabet
from skphylo.containers._base import Container, unique_names
from skphylo.containers._patterns import SitePatterns, site_patterns
from skphylo.exceptions import DataWarning, InputError, listing


class Alignment(Container):
    """Named DNA, RNA or protein sequences of equal length.

    Case has no meaning. ``- . ? ~ * ! X``, and N in DNA, are all one symbol: missing data.

    Parameters
    ----------
    names : iterable of str
    sequences : iterable of str
    alphabet : {"dna", "rna", "protein"}, optional
        Guessed from the letters by default.

    Attributes
    ----------
    names : tuple of str
    alphabet : Alphabet
    codes : ndarray of uint8, of shape (n_taxa, n_sites)
        Positions in ``alphabet.symbols``.

    Examples
    --------
    >>> Alignment(["a", "b"], ["ACGU", "ac-u"])
    Alignment(2 taxa, 4 sites, dna)
    """

    alphabet: Alphabet
    codes: np.ndarray
    _letters: np.ndarray

    def __init__(self, names: Iterable[str], sequences: Iterable[str], alphabet: str | Alphabet | None = None) -> None:
        names, rows = unique_names(names), [str(row) for row in sequences]
        _check_shape(names, rows)
        text = "".join(rows).encode("latin-1", "xmlcharrefreplace").upper()
        alphabet = guess_alphabet(text) if alphabet is None else get_alphabet(alphabet)
        codes = text.translate(alphabet.table.tobytes())
        if INVALID in codes:
            row, site = divmod(codes.index(INVALID), len(rows[0]))
            raise InputError(
                f"sequence {names[row]!r} has {rows[row][site]!r} at site {site + 1}, "
                f"which is no {alphabet.name} symbol"
            )
        letters, code_table = (np.frombuffer(data, np.uint8).reshape(len(rows), -1) for data in (text, codes))
        self._freeze(names=names, alphabet=alphabet, codes=code_table, _letters=letters)

    @classmethod
    def from_codes(cls, names: Iterable[str], codes: ArrayLike, alphabet: str | Alphabet) -> "Alignment":
        """Build an alignment from a taxa × sites array of positions in ``alphabet.symbols``."""
        alphabet = get_alphabet(alphabet)
        return cls._from_letters(
            names, np.frombuffer(alphabet.symbols.encode(), np.uint8).take(np.asarray(codes)), alphabet
        )

    @classmethod
    def _from_letters(cls, names: Iterable[str], letters: np.ndarray, alphabet: Alphabet) -> "Alignment":
        return cls(names, [row.tobytes().decode() for row in letters], alphabet)

    @property
    def n_sites(self) -> int:
        """The number of columns."""
        return self.codes.shape[1]

    @property
    def sequences(self) -> tuple[str, ...]:
        """The rows as they were given, in upper case."""
        return tuple(row.tobytes().decode() for row in self._letters)

    @cached_property
    def patterns(self) -> SitePatterns:
        """The distinct rows and columns, in an order that does not depend on the order they came in."""
        return site_patterns(self.names, self.codes, self.alphabet)

    def take(self, taxa: ArrayLike | None = None, sites: ArrayLike | None = None) -> "Alignment":
        """The alignment of the rows and columns at the given positions, or under the given masks."""
        rows = np.arange(self.n_taxa) if taxa is None else np.arange(self.n_taxa)[np.asarray(taxa)]
        letters = self._letters[rows] if sites is None else self._letters[rows][:, np.asarray(sites)]
        return self._from_letters([self.names[row] for row in rows], letters, self.alphabet)

    def drop_empty_rows(self) -> "Alignment":
        """Leave out, with a warning, the sequences that hold only missing data: nothing says where they belong."""
        empty = self.codes.min(axis=1) == self.alphabet.missing
        if not empty.any():
            return self
        if empty.all():
            raise InputError("every sequence holds only gaps and missing data")
        names = listing((self.names[row] for row in np.flatnonzero(empty)), most=20)
        warnings.warn(f"left out sequences that hold only gaps and missing data: {names}", DataWarning, stacklevel=2)
        return self.take(~empty)

    def __eq__(self, other: object) -> bool:
        if not isinstance(other, Alignment):
            return NotImplemented
        return (self.names, self.alphabet, self.sequences) == (other.names, other.alphabet, other.sequences)

    def __hash__(self) -> int:
        return hash((self.names, self.n_sites))

    def __repr__(self) -> str:
        return f"Alignment({self.n_taxa} taxa, {self.n_sites} sites, {self.alphabet.name})"


def _check_shape(names: tuple[str, ...], rows: list[str]) -> None:
    if len(names) != len(rows):
        raise InputError(f"got {len(names)} names for {len(rows)} sequences")
    usual = Counter(map(len, rows)).most_common(1)[0][0]
    for name, row in zip(names, rows, strict=True):
        if len(row) != usual:
            raise InputError(
                f"sequence {name!r} has {len(row)} sites, but others have {usual}: the sequences must be aligned first"
            )
    if usual == 0:
        raise InputError("the sequences are empty")
