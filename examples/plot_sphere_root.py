"""
Finding the root on the sphere
==============================

The first experiment of the paper on tangent phylogenetic PCA. Brownian motion starts at the north pole and follows a
small tree, 1,000 times. Each time the root is estimated from the tips alone, once from their Fréchet mean and once from
the south pole, the worst start there is.
"""

import matplotlib.pyplot as plt
import numpy as np
from geomstats.geometry.hypersphere import Hypersphere

import skphylo as ph

tree = ph.Tree.from_newick("((a:1,b:2):1,((c:1,d:0.5):0.5,e:2):1.5);")
sphere, north, rate = Hypersphere(2), np.array([0.0, 0, 1]), 0.05
simulations = ph.manifold_brownian_motion(tree, sphere, north, rate=rate, n_replicates=1000, random_state=0)

fits = {
    start: [
        ph.TangentPhylogeneticPCA(tree, manifold=sphere, init=init, tol=1e-5).fit(tips, taxa=tree.names)
        for tips in simulations
    ]
    for start, init in {"Fréchet mean": "frechet", "south pole": -north}.items()
}
roots = {start: np.array([pca.root_ for pca in found]) for start, found in fits.items()}
errors = sphere.metric.dist(roots["Fréchet mean"], north)
print(f"mean error: {errors.mean():.3f} radians")
print(f"the two starts agree within {sphere.metric.dist(*roots.values()).max():.0e}")

# %%
# In a plane the estimate would be normal, with a variance of rate / 1ᵀC⁻¹1 in each direction, so that its distance from
# the truth would follow a χ distribution with two degrees of freedom. The sphere stays close to that.

shared_paths = np.array(
    [[2, 1, 0, 0, 0], [1, 3, 0, 0, 0], [0, 0, 3, 2, 1.5], [0, 0, 2, 2.5, 1.5], [0, 0, 1.5, 1.5, 3.5]]
)
variance = rate / np.linalg.inv(shared_paths).sum()
print(f"mean error in a plane: {np.sqrt(np.pi * variance / 2):.3f}")

figure, (globe, left, right) = plt.subplots(1, 3, figsize=(12, 4), layout="constrained")
ph.plot_tree_on_sphere(fits["Fréchet mean"][0], ax=globe).set_title("One simulation, as estimated")
distances = np.linspace(0, errors.max(), 200)
left.hist(errors, bins=30, density=True, label="on the sphere")
left.plot(distances, distances / variance * np.exp(-(distances**2) / (2 * variance)), label="theory in a plane")
left.set(xlabel="distance from the true root (radians)", ylabel="density")
left.legend()
for start, found in fits.items():
    steps = [pca.n_iter_ for pca in found]
    print(f"steps from the {start}: median {np.median(steps):.0f}, at most {max(steps)}")
    right.hist(steps, bins=np.arange(0.5, max(steps) + 1), alpha=0.7, label=f"from the {start}")
right.set(xlabel="steps until convergence", ylabel="simulations")
right.legend()
plt.show()
