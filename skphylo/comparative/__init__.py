"""Traits on a tree: generalised least squares under Brownian motion, in linear time."""

from skphylo.comparative._axes import PrincipalAxes, principal_axes
from skphylo.comparative._covariance import Contrasts, TreeCovariance, pagel_lengths
from skphylo.comparative._pagel import fit_pagel_lambda
from skphylo.comparative._taxa import find_tips, match_taxa, species_means, species_of

__all__ = [
    "Contrasts",
    "PrincipalAxes",
    "TreeCovariance",
    "find_tips",
    "fit_pagel_lambda",
    "match_taxa",
    "pagel_lengths",
    "principal_axes",
    "species_means",
    "species_of",
]
