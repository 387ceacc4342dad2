"""Choosing and fitting the substitution model."""

from dataclasses import replace

import numpy as np

from skphylo._compile import kernel
from skphylo.containers import DNA, SitePatterns
from skphylo.likelihood._model import SubstitutionModel
from skphylo.likelihood._tree_likelihood import TreeLikelihood
from skphylo.substitution import PROTEIN_MODELS, gtr, protein_model

_LEAST_PATTERNS, _ENOUGH_CELLS = 160, 120_000  # of a sample; cells are taxa × patterns × states
_STEP = 0.003  # of the finite differences
# Of the parameters: log stretch, log(1 + 1 / gamma shape), 4 × invariant share, and the logs of five GTR rates.
_LOWEST = np.array([-np.inf, 0.01, 0.0, *[-5.0] * 5])
_HIGHEST = np.array([np.inf, 3.0, 3.6, *[6.0] * 5])
_LONGEST_STEPS = np.array([1.0, 1.0, 1.0, *[1.5] * 5])
_RATES = np.triu_indices(4, 1)


def fitted_tree(patterns: SitePatterns, parents: np.ndarray, lengths: np.ndarray, n_jobs: int = 1) -> TreeLikelihood:
    """The likelihood of a tree, with a model and lengths that are roughly fitted: on a sample of a large alignment."""
    sample = _thinned(
        patterns, max(_LEAST_PATTERNS, _ENOUGH_CELLS // patterns.alphabet.n_states // len(patterns.codes))
    )
    tree = TreeLikelihood(sample, parents, lengths, starting_model(patterns), n_jobs)
    choose_model(tree, patterns)
    improve_model(tree)  # first: under too much rate variation, long edges would run away and be slow to return
    for _ in range(2):
        tree.visit(tree.edges())
        if improve_model(tree) < 10 - tree.log_likelihood() / 1000:
            break
    if sample is patterns:
        tree.skip_unlikely_rates()
        return tree
    model, stretch = tree.model, tree.lengths.sum() / 2 / lengths[:-1].sum()
    del tree  # so that its memory serves the next
    tree = TreeLikelihood(patterns, parents, lengths * stretch, model, n_jobs)
    tree.skip_unlikely_rates()
    tree.visit(tree.edges())
    return tree


def _thinned(patterns: SitePatterns, size: int) -> SitePatterns:
    """Every so-manyth site, with weights that stand for all. Patterns are in an order that is as good as random."""
    if (step := len(patterns.weights) // size) < 2:
        return patterns
    weights = np.diff(patterns.weights.cumsum() // step, prepend=0) * step
    return patterns._replace(codes=patterns.codes[:, weights > 0], weights=weights[weights > 0])


def observed_frequencies(patterns: SitePatterns) -> np.ndarray:
    """How often each state occurs, plus one."""
    n_states, codes = patterns.alphabet.n_states, patterns.codes[:200]
    return np.bincount(codes.ravel(), np.tile(patterns.weights, len(codes)), n_states)[:n_states] + 1


def starting_model(patterns: SitePatterns) -> SubstitutionModel:
    """GTR with the observed frequencies, or LG, with typical parameters."""
    if patterns.alphabet is DNA:
        return SubstitutionModel(gtr((1, 3, 1, 1, 4, 1), observed_frequencies(patterns)), 0.9)
    return SubstitutionModel(protein_model("lg"), 0.9)


def choose_model(tree: TreeLikelihood, patterns: SitePatterns) -> None:
    """Take the likeliest of a few models, from which `improve_model` is not far from the best.

    For proteins they are LG, WAG and JTT, with the observed frequencies if BIC prefers them.
    """

    def score(model: SubstitutionModel) -> float:
        tree.set_model(model)
        return tree.log_likelihood()

    start, frequencies = tree.model, observed_frequencies(patterns)
    if patterns.alphabet is DNA:
        plain = SubstitutionModel(gtr((1, 1.4, 1, 1, 1.4, 1), frequencies), 90.0)
        tree.set_model(max(start, replace(start, gamma=0.6, invariant=0.3), plain, key=score))
        return
    models = [replace(start, matrix=protein_model(name)) for name in PROTEIN_MODELS]
    best_score, best = max(zip(map(score, models), models, strict=True), key=lambda pair: pair[0])
    own = replace(best, matrix=best.matrix.with_frequencies(frequencies))
    if score(own) - 19 / 2 * np.log(tree.weights.sum()) < best_score:
        tree.set_model(best)


def improve_model(tree: TreeLikelihood) -> float:
    """Take one step in all the model's parameters and in the tree's scale, and give the gain in log-likelihood.

    It is a scoring step (Berndt et al. 1974): finite differences give each pattern's gradient, and their outer products
    stand in for the Hessian. So a step costs one pass over the tree for each parameter.
    """
    model, is_dna = tree.model, tree.model.matrix.alphabet is DNA
    start = np.array([0.0, np.log1p(1 / model.gamma), 4 * model.invariant])
    if is_dna:
        start = np.append(start, np.log(model.matrix.exchangeabilities[_RATES][:5]))

    def pattern_scores(point: np.ndarray) -> np.ndarray:
        matrix = gtr([*np.exp(point[3:]), 1], model.matrix.frequencies) if any(point[3:] != start[3:]) else model.matrix
        tree.set_model(SubstitutionModel(matrix, float(1 / np.expm1(point[1])), float(point[2] / 4)), np.exp(point[0]))
        return tree.pattern_log_likelihoods()

    base = tree.pattern_log_likelihoods()
    gradients = np.array([pattern_scores(start + step) - base for step in _STEP * np.eye(len(start))]) / _STEP
    slope, information = gradients @ tree.weights, gradients * tree.weights @ gradients.T
    information -= np.outer(slope, slope) / tree.weights.sum()  # centred, or steps from afar would be too short
    slope += information.diagonal() * _STEP / 2  # a forward difference is the slope half a step on
    longest = _LONGEST_STEPS[: len(start)]
    lowest, highest = ((bounds[: len(start)] - start).clip(-longest, longest) for bounds in (_LOWEST, _HIGHEST))
    step = _bounded_step(slope, information + 0.3 * np.eye(len(start)), lowest, highest)
    for tries_left in (3, 2, 1, 0):
        point = start + step * bool(tries_left)
        gain, promised = (pattern_scores(point) - base) @ tree.weights, slope @ step
        if gain >= promised / 10 * bool(tries_left):
            break
        step *= max(promised / (promised - gain) / 2, 0.1)  # to the top of the parabola
    tree.set_model(tree.model)
    tree.stretch(np.exp(point[0]))
    return float(gain)


@kernel
def _bounded_step(slope: np.ndarray, curvature: np.ndarray, lowest: np.ndarray, highest: np.ndarray) -> np.ndarray:
    """The top of a quadratic within bounds, one coordinate at a time."""
    step = np.zeros(len(slope))
    for _ in range(200):
        for i in range(len(step)):
            pull = slope[i]
            for j in range(len(step)):
                pull -= curvature[i, j] * step[j]
            step[i] = min(max(step[i] + pull / curvature[i, i], lowest[i]), highest[i])
    return step
