"""Simulates the input file KIND-TAXA-COUNT.EXTENSION, where COUNT is of sites, or in a .nwk file of trees."""

import sys
import warnings
from pathlib import Path

import numpy as np

import skphylo as ph
from skphylo.simulation import birth_death_tree


def write(path: Path, seed: int) -> None:
    kind, *sizes = path.stem.split("-")
    (n_taxa, count), rng = map(int, sizes), np.random.default_rng(seed)

    def simulate(n_alignments: int, model: str = kind) -> np.ndarray:
        # Trees this deep leave few identical sequences, which skphylo would collapse and the peers would not.
        return ph.make_alignments(
            n_alignments, n_taxa=n_taxa, n_sites=count, model=model, diameter=1.0, random_state=rng
        )[0]

    if path.suffix == ".fasta":
        ph.write_alignment(simulate(1)[0], path)
    elif path.suffix == ".genes":
        path.mkdir()
        for number, alignment in enumerate(simulate(200)):
            ph.write_alignment(alignment, path / f"gene{number}.fasta")
    elif path.suffix == ".npy":
        np.save(path, ph.pairwise_distances(simulate(1)[0], "jc69").values)
    elif path.suffix == ".dist":
        ph.write_distances(ph.pairwise_distances(simulate(1)[0], "jc69"), path)
    elif kind == "similar":  # bootstrap replicates
        [alignment] = simulate(1, "gtr")
        replicates = (alignment.take(sites=rng.integers(0, count, count)) for _ in range(count))
        ph.write_trees([ph.infer_tree(replicate, "jc69", refine=False, method="nj") for replicate in replicates], path)
    else:
        ph.write_trees([birth_death_tree(n_taxa, diameter=1.0, random_state=rng) for _ in range(count)], path)


if __name__ == "__main__":
    warnings.simplefilter("ignore", ph.DataWarning)
    write(Path(sys.argv[1]), int(sys.argv[2]))
