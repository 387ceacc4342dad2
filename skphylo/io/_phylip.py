"""PHYLIP alignments and distance matrices.

A file does not say which of PHYLIP's layouts it has. Each layout is tried, and the counts in the header decide.
"""

import re
from collections.abc import Callable, Iterator, Sequence
from itertools import islice

import numpy as np

from skphylo._resources import require_memory
from skphylo.containers._decimal import UNREAD, read_decimals
from skphylo.exceptions import InputError, ParseError
from skphylo.io._text import format_numbers

ALIGNMENT_HEADER = re.compile(r"\s*([0-9]{1,12})[ \t]+([0-9]{1,12})((?:[ \t]+[A-Za-z]+)*)[ \t]*(?:\n|$)")
MATRIX_HEADER = re.compile(r"\s*([0-9]{1,12})[ \t]*(?:\n|$)")

_Line = tuple[int, str]
_Record = tuple[int, str, str]  # a line number, a name and a sequence
_Splitter = Callable[[str], tuple[str, str]]
_NO_RESIDUE = re.compile(r"[^A-Za-z.?~*!-]")


class _Mismatch(Exception):
    """The text is not in the layout that was tried. The layout that gets furthest explains the failure."""

    def __init__(self, progress: int, message: str) -> None:
        self.progress, self.message = progress, message


def _first_word(line: str) -> tuple[str, str]:
    name, *rest = line.split(None, 1)
    return name, "".join(rest)


def _up_to_wide_gap(line: str) -> tuple[str, str]:
    name, *rest = re.split(r"\t|  ", line.strip(), maxsplit=1)
    return name.strip(), "".join(rest)


def _ten_columns(line: str) -> tuple[str, str]:
    return line[:10].strip(), line[10:]


def _numbered_lines(text: str) -> list[_Line]:
    """The lines after the header that are not blank."""
    return [(number, line) for number, line in enumerate(text.split("\n"), 1) if line and not line.isspace()][1:]


def parse_phylip(text: str, layout: str = "") -> tuple[list[str], list[str]]:
    """The names and the sequences. `layout` may hold "strict" or "relaxed", and "sequential" or "interleaved"."""
    if not (header := ALIGNMENT_HEADER.match(text)):
        raise ParseError("line 1: a PHYLIP alignment starts with the numbers of taxa and of sites")
    n_taxa, n_sites, lines = int(header[1]), int(header[2]), _numbered_lines(text)
    if not 0 < n_taxa <= len(lines):
        raise ParseError(f"line 1 announces {n_taxa} taxa, but {len(lines)} lines follow")
    splitters = [] if "strict" in layout else [_first_word, _up_to_wide_gap]
    splitters += [] if "relaxed" in layout else [_ten_columns]
    # Interleaved comes first, to explain a failure in a tie: it never takes a taxon for more of a short sequence.
    orders = {"interleaved": _interleaved, "sequential": _sequential}
    chosen = [order for word, order in orders.items() if word in layout or word[0].upper() in header[3].split()]
    mismatches = []
    for split in splitters:
        readings = []
        for order in chosen or orders.values():
            try:
                readings.append(_checked(order(lines, n_taxa, n_sites, split), n_sites))
            except _Mismatch as mismatch:
                mismatches.append(mismatch)
        if readings and readings[0] != readings[-1]:
            raise InputError(
                "the file can be read as sequential or as interleaved PHYLIP, with different results: "
                "give the format as 'phylip-sequential' or 'phylip-interleaved'"
            )
        if readings:
            return readings[0]
    raise ParseError(max(mismatches, key=lambda mismatch: mismatch.progress).message)


def _sequential(lines: list[_Line], n_taxa: int, n_sites: int, split: _Splitter) -> Iterator[_Record]:
    rest = iter(lines)
    for taxon in range(n_taxa):
        if (first := next(rest, None)) is None:
            raise _Mismatch(taxon, f"line 1 announces {n_taxa} taxa, but the file ends after {taxon}")
        name, start = split(first[1])
        chunks = start.split()
        missing = n_sites - sum(map(len, chunks))
        while missing > 0 and (line := next(rest, None)):
            chunks.append("".join(line[1].split()))
            missing -= len(chunks[-1])
        yield first[0], name, "".join(chunks)
    for number, line_text in islice(rest, 1):
        problem = "a second alignment starts" if ALIGNMENT_HEADER.match(line_text) else "the file goes on"
        raise _Mismatch(n_taxa, f"line {number}: {problem} after the {n_taxa} taxa that line 1 announces")


