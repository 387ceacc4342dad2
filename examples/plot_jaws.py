"""
Jaws in LDDMM space and in Euclidean space
==========================================

The second experiment of the paper on tangent phylogenetic PCA: align the specimens, average each species, and analyse
the means under both metrics. With no arguments the jaws are simulated. For your own, give a tree, a TPS file, and a
table with the specimens in its first column and a column ``species``::

    python plot_jaws.py tree.nwk jaws.tps specimens.csv
"""

import sys
import time

import matplotlib.pyplot as plt
import numpy as np

import skphylo as ph
from skphylo.comparative import find_tips, species_of
from skphylo.geometry import as_shapes
from skphylo.simulation import birth_death_tree

if sys.argv[1:]:
    tree_file, tps_file, species_file = sys.argv[1:]
    tree, specimens, links = ph.read_tree(tree_file), ph.read_tps(tps_file), []
    species = species_of(specimens, ph.read_table(species_file)["species"])
    in_tree = find_tips(tree, species) >= 0
    print(f"{in_tree.sum()} of the {len(specimens)} specimens belong to species in the tree")
    specimens, species = specimens[in_tree], species[in_tree]
else:
    tree, links = birth_death_tree(60, clock="strict", diameter=2, random_state=0), [[*range(14), 0]]
    across = [0, 9, 30, 52, 66, 76, 87, 87, 99, 92, 98, 72, 40, 10]
    up = [24, 20, 18, 19, 23, 46, 43, 30, 25, 14, 4, 3, 2, 9]
    jaw = np.column_stack([across, up]) / 130
    space = ph.LandmarkManifold.from_shapes([jaw])
    evolved = ph.manifold_brownian_motion(tree, space, jaw, rate=0.002, step=0.001, random_state=0)
    specimens = np.random.default_rng(0).normal(evolved.repeat(3, axis=0), 0.002)
    species = np.repeat(tree.names, 3)

aligned = ph.Procrustes().set_output(transform="pandas").fit_transform(specimens)
means = ph.species_means(aligned, species)

# %%
# As in the paper, the root starts at the Euclidean estimate and stops at a threshold of 1e-4.

manifold, start = ph.LandmarkManifold.from_shapes(means), time.process_time()
curved = ph.TangentPhylogeneticPCA(tree, manifold=manifold, init="euclidean", tol=1e-4).fit(means)
print(f"{len(means)} species in {manifold}: {curved.n_iter_} steps, {time.process_time() - start:.1f} s")
flat = ph.PhylogeneticPCA(tree).fit(means)

shapes = as_shapes(means)
returned = manifold.metric.exp(manifold.metric.log(shapes, curved.root_), curved.root_)
print(f"exp(log) returns within {np.abs(returned - shapes).max():.0e}")
print(f"the two roots are {np.linalg.norm(curved.root_.ravel() - flat.root_):.3f} centroid sizes apart")

# %%
# LDDMM makes it cheap for neighbouring landmarks to move together, and dear for them to move apart. So its components
# give more weight to local changes of shape, and less to the bending of the whole jaw.

figure, rows = plt.subplots(2, 3, figsize=(13, 7.5), layout="constrained")
for (name, pca), (scree, morphospace, shape) in zip({"Euclidean": flat, "LDDMM": curved}.items(), rows, strict=True):
    print(f"{name}: six components hold {pca.explained_variance_ratio_[:6].sum():.1%} of the variance")
    ph.plot_scree(pca, ax=scree).set_title(name, loc="left", fontweight="bold")
    ph.plot_phylomorphospace(pca, labels=False, ax=morphospace)
    ph.plot_shapes(pca, links=links, ax=shape)
plt.show()
