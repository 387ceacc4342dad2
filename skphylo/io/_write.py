"""Writing alignments, trees and distances. A name is never changed unasked: a format that cannot hold it is refused."""

from collections.abc import Mapping, Sequence
from typing import Any

from skphylo._resources import require_memory
from skphylo.containers._base import unique_names
from skphylo.exceptions import InputError, listing
from skphylo.io._convert import as_alignment, as_distance_matrix, as_trees
from skphylo.io._fasta import format_fasta, names_from
from skphylo.io._nexus import format_nexus_alignment, format_nexus_trees
from skphylo.io._phylip import format_phylip, format_phylip_matrix
from skphylo.io._table import write_square
from skphylo.io._text import Destination, atomic_write, suffix_of, write_text

_NEXUS = ("nex", "nexus", "nxs")


def write_alignment(
    alignment: Any, destination: Destination = None, format: str | None = None, *, replace_blanks: bool = False
) -> None:
    """Write an alignment.

    Parameters
    ----------
    alignment : Alignment
    destination : path or open file, optional
        Standard output by default. A path that ends in ``.gz`` is compressed.
    format : {"fasta", "phylip", "nexus"}, optional
        By default what the extension says, or else FASTA.
    replace_blanks : bool
        Write underscores for the blanks in names. FASTA and PHYLIP end a name at its first blank; NEXUS does not.

    Examples
    --------
    >>> write_alignment({"a": "ACGT", "b": "AC-T"}, format="phylip")
    2 4
    a          ACGT
    b          AC-T
    """
    alignment = as_alignment(alignment)
    format = _choose(format, destination, {"fasta": (), "phylip": ("phy", "phylip"), "nexus": _NEXUS})
    names = _without_blanks(alignment.names) if replace_blanks else alignment.names
    if format == "nexus":
        text = format_nexus_alignment(names, alignment.sequences, alignment.alphabet.name)
    else:
        unfit = [name for name in names if name.split() != [name]]
        if unfit and not (format == "fasta" and not _unfit_for_a_line(names) and names_from(names) == list(names)):
            raise InputError(
                f"{format.upper()} would cut these names at a blank: {listing(unfit)}; "
                "write NEXUS, or pass replace_blanks=True"
            )
        text = (format_fasta if format == "fasta" else format_phylip)(names, alignment.sequences)
    write_text(text, destination)


def write_trees(trees: Any, destination: Destination = None, format: str | None = None) -> None:
    """Write one tree or several.

    Parameters
    ----------
    trees : Tree or iterable of Tree
    destination : path or open file, optional
        Standard output by default. A path that ends in ``.gz`` is compressed.
    format : {"newick", "nexus"}, optional
        By default what the extension says, or else Newick, with one tree on each line.

    Examples
    --------
    >>> write_trees(["(a,b,c);", "('iso(1)',b,c);"])
    (a,b,c);
    ('iso(1)',b,c);
    """
    trees = as_trees(trees)
    is_nexus = _choose(format, destination, {"newick": (), "nexus": _NEXUS}) == "nexus"
    write_text(format_nexus_trees(trees) if is_nexus else "".join(t.to_newick() + "\n" for t in trees), destination)


def write_distances(
    matrix: Any, destination: Destination = None, format: str | None = None, *, replace_blanks: bool = False
) -> None:
    """Write a distance matrix, with every digit of its numbers.

    Parameters
    ----------
    matrix : DistanceMatrix
    destination : path or open file, optional
        Standard output by default. A path that ends in ``.gz`` is compressed.
    format : {"square", "lower", "csv", "tsv"}, optional
        The first two are PHYLIP. By default what the extension says, or else "square".
    replace_blanks : bool
        Write underscores for the blanks in names, at which other programs end a name in PHYLIP.

    Examples
    --------
    >>> from skphylo import DistanceMatrix
    >>> write_distances(DistanceMatrix(["a", "b"], [[0, 5e-7], [5e-7, 0]]))
    2
    a           0.0 5e-7
    b           5e-7 0.0
    """
    matrix = as_distance_matrix(matrix)
    format = _choose(format, destination, {"square": (), "lower": (), "csv": ("csv",), "tsv": ("tsv",)})
    names = _without_blanks(matrix.names) if replace_blanks else matrix.names
    require_memory(60 * matrix.n_taxa**2, f"the text of {matrix.n_taxa:,} taxa's distances", "save it with numpy.save")
    if format in ("csv", "tsv"):
        write_square("name", names, matrix.values, destination, "," if format == "csv" else "\t")
        return
    if unfit := _unfit_for_a_line(names):
        raise InputError(f"PHYLIP cannot hold the names {listing(unfit)}: write CSV, or replace their blanks")
    with atomic_write(destination) as file:
        file.writelines(format_phylip_matrix(names, matrix.values, lower=format == "lower"))


def _choose(format: str | None, destination: Destination, suffixes: Mapping[str, Sequence[str]]) -> str:
    """The format that was asked for, or else the extension's, or else the first."""
    if format is None:
        return next((name for name in suffixes if suffix_of(destination) in suffixes[name]), next(iter(suffixes)))
    if format.lower() not in suffixes:
        raise InputError(f"the format must be one of {listing(suffixes)}, not {format!r}")
    return format.lower()


def _without_blanks(names: Sequence[str]) -> tuple[str, ...]:
    return unique_names("_".join(name.split()) for name in names)


def _unfit_for_a_line(names: Sequence[str]) -> list[str]:
    """The names that are not words with single blanks between them."""
    return [name for name in names if name.split() != name.split(" ")]
