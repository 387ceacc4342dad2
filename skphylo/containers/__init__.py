"""Immutable alignments, distance matrices and trees."""

from skphylo.containers._alignment import Alignment
from skphylo.containers._alphabet import DNA, PROTEIN, Alphabet, get_alphabet
from skphylo.containers._matrix import DistanceMatrix
from skphylo.containers._patterns import SitePatterns
from skphylo.containers._tree import Tree

__all__ = ["DNA", "PROTEIN", "Alignment", "Alphabet", "DistanceMatrix", "SitePatterns", "Tree", "get_alphabet"]
