"""Fit the distribution of studies that the realistic priors draw from.

    python recipes/fit_studies.py empirical_trees.tsv.gz > skphylo/simulation/studies.json

The table has a row for each RAxML-NG analysis of TreeBASE data, with the columns kind, n_sites, gap_pct,
gtr_AC_AG_AT_CG_CT_GT, freq_ACGT, alpha and newick. Each row gives the numbers of one `Study`.
"""

import json
import sys

import numpy as np
import pandas as pd
from scipy.special import logit
from scipy.stats import betabinom
from sklearn.mixture import GaussianMixture

from skphylo import Tree
from skphylo.editing import root_at_midpoint
from skphylo.simulation._empirical import size_effect

BALANCES = np.geomspace(0.1, 10, 25)


def tree_numbers(tree: Tree, n_sites: int) -> list[float]:
    """Invert `study_tree`, on the nodes that are deep enough for their lengths to be more than noise."""
    parents, lengths = tree.parents[:-1], np.maximum(tree.lengths[:-1], 0.2 / n_sites)
    children = np.bincount(parents)
    sizes, depths = (np.arange(tree.n_nodes) < tree.n_taxa).astype(int), np.zeros(tree.n_nodes)
    for node, parent in enumerate(parents):
        sizes[parent] += sizes[node]
        depths[parent] += (depths[node] + lengths[node]) / children[parent]
    through, above, size, size_above = depths[:-1] + lengths, depths[parents], sizes[:-1], sizes[parents]
    weight = above * n_sites / (above * n_sites + 5) * (parents != tree.n_nodes - 1)
    spread = np.average(np.abs(logit((through / above / 2).clip(0.02, 0.98))), weights=weight**2)
    inner = size > 1
    stems = np.log(lengths[inner] / depths[:-1][inner]) - np.log(size_effect(size, size_above))[inner]
    stem = np.average(stems, weights=weight[inner] + 1e-6)
    stem_spread = np.sqrt(np.average((stems - stem) ** 2, weights=weight[inner] + 1e-6))
    fits = betabinom.logpmf(size - 1, size_above - 2, BALANCES[:, None], BALANCES[:, None]).sum(axis=1)
    return [np.log(depths[-1]), np.log(spread + 0.01), stem, np.log(stem_spread), np.log(BALANCES[fits.argmax()])]


def study_numbers(row: pd.Series) -> list[float]:
    numbers = tree_numbers(root_at_midpoint(Tree.from_newick(row.newick)), row.n_sites)
    numbers.append(logit(np.clip(row.gap_pct / 100, 0.002, 0.7)))
    if row.kind == "dna":
        rates, frequencies = (np.array(text.split(","), float) for text in (row.gtr_AC_AG_AT_CG_CT_GT, row.freq_ACGT))
        numbers += [*np.log([np.clip(row.alpha, 0.08, 5), *(rates / rates.sum()).clip(0.005), *frequencies.clip(0.03)])]
    return numbers


def fit(rows: pd.DataFrame, n_parts: int) -> dict[str, list]:
    numbers = np.array([study_numbers(row) for _, row in rows.iterrows()])
    lowest, highest = np.quantile(numbers, [0.01, 0.99], axis=0)
    mixture = GaussianMixture(n_parts, reg_covar=1e-3, random_state=0).fit(numbers.clip(lowest, highest))
    roots = np.linalg.cholesky(mixture.covariances_)
    parts = {"weights": mixture.weights_, "means": mixture.means_, "roots": roots, "lowest": lowest, "highest": highest}
    return {name: values.round(3).tolist() for name, values in parts.items()}


if __name__ == "__main__":
    table = pd.read_csv(sys.argv[1], sep="\t").query("n_taxa >= 10 and n_sites >= 100")
    dna, protein = table[table.kind == "dna"].dropna(), table[table.kind == "protein"]
    print(json.dumps({"dna": fit(dna, 4), "protein": fit(protein, 2)}))
