"""Reversible substitution models, and the variation of rates among sites."""

from skphylo.substitution._rate_matrix import PROTEIN_MODELS, RateMatrix, gtr, hky, protein_model
from skphylo.substitution._site_rates import discrete_gamma

__all__ = ["PROTEIN_MODELS", "RateMatrix", "discrete_gamma", "gtr", "hky", "protein_model"]
