"""FASTA, and its relatives A2M and A3M, in which lower case marks insertions."""

import re
from collections.abc import Sequence

from skphylo.exceptions import ParseError

_COMMENT = re.compile(r"^[;#].*", re.MULTILINE)
_INSERTIONS = dict.fromkeys(b"abcdefghijklmnopqrstuvwxyz.\0")
_ANNOTATIONS = ("ss_pred", "ss_conf", "ss_dssp", "sa_dssp")  # rows of HH-suite that are no sequences


def parse_fasta(text: str) -> tuple[list[str], list[str]]:
    """The names and the sequences. Lines that start with ``;`` or ``#`` are comments."""
    if ";" in text or "#" in text:
        text = _COMMENT.sub("", text)
    before, *records = re.split(r"\n[ \t]*+>", "\n" + text)
    if before.strip():
        line = before.count("\n", 0, len(before) - len(before.lstrip()))
        raise ParseError(f"line {line}: a FASTA file starts with '>' and a name")
    headers: list[str] = []
    sequences = []
    for record in records:
        header, _, lines = record.partition("\n")
        if not header.strip():
            raise ParseError(f"sequence number {len(headers) + 1} has no name after its '>'")
        headers.append(header.strip())
        sequences.append("".join(lines.split()))
    return names_from(headers), sequences


def parse_a3m(text: str) -> tuple[list[str], list[str]]:
    """The names and the match columns of A2M or A3M."""
    records = [record for record in zip(*parse_fasta(text), strict=True) if record[0] not in _ANNOTATIONS]
    return [name for name, _ in records], [sequence.translate(_INSERTIONS) for _, sequence in records]


def names_from(headers: Sequence[str]) -> list[str]:
    """The first word of each header or, if two of those are equal, the whole headers."""
    words = [header.split(None, 1)[0] for header in headers]
    return words if len(set(words)) == len(words) else list(headers)


def format_fasta(names: Sequence[str], sequences: Sequence[str]) -> str:
    """One line for each name, and one for each sequence."""
    return "".join(f">{name}\n{sequence}\n" for name, sequence in zip(names, sequences, strict=True))
