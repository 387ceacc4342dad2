"""Random trees."""

import numpy as np

from skphylo.containers import Tree
from skphylo.exceptions import InputError

CLOCKS = ("strict", "relaxed", "none")
RandomState = int | np.random.Generator | np.random.RandomState | None

_DEATH_RATE = 0.5  # relative to the birth rate
# Deciles of the diameters of gene trees in HOGENOM and RAxML Grove (Nesterenko et al. 2025).
_DIAMETERS = (0.02, 0.39, 1.05, 1.63, 2.18, 2.75, 3.41, 4.39, 5.83, 8.18, 13.0)


def birth_death_tree(
    n_taxa: int,
    *,
    clock: str = "relaxed",
    diameter: float | None = None,
    spread: float = 1.0,
    random_state: RandomState = None,
) -> Tree:
    """Draw the tree of the survivors of a birth-death process, just after the birth that brings them to `n_taxa`.

    Parameters
    ----------
    n_taxa : int
        The tips are named ``t0``, ``t1``, ..., in no relation to their places.
    clock : {"relaxed", "strict", "none"}
        Under the relaxed clock the log of the rate drifts along the lineages. With none, the edge lengths are
        independent and log-normal.
    diameter : float, optional
        The longest path, in substitutions per site. By default it is drawn from those of real gene trees.
    spread : float
        Scales the standard deviation of the log rates.
    random_state : int or Generator, optional

    Examples
    --------
    >>> birth_death_tree(5, random_state=0)
    Tree(5 tips, rooted)
    """
    if clock not in CLOCKS:
        raise InputError(f"clock must be one of {CLOCKS}, not {clock!r}")
    if n_taxa < 2:
        raise InputError(f"a simulated tree needs at least 2 taxa, not {n_taxa}")
    rng = np.random.default_rng(random_state)
    parents = _random_joins(n_taxa, rng)
    if clock == "none":
        lengths = rng.lognormal(0.5 * (np.arange(len(parents)) < n_taxa), 1.2 * spread)
    else:
        ages = np.concatenate([np.zeros(n_taxa), _split_ages(n_taxa, rng)])
        lengths = ages[parents] - ages
        if clock == "relaxed":
            lengths *= _drifting_rates(parents, spread * np.sqrt(0.373 * lengths[:-1].mean()), rng)
    lengths[-1] = np.nan
    if diameter is None:
        diameter = np.interp(rng.random(), np.linspace(0, 1, len(_DIAMETERS)), _DIAMETERS)
    return Tree(tip_names(n_taxa), parents, lengths * (diameter / _longest_path(parents, lengths)))


def tip_names(n_taxa: int) -> list[str]:
    """The names of simulated taxa."""
    return [f"t{tip}" for tip in range(n_taxa)]


def _random_joins(n_taxa: int, rng: np.random.Generator) -> np.ndarray:
    parents, lineages = np.full(2 * n_taxa - 1, -1), list(range(n_taxa))
    for node, draws in enumerate(rng.random((n_taxa - 1, 2)).tolist(), n_taxa):
        for draw in draws:
            parents[lineages.pop(int(draw * len(lineages)))] = node
        lineages.append(node)
    return parents


def _split_ages(n_taxa: int, rng: np.random.Generator) -> np.ndarray:
    """Given the origin, the ages are independent (Gernhard 2008). The youngest is brought close to the present."""
    quantiles = np.sort(rng.random(n_taxa - 1)) * rng.random() ** (1 / n_taxa)
    ages = np.log((1 - _DEATH_RATE * quantiles) / (1 - quantiles)) / (1 - _DEATH_RATE)
    return ages - ages[0] + rng.uniform(0.001, 0.02)


def _drifting_rates(parents: np.ndarray, deviation: float, rng: np.random.Generator) -> np.ndarray:
    """The mean rate along each edge, when its log takes a random walk whose end has the given deviation."""
    walks = rng.normal(0, deviation / np.sqrt(8), (len(parents), 8)).cumsum(axis=1)
    starts, ends = [0.0] * len(parents), walks[:, -1].tolist()
    for node, parent in reversed(list(enumerate(parents[:-1].tolist()))):
        starts[node] = starts[parent] + ends[parent]
    return np.exp(walks + np.array(starts)[:, None]).mean(axis=1)


def _longest_path(parents: np.ndarray, lengths: np.ndarray) -> float:
    heights, longest = [0.0] * len(parents), 0.0
    for node, (parent, length) in enumerate(zip(parents[:-1].tolist(), lengths[:-1].tolist(), strict=True)):
        longest = max(longest, heights[parent] + heights[node] + length)
        heights[parent] = max(heights[parent], heights[node] + length)
    return longest
