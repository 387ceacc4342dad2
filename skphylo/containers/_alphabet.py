"""The DNA and protein alphabets, and the table from letters to codes."""

import numpy as np

from skphylo.exceptions import InputError

INVALID = 255
_MISSING = "-.?~*!X"


class Alphabet:
    """A set of states with its ambiguity codes.

    Attributes
    ----------
    name : {"dna", "protein"}
    states : str
        The letter of each state. Codes below ``n_states`` are these states.
    symbols : str
        The letter of each code: the states, then the ambiguity codes, then ``-``.
    missing : int
        The one code of gaps and unknown residues.
    masks : ndarray of uint32
        For each code, a bit for every state that it allows.
    table : ndarray of uint8
        The code of each ASCII letter, or 255 if it has none.
    """

    def __init__(self, name: str, states: str, ambiguous: dict[str, str], synonyms: dict[str, str]) -> None:
        meanings = {state: state for state in states} | ambiguous | {"-": states}
        self.name, self.states, self.symbols = name, states, "".join(meanings)
        self.n_states, self.missing = len(states), len(meanings) - 1
        self.masks = np.array([sum(1 << states.index(s) for s in meaning) for meaning in meanings.values()], np.uint32)
        self.table = np.full(256, INVALID, np.uint8)
        for letter, symbol in ({s: s for s in meanings} | dict.fromkeys(_MISSING, "-") | synonyms).items():
            self.table[ord(letter)] = self.symbols.index(symbol)

    def __repr__(self) -> str:
        return f"Alphabet({self.name!r})"

    def __reduce__(self) -> tuple[object, tuple[str]]:
        return get_alphabet, (self.name,)


DNA = Alphabet(
    "dna",
    "ACGT",
    dict(zip("RYSWKMBDHV", ["AG", "CT", "CG", "AT", "GT", "AC", "CGT", "AGT", "ACT", "ACG"], strict=True)),
    {"U": "T", "N": "-"},
)
PROTEIN = Alphabet("protein", "ARNDCQEGHILKMFPSTWYV", {"B": "ND", "Z": "QE", "J": "IL"}, {"U": "-", "O": "-"})
_BY_NAME = {"dna": DNA, "rna": DNA, "protein": PROTEIN}


def get_alphabet(alphabet: str | Alphabet) -> Alphabet:
    """The alphabet called "dna", "rna" or "protein". RNA is DNA in which U stands for T."""
    if isinstance(alphabet, Alphabet):
        return alphabet
    if str(alphabet).lower() not in _BY_NAME:
        raise InputError(f"the alphabet must be 'dna', 'rna' or 'protein', not {alphabet!r}")
    return _BY_NAME[alphabet.lower()]


def guess_alphabet(text: bytes) -> Alphabet:
    """DNA if every letter is a nucleotide code, or nine in ten known ones are plain bases; otherwise protein."""
    others = text.translate(None, b"ACGTUN" + _MISSING.encode())
    if not others.translate(None, DNA.symbols.encode()):
        return DNA
    return DNA if len(others) <= 0.1 * len(text.translate(None, b"N" + _MISSING.encode())) else PROTEIN
