"""NEXUS: the matrix of a DATA or CHARACTERS block, and the trees of TREES blocks.

DendroPy's reader recurses on trees, and refuses letters that real matrices hold, such as U in DNA and J in proteins.
"""

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from skphylo.containers import Tree
from skphylo.containers._newick import error_at, parse_newick, quote, unquote
from skphylo.exceptions import InputError, ParseError

_COMMENT = r"\[(?:[^\[\]]++|\[(?:[^\[\]]++|\[[^\[\]]*+\])*+\])*+\]"
_QUOTED = r"""(?<![\w.])(?:(?:'[^']*+')++|"[^"\n]*+")"""
_GAP = rf"(?:\s++|{_COMMENT})*+"
_COMMAND = re.compile(rf"""{_GAP}(\w*+)((?:[^;\['"]++|{_COMMENT}|{_QUOTED}|['"])*+)(;|\Z)""")
_QUOTED_OR_COMMENT = re.compile(rf"({_QUOTED})|{_COMMENT}")
_WORD = re.compile(rf"{_QUOTED}|[^\s,=]+")
_SETTING = re.compile(rf"(\w+)(?:\s*=\s*({_QUOTED}|\S+))?")
_TREE_NAME = re.compile(rf"(?:[^=\[']++|{_COMMENT}|{_QUOTED})*+=")
_ROW = re.compile(rf"\s*({_QUOTED}|\S+)([^\n]*)")
_MORE_SITES = re.compile(r"\s*([^\n]+)")
_STATE_SET = re.compile(r"[{(]([^{}()]*)[)}]")
_NEEDS_QUOTES = re.compile(r"[^A-Za-z0-9_.]|^[0-9]*$")
_ALPHABETS = {"dna": "dna", "rna": "dna", "nucleotide": "dna", "protein": "protein", "": None}
_NUCLEOTIDE_SETS = dict(zip("AG CT CG AT GT AC CGT AGT ACT ACG".split(), "RYSWKMBDHV", strict=True))  # noqa: SIM905


class _Command(NamedTuple):
    block: str
    name: str
    start: int
    end: int


def _commands(text: str) -> Iterator[_Command]:
    """Each command, with the block that holds it and the span of its arguments."""
    if not (header := re.match(r"\s*#NEXUS", text, re.IGNORECASE)):
        raise ParseError("line 1: a NEXUS file starts with #NEXUS")
    position, block = header.end(), ""
    while position < len(text):
        if not (match := _COMMAND.match(text, position)):
            raise error_at(text, position, "a comment that starts after this point is never closed")
        position, command = match.end(), _Command(block, match[1].lower(), *match.span(2))
        if command.name == "begin":
            block = _arguments(text, command).strip().lower()
        yield command


def _arguments(text: str, command: _Command) -> str:
    return _QUOTED_OR_COMMENT.sub(r"\1", text[command.start : command.end])


def _words(text: str, command: _Command) -> list[str]:
    return [unquote(word) for word in _WORD.findall(_arguments(text, command))]


def parse_nexus_trees(text: str) -> Iterator[Tree]:
    """Each tree, with the names of its translate table."""
    taxa: list[str] = []
    translation: dict[str, str] = {}
    for command in _commands(text):
        if command.name == "begin":
            translation = {}
        elif command.name == "taxlabels":
            taxa = _words(text, command)
        elif command.name == "translate":
            if len(words := _words(text, command)) % 2:
                raise error_at(text, command.start, "the translate table must hold pairs of a key and a name")
            translation = dict(zip(words[::2], words[1::2], strict=True))
        elif command.block == "trees" and command.name in ("tree", "utree"):
            if not (name := _TREE_NAME.match(text, command.start, command.end)):
                raise error_at(text, command.start, "expected '=' after the name of the tree")
            known = translation or {str(n): taxon for n, taxon in enumerate(taxa, 1)} | {x: x for x in taxa}
            for tips, *fields in parse_newick(text, name.end(), command.end + 1):
                yield Tree([known.get(tip, tip) for tip in tips], *fields)  # type: ignore[arg-type]


def parse_nexus_alignment(text: str) -> tuple[list[str], list[str], str | None]:
    """The names, the sequences and the declared alphabet of the one molecular matrix."""
    settings: dict[str, str] = {}
    matrices = []
    for command in _commands(text):
        if command.name == "begin":
            settings = {"ntax": settings.get("ntax", "")}
        elif command.name in ("dimensions", "format"):
            pairs = _SETTING.findall(_arguments(text, command))
            settings |= {key.lower(): unquote(value or "yes").lower() for key, value in pairs}
        elif command.name == "matrix" and command.block in ("data", "characters"):
            matrices.append((command, settings))
    molecular = [matrix for matrix in matrices if matrix[1].get("datatype", "") in _ALPHABETS]
    if not matrices:
        raise InputError("the NEXUS file has no DATA or CHARACTERS block with a matrix")
    if not molecular:
        raise InputError(f"expected DNA, RNA or protein, but the datatype is {matrices[0][1]['datatype']!r}")
    if len(molecular) > 1:
        raise error_at(text, molecular[1][0].start, "a second alignment starts: give each a file of its own")
    command, settings = molecular[0]
    alphabet = _ALPHABETS[settings.get("datatype", "")]
    try:
        return *_matrix(_arguments(text, command), settings, alphabet), alphabet
    except ParseError as error:
        raise error_at(text, command.start, f"in this matrix, {error}") from None


