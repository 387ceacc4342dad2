"""Time phylogenetic PCA beside phytools and scikit-learn: ``python -m benchmarks.phylogenetic_pca [PART ...]``.

The parts are ``phytools`` (which needs R), ``scikit-learn``, ``memory`` and ``selection``; by default all run. Times
are CPU seconds of a fit and the scores, with one thread, from a tree and a table that are already in memory. Each of
our runs gets new objects, so matching the names is always included.
"""

import pickle
import resource
import subprocess
import sys
import tempfile
import time
from collections import Counter

import numpy as np
import pandas as pd
from sklearn.decomposition import PCA
from sklearn.model_selection import GridSearchCV, KFold
from threadpoolctl import threadpool_limits

import skphylo as ph
from skphylo.simulation import birth_death_tree

PHYTOOLS = """
suppressMessages(library(phytools))
tree <- read.tree("tree.nwk")
traits <- as.matrix(read.csv("traits.csv", row.names = 1))
seconds <- system.time(fit <- phyl.pca(tree, traits, method = "{method}"))
cat(seconds[[1]] + seconds[[2]], fit$Eval[1, 1])
"""


def simulate(n_tips, pagel_lambda=1.0):
    """A tree made by joining random pairs, round by round, and ten traits with their rows in a random order."""
    rng = np.random.default_rng(0)
    parents, loose, count = np.full(2 * n_tips - 1, -1), np.arange(n_tips), n_tips
    while len(loose) > 1:
        rng.shuffle(loose)
        joined = np.arange(count, count := count + max(1, len(loose) // 3))
        parents[loose[: 2 * len(joined)]] = joined.repeat(2)
        loose = np.append(loose[2 * len(joined) :], joined)
    tree = ph.Tree([f"Species_{tip}" for tip in range(n_tips)], parents, rng.uniform(0.1, 1, len(parents)))
    traits = ph.brownian_motion(tree, np.arange(1, 11), pagel_lambda=pagel_lambda, random_state=rng)
    order = rng.permutation(n_tips)
    return tree, pd.DataFrame(traits[order], [f"Species_{tip}" for tip in order.tolist()])


def seconds(function, *arguments, repeats=11):
    """The median of several runs, each on copies of the arguments."""
    times = []
    for _ in range(repeats):
        copies = pickle.loads(pickle.dumps(arguments))
        start = time.process_time()
        function(*copies)
        times.append(time.process_time() - start)
    return np.median(times)


def scores(tree, traits, pagel_lambda=1.0):
    return ph.PhylogeneticPCA(tree, pagel_lambda=pagel_lambda).fit_transform(traits)


def phytools():
    for n_tips, method, pagel_lambda in ((2000, "BM", 1.0), (200, "lambda", "ml")):
        tree, traits = simulate(n_tips, 0.7)
        with tempfile.TemporaryDirectory() as folder:
            ph.write_trees(tree, f"{folder}/tree.nwk")
            ph.write_table(traits, f"{folder}/traits.csv")
            output = subprocess.check_output(["Rscript", "-e", PHYTOOLS.format(method=method)], cwd=folder)
        theirs, variance = map(float, output.split())
        first = ph.PhylogeneticPCA(tree, pagel_lambda=pagel_lambda).fit(traits).explained_variance_[0]
        np.testing.assert_allclose(first, variance, rtol=1e-3)
        ours = seconds(scores, tree, traits, pagel_lambda)
        print(
            f"{n_tips} tips, {method}: phytools {theirs:.1f} s, skphylo {1e3 * ours:.1f} ms, {theirs / ours:.0f} times"
        )


def scikit_learn():
    tree, traits = simulate(131_072)
    for method in ("fit", "fit_transform"):
        ours = seconds(lambda t, x, m: getattr(ph.PhylogeneticPCA(t), m)(x), tree, traits, method)
        theirs = seconds(lambda x, m: getattr(PCA(svd_solver="full"), m)(x), traits, method)
        print(
            f"131,072 tips, {method}: PCA {1e3 * theirs:.0f} ms, skphylo {1e3 * ours:.0f} ms, {ours / theirs:.2f} times"
        )


def memory():
    tree, traits = simulate(1_000_000)
    start = time.process_time()
    scores(tree, traits)
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * (1 if sys.platform == "darwin" else 1024)
    print(f"1,000,000 tips: {time.process_time() - start:.1f} s, and the whole process peaks at {peak / 1e6:.0f} MB")


def selection():
    """How often a grid search finds two components and λ = 0.6, in 30 simulations of 150 tips and 10 traits."""
    grid, chosen = {"n_components": [1, 2, 3, 4, 6], "pagel_lambda": [0, 0.3, 0.6, 0.8, 1]}, Counter()
    for seed in range(100, 130):
        tree = birth_death_tree(150, clock="strict", diameter=2, random_state=seed)
        traits = ph.brownian_motion(tree, [9, 4, *[0.2] * 8], pagel_lambda=0.6, random_state=seed)
        search = GridSearchCV(ph.PhylogeneticPCA(tree), grid, cv=KFold(5, shuffle=True, random_state=0), refit=False)
        chosen.update(search.fit(pd.DataFrame(traits, list(tree.names))).best_params_.items())
    print(*sorted(chosen.items()), sep="\n")


if __name__ == "__main__":
    parts = {"memory": memory, "scikit-learn": scikit_learn, "selection": selection, "phytools": phytools}
    with threadpool_limits(1):
        for part in sys.argv[1:] or parts:
            parts[part]()
