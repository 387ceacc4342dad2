"""Choosing and fitting the substitution model."""

import numpy as np

from skphylo.containers import DNA, SitePatterns
from skphylo.likelihood._model import SubstitutionModel
from skphylo.likelihood._tree_likelihood import TreeLikelihood
from skphylo.substitution import PROTEIN_MODELS, gtr, protein_model

_STEP = 0.02  # of the finite differences
# Of the parameters: log stretch, log gamma shape, 4 × invariant share, and the logs of five GTR rates.
_LOWEST = np.array([-np.inf, np.log(0.05), 0.0, *[-5.0] * 5])
_HIGHEST = np.array([np.inf, np.log(100.0), 3.6, *[6.0] * 5])
_RATES = np.triu_indices(4, 1)


def observed_frequencies(patterns: SitePatterns) -> np.ndarray:
    """How often each state occurs, plus one."""
    n_states, codes = patterns.alphabet.n_states, patterns.codes[:200]
    return np.bincount(codes.ravel(), np.tile(patterns.weights, len(codes)), n_states)[:n_states] + 1


def starting_model(patterns: SitePatterns) -> SubstitutionModel:
    """GTR with the observed frequencies, or LG, with typical parameters."""
    if patterns.alphabet is DNA:
        return SubstitutionModel(gtr((1, 3, 1, 1, 4, 1), observed_frequencies(patterns)), 0.7)
    return SubstitutionModel(protein_model("lg"), 0.9)


def choose_protein_matrix(tree: TreeLikelihood, patterns: SitePatterns) -> None:
    """Take the likeliest of LG, WAG and JTT, with the observed frequencies if BIC prefers them."""
    gamma, invariant = tree.model.gamma, tree.model.invariant

    def score(model: SubstitutionModel) -> float:
        tree.set_model(model)
        return tree.log_likelihood()

    models = [SubstitutionModel(protein_model(name), gamma, invariant) for name in PROTEIN_MODELS]
    best_score, best = max(zip(map(score, models), models, strict=True), key=lambda pair: pair[0])
    own = SubstitutionModel(best.matrix.with_frequencies(observed_frequencies(patterns)), gamma, invariant)
    if score(own) - 19 / 2 * np.log(tree.weights.sum()) < best_score:
        tree.set_model(best)


def improve_model(tree: TreeLikelihood) -> float:
    """Take one step in all the model's parameters and in the tree's scale, and give the gain in log-likelihood.

    It is a scoring step (Berndt et al. 1974): finite differences give each pattern's gradient, and their outer products
    stand in for the Hessian. So a step costs one pass over the tree for each parameter.
    """
    model, is_dna = tree.model, tree.model.matrix.alphabet is DNA
    start = np.array([0.0, np.log(model.gamma), 4 * model.invariant])
    if is_dna:
        start = np.append(start, np.log(model.matrix.exchangeabilities[_RATES][:5]))

    def pattern_scores(point: np.ndarray) -> np.ndarray:
        matrix = gtr([*np.exp(point[3:]), 1], model.matrix.frequencies) if any(point[3:] != start[3:]) else model.matrix
        tree.set_model(SubstitutionModel(matrix, float(np.exp(point[1])), float(point[2] / 4)), np.exp(point[0]))
        return tree.pattern_log_likelihoods()

    base = tree.pattern_log_likelihoods()
    gradients = np.array([pattern_scores(start + step) - base for step in _STEP * np.eye(len(start))]) / _STEP
    slope, information = gradients @ tree.weights, gradients * tree.weights @ gradients.T
    slope += information.diagonal() * _STEP / 2  # a forward difference is the slope half a step on
    lowest, highest = _LOWEST[: len(start)] - start, _HIGHEST[: len(start)] - start
    free, step = np.ones(len(start), bool), np.zeros(len(start))
    for _ in range(2):  # what the first solution pushes out of bounds is held there in the second
        pull = slope - information @ (step * ~free)
        step[free] = np.linalg.solve(information[free][:, free] + 0.3 * np.eye(free.sum()), pull[free])
        bounded = step.clip(np.maximum(lowest, -1.5), np.minimum(highest, [1.0, 3.0, 1.0, *[1.5] * 5][: len(start)]))
        free, step = free & (bounded == step), bounded
    for point in (start + step, start + step / 3, start):
        if (gain := (pattern_scores(point) - base) @ tree.weights) >= 0:
            break
    tree.set_model(tree.model)
    tree.stretch(np.exp(point[0]))
    return float(gain)
