"""Real alignments beside simulated studies of the same sizes: the 10%, 50% and 90% points of some statistics.

python -m benchmarks.prior dna FOLDER/dna.jsonl.xz
"""

import sys

import numpy as np

from skphylo import Alignment
from skphylo.building import join_neighbors
from skphylo.containers import get_alphabet
from skphylo.networks._pair_features import rough_distances
from skphylo.parsimony import FitchTree
from skphylo.simulation._realistic import study_example
from skphylo.training import read_examples


def statistics(alignment: Alignment) -> dict[str, float]:
    patterns = alignment.patterns
    distances, weights, n_states = rough_distances(patterns), patterns.weights, alignment.alphabet.n_states
    fitch = FitchTree(patterns, join_neighbors(distances)[0])
    scores = fitch.pattern_scores()
    counts, _ = fitch.edge_counts(np.zeros(len(scores), int), 1)
    states = sum((patterns.codes == state).any(axis=0) for state in range(n_states))
    return {
        "Mean distance": distances.mean(),
        "Variable sites": np.average(scores > 0, weights=weights),
        "Missing data": np.mean(alignment.codes >= n_states),
        "Distinct sequences": len(patterns.codes) / alignment.n_taxa,
        "Edges with no change": np.mean(counts[:, 0, 0] == 0),
        "Homoplasy": 1 - np.maximum(states - 1, 0) @ weights / max(scores @ weights, 1),
    }


if __name__ == "__main__":
    alphabet, rng = get_alphabet(sys.argv[1]), np.random.default_rng(0)
    real = [alignment for alignment, _ in read_examples(sys.argv[2], alphabet, held_out=0)[0]]
    simulated = (study_example(alphabet, a.n_taxa, a.n_sites, rng)[0] for a in real)
    tables = [[statistics(a) for a in alignments if len(a.patterns.codes) > 3] for alignments in (real, simulated)]
    for name in tables[0][0]:
        points = (np.quantile([row[name] for row in table], [0.1, 0.5, 0.9]) for table in tables)
        print("|", name, "|", " | ".join(" · ".join(f"{x:.2f}" for x in three) for three in points), "|")
