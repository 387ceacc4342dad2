"""
A rooted tree with bootstrap supports
=====================================

From an alignment to a figure: infer a tree, see how firmly the sites support each edge, and root it.
"""

import matplotlib.pyplot as plt

import skphylo as ph

# Your own alignment would come from ph.read_alignment("gene.fasta").
[alignment], [truth] = ph.make_alignments(1, n_taxa=24, n_sites=500, model="gtr", random_state=1)

tree = ph.bootstrap(alignment, n_replicates=50, random_state=0)
tree = ph.ladderize(ph.root_at_minimum_variance(tree))

_, (left, right) = plt.subplots(1, 2, figsize=(10, 5))
ph.plot_tree(tree, left).set_title("All edges")
ph.plot_tree(ph.collapse(tree, 0.7), right).set_title("Edges with a support of 0.7 or more")

# %%
# The alignment is simulated, so we can hold the tree against the truth.

ph.plot_comparison(truth, tree, titles=["true", "inferred"])

# %%
# In the order of the tree, clades show as dark blocks of small distances.

ph.plot_distances(ph.pairwise_distances(alignment), tree)
plt.show()