def _interleaved(lines: list[_Line], n_taxa: int, n_sites: int, split: _Splitter) -> Iterator[_Record]:
    if len(lines) % n_taxa:
        raise _Mismatch(-1, f"line 1 announces {n_taxa} taxa, but {len(lines)} lines follow")
    for taxon, (number, first) in enumerate(lines[:n_taxa]):
        name, start = split(first)
        later = [line for _, line in lines[taxon + n_taxa :: n_taxa]]
        sequence = "".join("".join([start, *later]).split())
        if len(sequence) > n_sites and all(split(line)[0] == name for line in later):  # each block repeats the names
            sequence = "".join("".join([start, *(split(line)[1] for line in later)]).split())
        yield number, name, sequence


def _checked(records: Iterator[_Record], n_sites: int) -> tuple[list[str], list[str]]:
    names: list[str] = []
    sequences: list[str] = []
    for number, name, sequence in records:
        where = f"line {number}: sequence {name[:40]!r}"
        if len(sequence) != n_sites:
            problem = f"has {len(sequence)} sites, but line 1 announces {n_sites}: the sequences must be aligned first"
            raise _Mismatch(len(names), f"{where} {problem}")
        if wrong := _NO_RESIDUE.search(sequence):
            raise _Mismatch(len(names), f"{where} has {wrong[0]!r} at site {wrong.start() + 1}, which is no residue")
        if not name:
            raise _Mismatch(len(names), f"{where} has no name")
        names.append(name)
        sequences.append(sequence)
    return names, sequences


def format_phylip(names: Sequence[str], sequences: Sequence[str]) -> str:
    """Relaxed sequential PHYLIP, which is also strict if no name has more than ten characters."""
    width = max(10, *map(len, names))
    rows = (f"{name:{width}} {sequence.replace('.', '-')}\n" for name, sequence in zip(names, sequences, strict=True))
    return f"{len(names)} {len(sequences[0])}\n" + "".join(rows)


# The columns that each row of a matrix of n taxa holds: square, lower, lower with its diagonal, and upper.
_SHAPES: tuple[Callable[[int, int], range], ...] = (
    lambda row, n: range(n),
    lambda row, n: range(row),
    lambda row, n: range(row + 1),
    lambda row, n: range(row + 1, n),
)


def parse_phylip_matrix(text: str) -> tuple[list[str], np.ndarray]:
    """The names and the square matrix. Rows may wrap."""
    if not (header := MATRIX_HEADER.match(text)):
        raise ParseError("line 1: a PHYLIP matrix starts with the number of taxa")
    n_taxa, lines = int(header[1]), _numbered_lines(text)
    if not 0 < n_taxa <= len(lines):
        raise ParseError(f"line 1 announces {n_taxa} taxa, but {len(lines)} lines follow")
    require_memory(32 * n_taxa**2, f"reading a matrix of {n_taxa:,} taxa", "infer the tree from the alignment")
    mismatches = []
    for shape in _SHAPES:
        for split in (_first_word, _up_to_wide_gap, _ten_columns):
            try:
                return _matrix(lines, n_taxa, shape, split)
            except _Mismatch as mismatch:
                mismatches.append(mismatch)
    raise ParseError(max(mismatches, key=lambda mismatch: mismatch.progress).message)


def _matrix(
    lines: list[_Line], n_taxa: int, shape: Callable[[int, int], range], split: _Splitter
) -> tuple[list[str], np.ndarray]:
    names, values, rest, n_read = [], np.zeros((n_taxa, n_taxa)), iter(lines), 0
    for row in range(n_taxa):
        if (first := next(rest, None)) is None:
            raise _Mismatch(n_read, f"line 1 announces {n_taxa} taxa, but the file ends after {row}")
        (name, start), columns = split(first[1]), shape(row, n_taxa)
        where, cells = f"line {first[0]}: the row of {name[:40]!r}", start.replace(",", ".").split()
        n_first = len(cells)
        while len(cells) < len(columns) and (line := next(rest, None)):
            cells += line[1].replace(",", ".").split()
        if len(cells) != len(columns) or not name:
            raise _Mismatch(n_read, f"{where} has {n_first} distances, but should have {len(columns)}")
        numbers = values[row, columns.start : columns.stop]
        numbers[:] = read_decimals(cells)
        try:
            for column in np.flatnonzero(numbers == UNREAD):
                numbers[column] = float(cells[column])
        except ValueError as error:
            raise _Mismatch(n_read + 1, f"{where} needs {len(columns)} numbers: {error}") from None
        names.append(name)
        n_read += len(columns)
    for number, _ in islice(rest, 1):
        raise _Mismatch(n_read, f"line {number}: the file goes on after the {n_taxa} taxa that line 1 announces")
    return names, values if shape is _SHAPES[0] else values + values.T


def format_phylip_matrix(names: Sequence[str], values: np.ndarray, *, lower: bool) -> Iterator[str]:
    """The lines of a matrix, with every digit of its numbers."""
    width = max(10, *map(len, names))
    yield f"{len(names)}\n"
    for row, name in enumerate(names):
        yield f"{name:{width}}  {format_numbers(values[row, : row if lower else None], ' ')}\n"
