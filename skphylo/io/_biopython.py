"""Clustal and Stockholm, which Biopython reads."""

import io
import re

from skphylo.exceptions import InputError, ParseError


def parse_clustal(text: str) -> tuple[list[str], list[str]]:
    """The names and the sequences."""
    # Biopython wants a program that it knows in the header, aligned columns, and just one blank line between blocks.
    rows = [line.split() for line in text.strip().split("\n")[1:] if re.search(r"[^\s*:.]", line)]
    if not rows:  # Biopython would wait for the first one for ever
        raise ParseError("the Clustal file has no sequences")
    width = max(len(row[0]) for row in rows)
    lines = ["\n" * (row[0] == rows[0][0]) + f"{row[0]:{width}} {' '.join(row[1:])}" for row in rows]
    return _parse("CLUSTAL\n\n" + re.sub(r" [0-9]+$", "", "\n".join(lines), flags=re.MULTILINE) + "\n", "clustal")


def parse_stockholm(text: str) -> tuple[list[str], list[str]]:
    """The names and the sequences, with the columns of insertions."""
    lines = [" ".join(line.split()) for line in text.strip().split("\n") if not line.startswith("#=")]
    return _parse("\n".join(lines) + "\n", "stockholm")


def _parse(text: str, format: str) -> tuple[list[str], list[str]]:
    from Bio import AlignIO

    try:
        alignments = list(AlignIO.parse(io.StringIO(text), format))
    except (ValueError, AssertionError, IndexError) as error:
        raise ParseError(f"this is no valid {format.title()} file: {' '.join(str(error).split())[:200]}") from None
    if len(alignments) != 1:
        raise InputError(f"expected one alignment, but the file has {len(alignments)}")
    return [record.id for record in alignments[0]], [str(record.seq) for record in alignments[0]]
