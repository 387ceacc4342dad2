"""Trees and model parameters like those of published studies, from a fit to 3,980 analyses of TreeBASE data."""

import json
from functools import cache
from importlib.resources import files
from typing import Any, NamedTuple

import numpy as np

from skphylo.containers import Tree
from skphylo.simulation._trees import tip_names


def size_effect(size: Any, parent_size: Any) -> Any:
    """How a clade's size scales the odds of its stem against its crown: one regression on the nodes of all studies."""
    return parent_size**0.2 / size


class Study(NamedTuple):
    """The numbers that describe one analysis, on scales where they are about normal."""

    log_depth: float
    log_lineage_spread: float
    stem_logit: float
    log_stem_spread: float
    log_balance: float
    missing_logit: float
    model: np.ndarray  # for DNA, the logs of the gamma shape, the six rates and the four frequencies


@cache
def _mixtures() -> dict[str, dict[str, np.ndarray]]:
    fits = json.loads((files(__package__) / "studies.json").read_text())
    return {alphabet: {key: np.array(value) for key, value in fit.items()} for alphabet, fit in fits.items()}


def draw_study(alphabet: str, rng: np.random.Generator) -> Study:
    """Draw from the Gaussian mixture that ``recipes/fit_studies.py`` fitted."""
    mixture = _mixtures()[alphabet]
    part = rng.choice(len(mixture["weights"]), p=mixture["weights"] / mixture["weights"].sum())
    draw = mixture["means"][part] + mixture["roots"][part] @ rng.standard_normal(mixture["means"].shape[1])
    draw = draw.clip(mixture["lowest"], mixture["highest"])
    return Study._make([*draw[:6], draw[6:]])


def study_tree(study: Study, n_taxa: int, rng: np.random.Generator) -> Tree:
    """Split the taxa from the root down. Sisters' depths average to their parent's; a stem takes a share of that."""
    n_nodes = 2 * n_taxa - 1
    parents, lengths, tips = np.full(n_nodes, -1), np.full(n_nodes, np.nan), rng.permutation(n_taxa).tolist()
    tilts = np.tanh(rng.laplace(0, np.exp(study.log_lineage_spread), n_nodes).clip(-4, 4) / 2)
    odds = rng.lognormal(study.stem_logit, np.exp(study.log_stem_spread), n_nodes)
    shares = rng.beta(np.exp(study.log_balance), np.exp(study.log_balance), n_nodes)
    clades, last = [(n_nodes - 1, n_taxa, np.exp(study.log_depth))], n_nodes - 1
    for parent, size, depth in clades:
        left = 1 + rng.binomial(size - 2, shares[parent])
        for part, tilt in ((left, tilts[parent]), (size - left, -tilts[parent])):
            node = tips.pop() if part == 1 else (last := last - 1)
            parents[node], lengths[node] = parent, min(depth * (1 + tilt), 4.0)
            if part > 1:
                rest = lengths[node] / (1 + odds[node] * size_effect(part, size))
                lengths[node] -= rest
                clades.append((node, part, rest))
    return Tree(tip_names(n_taxa), parents, lengths)
