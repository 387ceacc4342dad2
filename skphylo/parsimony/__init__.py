"""Fitch parsimony on bit planes: the guide tree of the ``pair_counts`` network."""

from skphylo.parsimony._fitch import FitchTree

__all__ = ["FitchTree"]
