"""Pair counts, and the classic evolutionary distances."""

from skphylo.distances._counter import PairCounter

__all__ = ["PairCounter"]