def _matrix(body: str, settings: dict[str, str], alphabet: str | None) -> tuple[list[str], list[str]]:
    if not settings.get("nchar", "").isdecimal():
        raise ParseError("the number of sites is unknown: DIMENSIONS lacks NCHAR")
    if "transpose" in settings or "nolabels" in settings or settings.get("labels") == "no":
        raise ParseError("each row must be a taxon, and start with its name")

    def letter(states: re.Match[str]) -> str:
        bases = "".join(sorted(set(states[1].upper().replace("U", "T")) - {","}))
        return _NUCLEOTIDE_SETS.get(bases, "?") if alphabet == "dna" else "?"

    def sites(chunk: str) -> str:
        return _STATE_SET.sub(letter, "".join(chunk.split())).upper()

    n_sites, interleaved = int(settings["nchar"]), settings.get("interleave", "no") != "no"
    chunks: dict[str, list[str]] = {}
    position, body = 0, body.rstrip()
    while row := _ROW.match(body, position):
        name, position = unquote(row[1]), row.end()
        if name in chunks and not interleaved:
            raise ParseError(f"the name {name[:40]!r} is repeated, but FORMAT does not say INTERLEAVE")
        chunks.setdefault(name, []).append(sites(row[2]))
        missing = 0 if interleaved else n_sites - len(chunks[name][0])
        while missing > 0 and (more := _MORE_SITES.match(body, position)) and len(sites(more[1])) <= missing:
            chunks[name].append(sites(more[1]))
            position, missing = more.end(), missing - len(chunks[name][-1])
    sequences = ["".join(parts) for parts in chunks.values()]
    for name, sequence in zip(chunks, sequences, strict=True):
        if len(sequence) != n_sites:
            raise ParseError(
                f"sequence {name[:40]!r} has {len(sequence)} sites, but NCHAR is {n_sites}: "
                "the sequences must be aligned first"
            )
    if settings["ntax"].isdecimal() and int(settings["ntax"]) != len(sequences):
        raise ParseError(f"there are {len(sequences)} sequences, but NTAX is {settings['ntax']}")
    if match := settings.get("matchchar", "").upper():
        first = sequences[0] if sequences else ""
        sequences = ["".join(a if b == match else b for a, b in zip(first, row, strict=True)) for row in sequences]
    for setting, symbol in (("missing", "?"), ("gap", "-")):
        sequences = [row.replace(settings.get(setting, symbol).upper() or symbol, symbol) for row in sequences]
    return list(chunks), sequences


def format_nexus_alignment(names: Sequence[str], sequences: Sequence[str], alphabet: str) -> str:
    """A DATA block."""
    words = [quote(name, _NEEDS_QUOTES) for name in names]
    width, letters = max(map(len, words)), "".join(sequences)
    if alphabet == "dna" and "U" in letters and "T" not in letters:
        alphabet = "rna"
    standard = str.maketrans({".": "-", "~": "-", "!": "?"} | ({"*": "?", "X": "N"} if alphabet != "protein" else {}))
    rows = "".join(f"  {word:{width}} {row.translate(standard)}\n" for word, row in zip(words, sequences, strict=True))
    return (
        f"#NEXUS\nbegin data;\ndimensions ntax={len(names)} nchar={len(sequences[0])};\n"
        f"format datatype={alphabet} missing=? gap=-;\nmatrix\n{rows};\nend;\n"
    )


def format_nexus_trees(trees: Sequence[Tree]) -> str:
    """A TAXA block, and a TREES block with a translate table."""
    taxa = dict.fromkeys(name for tree in trees for name in tree.names)
    keys = {name: str(number) for number, name in enumerate(taxa, 1)}
    words = [quote(name, _NEEDS_QUOTES) for name in keys]
    lines = ["#NEXUS", "begin taxa;", f"dimensions ntax={len(keys)};", "taxlabels", *(f"  {w}" for w in words), ";"]
    lines += ["end;", "begin trees;", "translate", ",\n".join(f"  {n} {w}" for n, w in enumerate(words, 1)), ";"]
    for number, tree in enumerate(trees, 1):
        keyed = Tree([keys[name] for name in tree.names], tree.parents, tree.lengths, tree.supports, tree.labels)
        lines.append(f"tree tree_{number} = [&{'R' if tree.rooted else 'U'}] {keyed.to_newick()}")
    return "\n".join([*lines, "end;", ""])
