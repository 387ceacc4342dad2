"""Simulates the input file KIND-TAXA-COUNT.EXTENSION, where COUNT is of sites, or in a .nwk file of trees."""

import sys
import warnings
from pathlib import Path

import numpy as np

import skphylo as ph
from skphylo.simulation import birth_death_tree, simulate_alignment
from skphylo.substitution import RateMatrix, gtr, protein_model


def rate_matrix(model: str) -> RateMatrix:
    return protein_model("lg") if model == "lg" else gtr((1, 4, 0.5, 1.5, 5, 1), (0.3, 0.2, 0.2, 0.3))


def write(path: Path, seed: int) -> None:
    kind, *sizes = path.stem.split("-")
    (n_taxa, count), rng = map(int, sizes), np.random.default_rng(seed)

    def simulate(model: str = kind) -> ph.Alignment:
        tree = birth_death_tree(n_taxa, diameter=1.0, random_state=rng)
        # Longer tips leave no identical sequences, which skphylo would collapse and the peers would not.
        tree = ph.Tree(tree.names, tree.parents, tree.lengths + 0.005 * (np.arange(tree.n_nodes) < n_taxa))
        return simulate_alignment(tree, rate_matrix(model), count, gamma=1.0, random_state=rng)

    if path.suffix == ".fasta":
        ph.write_alignment(simulate(), path)
    elif path.suffix == ".genes":
        path.mkdir()
        for number in range(200):
            ph.write_alignment(simulate(), path / f"gene{number}.fasta")
    elif path.suffix == ".npy":
        np.save(path, ph.pairwise_distances(simulate(), "jc69").values)
    elif path.suffix == ".dist":
        ph.write_distances(ph.pairwise_distances(simulate(), "jc69"), path)
    elif kind == "similar":  # bootstrap replicates
        alignment = simulate("gtr")
        replicates = (alignment.take(sites=rng.integers(0, count, count)) for _ in range(count))
        ph.write_trees([ph.infer_tree(replicate, "jc69", refine=False, method="nj") for replicate in replicates], path)
    else:
        ph.write_trees([birth_death_tree(n_taxa, diameter=1.0, random_state=rng) for _ in range(count)], path)


if __name__ == "__main__":
    warnings.simplefilter("ignore", ph.DataWarning)
    write(Path(sys.argv[1]), int(sys.argv[2]))
