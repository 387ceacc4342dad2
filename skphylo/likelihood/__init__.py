"""The likelihood of a tree, its model and lengths, and the search for a likelier tree."""

from skphylo.likelihood._edges import MIN_LENGTH
from skphylo.likelihood._fit import fitted_tree, improve_model, starting_model
from skphylo.likelihood._model import SubstitutionModel
from skphylo.likelihood._search import CLOSE, climb
from skphylo.likelihood._surroundings import pairing_lengths, subtree_shapes
from skphylo.likelihood._tree_likelihood import TreeLikelihood

__all__ = [
    "CLOSE",
    "MIN_LENGTH",
    "SubstitutionModel",
    "TreeLikelihood",
    "climb",
    "fitted_tree",
    "improve_model",
    "pairing_lengths",
    "starting_model",
    "subtree_shapes",
]
