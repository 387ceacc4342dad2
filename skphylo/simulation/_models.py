"""Substitution models with randomly drawn parameters."""

import numpy as np

from skphylo.substitution import PROTEIN_MODELS, RateMatrix, gtr, hky, protein_model

MODELS = ("jc", "k2p", "hky", "gtr", *PROTEIN_MODELS)


def draw_model(name: str, rng: np.random.Generator) -> tuple[RateMatrix, float | None]:
    """A rate matrix of the named family, and the gamma shape that goes with it."""
    match name:
        case "jc":
            return gtr(name="jc"), None
        case "k2p":
            return hky(2.0), None
        case "hky":
            return hky(rng.lognormal(1.0, 0.5), rng.dirichlet([20] * 4)), 1.0
        case "gtr":
            rates = rng.lognormal(np.log([1.2, 4, 1.2, 1, 6, 1]), 0.6)
            return gtr(rates, rng.dirichlet([15] * 4)), rng.lognormal(-0.1, 0.5)
    return protein_model(name), rng.lognormal(0.0, 0.4)
