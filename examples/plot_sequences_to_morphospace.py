"""
From sequences to a phylomorphospace
====================================

Thirty species evolve a gene and four traits along one tree. We infer the tree from the gene alone, and use it for a
phylogenetic PCA of the traits. The inferred tree is unrooted, so the PCA roots it at its midpoint.
"""

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd

import skphylo as ph

(alignment,), (true_tree,) = ph.make_alignments(1, n_taxa=30, n_sites=2000, model="hky", random_state=0)
size, build = np.array([1, 1, 1, 1]), np.array([0.6, -0.6, 0.5, -0.4])
rates = np.outer(size, size) + np.outer(build, build) + 0.05 * np.eye(4)
traits = pd.DataFrame(
    ph.brownian_motion(true_tree, rates, random_state=0), list(true_tree.names), ["wing", "tarsus", "tail", "bill"]
)

tree = ph.infer_tree(alignment)
pca = ph.PhylogeneticPCA(tree, pagel_lambda="ml").fit(traits)
print(f"Robinson-Foulds distance from the true tree: {ph.robinson_foulds(tree, true_tree)}")
print(f"Pagel's lambda: {pca.pagel_lambda_:.3f}")
print(f"variances: {pca.explained_variance_.round(2)}, simulated as {np.linalg.eigvalsh(rates)[::-1].round(2)}")

figure, (left, middle, right) = plt.subplots(1, 3, figsize=(13, 4.5), width_ratios=[2, 3, 3], layout="constrained")
ph.plot_tree(pca.tree_, ax=left)
ph.plot_phylomorphospace(pca, ax=middle)
ph.plot_biplot(pca, ax=right)
plt.show()
