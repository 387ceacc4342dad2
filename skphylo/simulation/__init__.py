"""Random trees, and the sequences and traits that evolve along them."""

from skphylo.simulation._brownian import brownian_motion, manifold_brownian_motion
from skphylo.simulation._sequences import simulate_alignment
from skphylo.simulation._simulator import CONDITIONS, Simulator, draw_size, make_alignments
from skphylo.simulation._trees import CLOCKS, birth_death_tree

__all__ = [
    "CLOCKS",
    "CONDITIONS",
    "Simulator",
    "birth_death_tree",
    "brownian_motion",
    "draw_size",
    "make_alignments",
    "manifold_brownian_motion",
    "simulate_alignment",
]
