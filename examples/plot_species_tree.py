"""
A species tree from a folder of genes
=====================================

Each of these short genes lacks some species, and gets some edges wrong. Together they find the tree.
"""

import tempfile
from pathlib import Path

import matplotlib.pyplot as plt
import numpy as np

import skphylo as ph
from skphylo.simulation import birth_death_tree, simulate_alignment
from skphylo.substitution import hky

random = np.random.default_rng(0)
truth = birth_death_tree(20, diameter=0.6, random_state=random)

with tempfile.TemporaryDirectory() as folder:
    genes, trees = Path(folder, "genes"), Path(folder, "trees")
    genes.mkdir()
    for number in range(40):
        present = ph.prune(truth, random.choice(truth.names, 16, replace=False))
        alignment = simulate_alignment(present, hky(3.0), 200, gamma=1.0, random_state=random)
        ph.write_alignment(alignment, genes / f"gene{number}.fasta")

    # The same as the command: skphylo tree genes -o trees
    reports = ph.infer_folder(genes, trees)
    gene_trees = [ph.read_tree(trees / report.tree) for report in reports if report.status == "ok"]

species = ph.species_tree(gene_trees)

_, (left, right) = plt.subplots(1, 2, figsize=(11, 4.5), layout="constrained")
ph.plot_comparison(ph.prune(truth, gene_trees[0].names), gene_trees[0], left, titles=["true", "one gene"])
ph.plot_comparison(truth, species, right, titles=["true", "all 40 genes"])
plt.show()
