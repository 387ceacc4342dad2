"""The prior of the shipped networks: textbook simulations, mixed with ones that have real data's faults."""

import numpy as np

from skphylo.containers import DNA, Alignment, Alphabet, Tree
from skphylo.simulation._empirical import draw_study, study_tree
from skphylo.simulation._indels import residues_present
from skphylo.simulation._models import draw_model
from skphylo.simulation._sequences import evolve, simulate_alignment, site_rates
from skphylo.simulation._trees import birth_death_tree
from skphylo.substitution import PROTEIN_MODELS, RateMatrix, gtr, protein_model


def realistic_example(
    alphabet: Alphabet, n_taxa: int, n_sites: int, rng: np.random.Generator
) -> tuple[Alignment, Tree]:
    """An alignment and its tree: 40% on birth-death trees with a clock, 20% without one, and 40% like real studies."""
    kind = rng.random()
    if kind < 0.4:
        tree = birth_death_tree(n_taxa, spread=rng.uniform(0.4, 1.6), random_state=rng)
    elif kind < 0.6:
        diameter, spread = _log_uniform(0.1, 6, rng), rng.uniform(0.5, 1.3)
        tree = birth_death_tree(n_taxa, clock="none", diameter=diameter, spread=spread, random_state=rng)
    else:
        return study_example(alphabet, n_taxa, n_sites, rng)
    name = rng.choice(["jc", "k2p", "hky", "gtr", "gtr"] if alphabet is DNA else ["lg", *PROTEIN_MODELS])
    matrix, gamma = draw_model(name, rng)
    alignment = simulate_alignment(
        tree,
        matrix,
        n_sites,
        gamma=gamma and gamma * rng.lognormal(0, 0.3),
        invariant=rng.uniform(0, 0.35) if gamma and rng.random() < 0.4 else 0.0,
        indel_rate=_log_uniform(0.002, 0.02, rng) if n_sites <= 1000 and rng.random() < 0.2 else 0.0,
        random_state=rng,
    )
    return alignment, tree


def study_example(alphabet: Alphabet, n_taxa: int, n_sites: int, rng: np.random.Generator) -> tuple[Alignment, Tree]:
    """An alignment like a real study's, which breaks the assumptions of every model that will be fitted to it."""
    study = draw_study(alphabet.name, rng)
    tree = study_tree(study, n_taxa, rng)
    if alphabet is DNA:
        gamma, matrix = np.exp(study.model[0]), gtr(np.exp(study.model[1:7]), np.exp(study.model[7:]))
    else:
        gamma, matrix = rng.lognormal(0.1, 0.5), protein_model(rng.choice(PROTEIN_MODELS))
        matrix = matrix.with_frequencies(rng.dirichlet(matrix.frequencies * _log_uniform(100, 1000, rng)) + 1e-3)
    total_length = np.nansum(tree.lengths)
    indel_rate = min(_log_uniform(0.002, 0.05, rng), 0.2 / total_length, 100 / (total_length * n_sites))
    present = residues_present(tree, n_sites, indel_rate * (rng.random() < 0.6), rng)
    n_columns = present.shape[1]
    codes = evolve(
        tree,
        matrix,
        site_rates(n_columns, gamma * 1.2, 0.0, rng) * _regional_rates(n_columns, alphabet, rng),
        rng,
        site_bias=_site_bias(n_columns, matrix, rng),
        lineage_bias=_lineage_bias(tree, alphabet, rng),
        heterotachy=_log_uniform(0.03, 1.5, rng) / max(total_length, 1),
    )
    codes[~present] = alphabet.missing
    _misalign(codes, rng)
    codes[_unsequenced(codes.shape, 1 / (1 + np.exp(-study.missing_logit)) - (~present).mean(), rng)] = alphabet.missing
    return Alignment.from_codes(tree.names, codes, alphabet), tree


def _log_uniform(low: float, high: float, rng: np.random.Generator) -> float:
    return low * (high / low) ** rng.random()


def _genes(n_sites: int, rng: np.random.Generator) -> np.ndarray:
    """The number of the gene that each site lies in."""
    return np.searchsorted(np.sort(rng.integers(n_sites, size=rng.poisson(1 + n_sites / 800))), np.arange(n_sites))


def _regional_rates(n_sites: int, alphabet: Alphabet, rng: np.random.Generator) -> np.ndarray:
    genes = _genes(n_sites, rng)
    rates = rng.lognormal(0, 0.4, genes[-1] + 1)[genes]
    if alphabet is DNA and rng.random() < 0.4:
        rates *= np.resize([1, 0.4, rng.uniform(2, 6)], n_sites)  # codon positions
    return rates / rates.mean()


def _site_bias(n_sites: int, matrix: RateMatrix, rng: np.random.Generator) -> np.ndarray:
    """Each site prefers some states, and states that exchange easily are preferred together."""
    kinship = matrix.exchangeabilities / matrix.exchangeabilities.max(axis=1) + np.eye(len(matrix.frequencies))
    liking = rng.standard_normal((64, len(kinship))) @ (kinship / np.linalg.norm(kinship, axis=0))
    bias = np.exp(rng.uniform(0, 1.5) * (liking - liking.max(axis=1, keepdims=True)))
    return bias[rng.integers(len(bias), size=n_sites)]


def _lineage_bias(tree: Tree, alphabet: Alphabet, rng: np.random.Generator) -> np.ndarray:
    """A preference, for G and C or for some amino acids, that drifts along the lineages."""
    drift = rng.normal(0, _log_uniform(0.05, 1, rng) * np.sqrt(np.nan_to_num(tree.lengths)))
    for node in range(tree.n_nodes - 2, -1, -1):
        drift[node] += drift[tree.parents[node]]
    liking = np.outer(drift, [-1, 1, 1, -1] if alphabet is DNA else rng.normal(0, 0.5, alphabet.n_states))
    return np.exp(liking - liking.max(axis=1, keepdims=True))


def _misalign(codes: np.ndarray, rng: np.random.Generator) -> None:
    """Shift a few short stretches by a site or more."""
    for _ in range(rng.poisson(codes.size / 40_000)):
        start = rng.integers(codes.shape[1])
        stretch = codes[rng.integers(len(codes)), start : start + rng.geometric(1 / 8)]
        stretch[:] = np.roll(stretch, rng.integers(1, 4))


def _unsequenced(shape: tuple[int, ...], share: float, rng: np.random.Generator) -> np.ndarray:
    """A mask of about that share of the cells: genes that some taxa lack, and ragged ends. Each taxon keeps a gene."""
    genes, place = _genes(shape[1], rng), np.linspace(0, 1, shape[1])
    absent = rng.random((shape[0], genes[-1] + 1)) < share * rng.uniform(0, 2, genes[-1] + 1)
    absent[np.arange(shape[0]), genes[rng.integers(shape[1], size=shape[0]) // 2 + shape[1] // 4]] = False
    head, tail = np.minimum(rng.gamma(0.4, max(share, 0) * 0.7, (2, shape[0], 1)), 0.24)
    return absent[:, genes] | (place < head) | (place > 1 - tail)
