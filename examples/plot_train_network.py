"""
Training a network
==================

A small pair network starts as the Hamming distance, which levels off as sequences diverge. From a few hundred simulated
alignments, it learns to correct for the substitutions that hide one another.
"""

import warnings

import matplotlib.pyplot as plt
import numpy as np

import skphylo as ph
from skphylo.plotting import plot_training
from skphylo.simulation import Simulator

warnings.simplefilter("ignore", ph.DataWarning)  # a few of the simulated pairs are saturated
alignments, trees = ph.make_alignments(30, n_taxa=12, n_sites=1000, model="hky", random_state=0)

# %%
# Train on a stream of fresh simulations, and follow the error of the trees on the alignments above.
model = ph.NeuralDistanceEstimator(
    "sites_attention_p",
    width=16,
    depth=1,
    loss="relative",
    max_epochs=8,
    epoch_size=80,
    batch_size=4,
    validation=(alignments, trees),
    random_state=0,
).fit(Simulator("hky", n_taxa=12, n_sites=1000))

# %%
# Compare the distances with the true ones, on new alignments.
alignments, trees = ph.make_alignments(15, n_taxa=12, n_sites=1000, model="hky", random_state=1)
truth = np.concatenate([tree.distances().reorder(a.names).values for a, tree in zip(alignments, trees, strict=True)])

figure, (left, right) = plt.subplots(1, 2, figsize=(9, 3.6), layout="constrained")
plot_training(model, left)
for name, method in {"Hamming": ph.PairwiseDistance("hamming"), "learned": model}.items():
    right.scatter(truth, np.concatenate([matrix.values for matrix in method.transform(alignments)]), s=4, label=name)
right.axline((0, 0), slope=1, color="black", linewidth=0.8)
right.set(xlabel="true distance", ylabel="estimate")
right.legend(frameon=False)
plt.show()
