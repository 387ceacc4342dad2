"""Reading alignments, trees and distances. The content of a file tells its format."""

import re
from collections.abc import Callable, Iterator
from itertools import islice

import numpy as np

from skphylo.containers import Alignment, DistanceMatrix, Tree
from skphylo.containers._newick import parse_newick
from skphylo.exceptions import InputError, ParseError, listing
from skphylo.io._biopython import parse_clustal, parse_stockholm
from skphylo.io._convert import as_distance_matrix
from skphylo.io._fasta import parse_a3m, parse_fasta
from skphylo.io._nexus import parse_nexus_alignment, parse_nexus_trees
from skphylo.io._phylip import ALIGNMENT_HEADER, MATRIX_HEADER, parse_phylip, parse_phylip_matrix
from skphylo.io._table import parse_table
from skphylo.io._text import Source, naming, read_text, suffix_of

_SIGNATURES = {
    "nexus": re.compile(r"\s*#NEXUS", re.IGNORECASE),
    "stockholm": re.compile(r"\s*# ?STOCKHOLM"),
    "fasta": re.compile(r"(?:\s++|[;#].*+)*+>"),
    "phylip": ALIGNMENT_HEADER,
    "distances": MATRIX_HEADER,
    "newick": re.compile(r"\s*[(\[]"),
    "clustal": re.compile(r"\s*+(?:CLUSTAL|MUSCLE|PROBCONS|MSAPROBS|Kalign|.*multiple sequence alignment)", re.I),
}
_CONTENTS = {"distances": "a distance matrix", "newick": "a tree", "nexus": "NEXUS"}
_PARSERS: dict[str, Callable[[str], tuple[list[str], list[str]]]] = {
    "fasta": parse_fasta,
    "a2m": parse_a3m,
    "a3m": parse_a3m,
    "clustal": parse_clustal,
    "stockholm": parse_stockholm,
}
_PHYLIP = re.compile(r"phylip(-strict|-relaxed)?(-sequential|-interleaved)?")


def guess_format(text: str) -> str | None:
    """The format whose first line the text has, if there is one."""
    if not text or text.isspace():
        raise ParseError("the file is empty")
    return next((name for name, signature in _SIGNATURES.items() if signature.match(text)), None)


def _wrong_content(found: str | None, expected: str, text: str) -> ParseError:
    if found:
        return ParseError(f"expected {expected}, but the file holds {_CONTENTS.get(found, 'an alignment')}")
    start = text.lstrip()[:30].partition("\n")[0]
    return ParseError(f"expected {expected}, but the file starts with {start!r}")


def read_alignment(source: Source, format: str | None = None, *, alphabet: str | None = None) -> Alignment:
    """Read FASTA, PHYLIP, NEXUS, Clustal, Stockholm, A2M or A3M.

    A name in FASTA is the header's first word, unless two of those are equal: then every name is its whole header.
    A sequence that holds only gaps and missing data is left out, with a warning.

    Parameters
    ----------
    source : path, open file or "-"
        It may be gzipped.
    format : str, optional
        "fasta", "phylip", "nexus", "clustal", "stockholm", "a2m" or "a3m". By default the content tells, except that
        A2M and A3M look like FASTA and are known by their extension. "phylip" may go on with "-strict" or "-relaxed",
        and with "-sequential" or "-interleaved".
    alphabet : {"dna", "rna", "protein"}, optional
        By default what a NEXUS file declares, or else a guess from the letters.

    Examples
    --------
    >>> from io import StringIO
    >>> read_alignment(StringIO(">a\\nACGT\\n>b\\nACGA\\n"))
    Alignment(2 taxa, 4 sites, dna)
    """
    with naming(source):
        return parse_alignment(read_text(source), format, alphabet, suffix_of(source))


