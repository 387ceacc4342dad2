"""Alignments with their true trees: a fixed number, or an endless stream."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import islice
from typing import Any, Literal

import numpy as np

from skphylo.containers import DNA, PROTEIN, Alignment, Alphabet, Tree
from skphylo.exceptions import InputError
from skphylo.simulation._models import MODELS, draw_model
from skphylo.simulation._realistic import realistic_example
from skphylo.simulation._sequences import simulate_alignment
from skphylo.simulation._trees import RandomState, birth_death_tree
from skphylo.substitution import PROTEIN_MODELS

_PRIORS = {"realistic_dna": DNA, "realistic_protein": PROTEIN}
CONDITIONS = (*MODELS, "lg_indel", *_PRIORS)


@dataclass(frozen=True)
class Simulator:
    """A distribution of alignments with their true trees. Pass it to ``fit`` to train on fresh data at every step.

    Parameters
    ----------
    model : str
        "jc", "k2p", "hky", "gtr", "lg", "wag" or "jtt", whose free parameters are drawn anew for each alignment;
        "lg_indel", which is "lg" with an `indel_rate` of 0.01; or "realistic_dna" or "realistic_protein", the priors
        of the shipped networks, which draw everything but the size.
    n_taxa, n_sites : int or (int, int)
        A size, or the bounds of a log-uniform one.
    clock : {"relaxed", "strict", "none"}
    diameter : float, optional
        See :func:`birth_death_tree`.
    gamma : float, None or "auto"
        The shape of the gamma distribution of site rates. "auto" means equal rates for "jc" and "k2p", 1 for "hky",
        and otherwise a random shape near 1.
    invariant, indel_rate : float
        See :func:`simulate_alignment`.

    Examples
    --------
    >>> next(Simulator("lg", n_taxa=6, n_sites=100).stream(0))
    (Alignment(6 taxa, 100 sites, protein), Tree(6 tips, rooted))
    """

    model: str = "hky"
    n_taxa: int | tuple[int, int] = 20
    n_sites: int | tuple[int, int] = 500
    clock: str = field(default="relaxed", kw_only=True)
    diameter: float | None = field(default=None, kw_only=True)
    gamma: float | Literal["auto"] | None = field(default="auto", kw_only=True)
    invariant: float = field(default=0.0, kw_only=True)
    indel_rate: float = field(default=0.0, kw_only=True)

    def __post_init__(self) -> None:
        if self.model not in CONDITIONS:
            raise InputError(f"model must be one of {CONDITIONS}, not {self.model!r}")
        if np.min(self.n_taxa) < 2 or np.min(self.n_sites) < 1:
            raise InputError(f"simulation needs at least 2 taxa and 1 site, not {self.n_taxa} and {self.n_sites}")
        options = (self.clock, self.diameter, self.gamma, self.invariant, self.indel_rate)
        if self.model in _PRIORS and options != ("relaxed", None, "auto", 0, 0):
            raise InputError(f"{self.model!r} draws its own trees and rates: set only n_taxa and n_sites")

    @property
    def alphabet(self) -> Alphabet:
        """The alphabet of the alignments."""
        return _PRIORS.get(self.model, PROTEIN if self.model.removesuffix("_indel") in PROTEIN_MODELS else DNA)

    def draw(self, rng: np.random.Generator) -> tuple[Alignment, Tree]:
        """One alignment and its tree."""
        n_taxa, n_sites = draw_size(self.n_taxa, rng), draw_size(self.n_sites, rng)
        if self.model in _PRIORS:
            return realistic_example(self.alphabet, n_taxa, n_sites, rng)
        tree = birth_death_tree(n_taxa, clock=self.clock, diameter=self.diameter, random_state=rng)
        matrix, gamma = draw_model(self.model.removesuffix("_indel"), rng)
        alignment = simulate_alignment(
            tree,
            matrix,
            n_sites,
            gamma=gamma if self.gamma == "auto" else self.gamma,
            invariant=self.invariant,
            indel_rate=self.indel_rate or 0.01 * self.model.endswith("_indel"),
            random_state=rng,
        )
        return alignment, tree

    def stream(self, random_state: RandomState = None) -> Iterator[tuple[Alignment, Tree]]:
        """Draw without end."""
        rng = np.random.default_rng(random_state)
        while True:
            yield self.draw(rng)


def draw_size(size: int | tuple[int, int], rng: np.random.Generator) -> int:
    """The size itself, or one that is log-uniform between its two bounds."""
    if isinstance(size, int | np.integer):
        return int(size)
    return int(size[0] * ((size[1] + 1) / size[0]) ** rng.random())


def make_alignments(
    n_alignments: int = 100,
    *,
    n_taxa: int | tuple[int, int] = 20,
    n_sites: int | tuple[int, int] = 500,
    model: str = "hky",
    random_state: RandomState = None,
    **options: Any,
) -> tuple[np.ndarray, np.ndarray]:
    """Simulate alignments along birth-death trees.

    Parameters
    ----------
    n_alignments : int
    n_taxa, n_sites, model, **options
        See :class:`~skphylo.simulation.Simulator`.
    random_state : int or Generator, optional

    Returns
    -------
    alignments, trees : object arrays of shape (n_alignments,)

    Examples
    --------
    >>> alignments, trees = make_alignments(3, n_taxa=8, n_sites=200, model="gtr", clock="none", random_state=0)
    >>> alignments[0], trees[0]
    (Alignment(8 taxa, 200 sites, dna), Tree(8 tips, rooted))
    """
    examples = list(islice(Simulator(model, n_taxa, n_sites, **options).stream(random_state), n_alignments))
    return np.fromiter((a for a, _ in examples), object), np.fromiter((tree for _, tree in examples), object)
