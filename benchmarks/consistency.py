"""Does the error fall to 0 as alignments grow?

python -m benchmarks.consistency
"""

import warnings

import numpy as np

import skphylo as ph
from skphylo.simulation import birth_death_tree, simulate_alignment
from skphylo.substitution import hky, protein_model

LENGTHS = (100, 1000, 10_000, 100_000)
FELSENSTEIN = ph.Tree.from_newick("((a:0.75,b:0.05):0.05,c:0.75,d:0.05);")
CASES = {
    "DNA, 16 taxa, no clock": (
        hky(3, [3, 2, 2, 3]),
        20,
        lambda seed: birth_death_tree(16, clock="none", diameter=2, random_state=seed),
    ),
    "Protein, 16 taxa, relaxed clock": (
        protein_model("lg"),
        6,
        lambda seed: birth_death_tree(16, diameter=2, random_state=seed),
    ),
    "DNA, Felsenstein zone": (hky(3, [3, 2, 2, 3]), 40, lambda seed: FELSENSTEIN),
    "Protein, Felsenstein zone": (protein_model("lg"), 20, lambda seed: FELSENSTEIN),
}

if __name__ == "__main__":
    warnings.simplefilter("ignore", ph.DataWarning)
    print("| Learned / refined |", " | ".join(f"{length:,} sites" for length in LENGTHS), "|\n" + "|---" * 5 + "|")
    for case, (matrix, repeats, draw_tree) in CASES.items():
        errors = np.zeros((len(LENGTHS), repeats, 2))
        for row, seed in np.ndindex(errors.shape[:2]):
            truth = draw_tree(seed)
            alignment = simulate_alignment(truth, matrix, LENGTHS[row], gamma=1.0, random_state=seed)
            trees = (ph.infer_tree(alignment, refine=refine) for refine in (False, True))
            errors[row, seed] = [ph.robinson_foulds(tree, truth, normalize=True) for tree in trees]
        print("|", case, "|", " | ".join(f"{a:.3f} / {b:.3f}" for a, b in errors.mean(axis=1)), "|", flush=True)
