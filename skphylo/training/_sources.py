"""Endless sources of training examples."""

import json
import lzma
import zlib
from collections.abc import Sequence
from dataclasses import dataclass
from os import PathLike
from typing import Protocol, runtime_checkable

import numpy as np

from skphylo.containers import Alignment, Alphabet, Tree
from skphylo.exceptions import InputError
from skphylo.simulation import draw_size

Example = tuple[Alignment, Tree]


@runtime_checkable
class Source(Protocol):
    """Anything that draws alignments with their trees, such as a :class:`~skphylo.simulation.Simulator`."""

    @property
    def alphabet(self) -> Alphabet:
        """The alphabet of every alignment."""

    def draw(self, rng: np.random.Generator) -> Example:
        """One alignment, and a tree that has all of its taxa."""


@dataclass(frozen=True)
class Mixture:
    """Draws from each of several sources with the probability in `shares`."""

    sources: Sequence[Source]
    shares: Sequence[float]

    @property
    def alphabet(self) -> Alphabet:
        return self.sources[0].alphabet

    def choose(self, rng: np.random.Generator) -> Source:
        return self.sources[rng.choice(len(self.sources), p=self.shares)]

    def draw(self, rng: np.random.Generator) -> Example:
        return self.choose(rng).draw(rng)


class Subsamples:
    """Draws one of the examples, cut down to at most `n_taxa`: a run of related taxa, or taxa at random."""

    def __init__(self, examples: Sequence[Example], n_taxa: int | tuple[int, int]) -> None:
        self.examples, self.n_taxa, self.alphabet = examples, n_taxa, examples[0][0].alphabet

    def draw(self, rng: np.random.Generator) -> Example:
        alignment, tree = self.examples[int(rng.integers(len(self.examples)))]
        size = draw_size(self.n_taxa, rng)
        if size >= alignment.n_taxa:
            return alignment, tree
        in_tree_order = alignment.index(tree.names[node] for node in tree.preorder if node < tree.n_taxa)
        run = np.roll(in_tree_order, rng.integers(tree.n_taxa))[: int(size * (tree.n_taxa / size) ** rng.random())]
        return alignment.take(rng.choice(run, size, replace=False)), tree

    def __repr__(self) -> str:
        return f"Subsamples({len(self.examples)} examples, n_taxa={self.n_taxa})"


def read_examples(
    path: str | PathLike[str], alphabet: Alphabet, held_out: float
) -> tuple[list[Example], list[Example]]:
    """Read xz-compressed JSON lines with ``id``, ``names``, ``sequences`` and a Newick ``tree``, and split them in two.

    The part of an id before ``_`` names the study, and its checksum decides the side, so no study is on both.
    """
    kept: list[Example] = []
    held: list[Example] = []
    try:
        with lzma.open(path, "rt") as lines:
            for record in map(json.loads, lines):
                alignment = Alignment(record["names"], record["sequences"], alphabet)
                lot = zlib.crc32(record["id"].split("_")[0].encode()) / 2**32
                (held if lot < held_out else kept).append((alignment, Tree.from_newick(record["tree"])))
    except (lzma.LZMAError, KeyError, ValueError) as error:
        raise InputError(f"{path}: expected xz-compressed JSON lines of examples ({error!r})") from None
    return kept, held