def parse_alignment(text: str, format: str | None = None, alphabet: str | None = None, suffix: str = "") -> Alignment:
    """The alignment in the text of a file with the extension `suffix`: see `read_alignment`."""
    check_format(format)
    found, declared = guess_format(text), None
    if format is None and found in (None, "distances", "newick"):
        raise _wrong_content(found, "an alignment in FASTA, PHYLIP, NEXUS, Clustal or Stockholm format", text)
    format = (format or (suffix if found == "fasta" and suffix in ("a2m", "a3m") else str(found))).lower()
    if format == "nexus":
        names, sequences, declared = parse_nexus_alignment(text)
    else:
        names, sequences = _PARSERS[format](text) if format in _PARSERS else parse_phylip(text, format)
    return Alignment(names, sequences, alphabet or declared).drop_empty_rows()


def check_format(format: str | None) -> None:
    """Refuse what is no format of alignments."""
    formats = [*_PARSERS, "nexus", "phylip"]
    if format is not None and format.lower() not in formats and not _PHYLIP.fullmatch(format.lower()):
        raise InputError(f"the format must be one of {listing(formats, len(formats))}, not {format!r}")


def read_trees(source: Source) -> list[Tree]:
    """Read every tree of a Newick or NEXUS file, from a path, an open file or ``"-"``. It may be gzipped.

    Examples
    --------
    >>> from io import StringIO
    >>> read_trees(StringIO("(a,b,c);\\n((a,b),c);"))
    [Tree(3 tips, unrooted), Tree(3 tips, rooted)]
    """
    with naming(source):
        return list(_parse_trees(read_text(source)))


def read_tree(source: Source, index: int = 0) -> Tree:
    """Read the first tree of a Newick or NEXUS file, or the one at `index`, counted from 0.

    Examples
    --------
    >>> from io import StringIO
    >>> read_tree(StringIO("(Poa_annua,'Zea mays',007);")).names
    ('Poa_annua', 'Zea mays', '007')
    """
    with naming(source):
        trees = list(islice(_parse_trees(read_text(source)), index + 1 if index >= 0 else None))
        if not -len(trees) <= index < len(trees):
            raise InputError(f"there is no tree at index {index}: the file has {len(trees)}")
        return trees[index]


def _parse_trees(text: str) -> Iterator[Tree]:
    found = guess_format(text)
    if found not in ("nexus", "newick") and (found or ";" not in text):
        raise _wrong_content(found, "a tree in Newick or NEXUS format", text)
    trees = parse_nexus_trees(text) if found == "nexus" else (Tree(*fields) for fields in parse_newick(text))
    if (first := next(trees, None)) is None:
        raise InputError("the file has no tree")
    yield first
    yield from trees


def read_distances(source: Source) -> DistanceMatrix:
    """Read a square or triangular matrix: in PHYLIP format, or as a table with names on its rows and columns.

    Examples
    --------
    >>> from io import StringIO
    >>> read_distances(StringIO("3\\na\\nb 0.1\\nc 0.2 0.3\\n")).values[0].tolist()
    [0.0, 0.1, 0.2]
    """
    with naming(source):
        return parse_distances(read_text(source))


def parse_distances(text: str) -> DistanceMatrix:
    """The matrix in a text: see `read_distances`."""
    found = guess_format(text)
    if found == "distances":
        return DistanceMatrix(*parse_phylip_matrix(text))
    if found:
        raise _wrong_content(found, "a distance matrix", text)
    table = parse_table(text)
    if list(table.index) == list(table.columns) and (table.dtypes == np.float64).all():
        upper = np.triu(np.ones(table.shape, np.bool_), 1)
        if any(np.isnan(table.to_numpy()[half]).all() for half in (upper, upper.T)):
            table = table.fillna(table.T).mask(np.eye(len(table), dtype=np.bool_) & table.isna(), 0.0)
    return as_distance_matrix(table)


def parse_alignment_or_distances(
    text: str, format: str | None = None, alphabet: str | None = None, suffix: str = ""
) -> Alignment | DistanceMatrix:
    """Whichever of the two things that a tree is inferred from the text holds."""
    found = format or guess_format(text)
    if found == "distances" or (found is None and suffix in ("csv", "tsv")):
        return parse_distances(text)
    return parse_alignment(text, format, alphabet, suffix)
