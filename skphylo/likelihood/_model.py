"""A rate matrix with its distribution of site rates."""

from dataclasses import dataclass

import numpy as np

from skphylo.containers import DNA
from skphylo.substitution import RateMatrix


@dataclass(frozen=True)
class SubstitutionModel:
    """What the likelihood assumes of the sites. ``str(model)`` is in IQ-TREE's notation.

    Parameters
    ----------
    matrix : RateMatrix
    gamma : float
        The shape of the gamma distribution of rates, which is cut into four categories.
    invariant : float
        The share of sites that never change.
    """

    matrix: RateMatrix
    gamma: float = 1.0
    invariant: float = 0.0

    def __str__(self) -> str:
        def listed(values: np.ndarray) -> str:
            return "{" + ",".join(f"{value:.4g}" for value in values) + "}"

        name = self.matrix.name.upper()
        if self.matrix.alphabet is DNA:
            rates = self.matrix.exchangeabilities[np.triu_indices(4, 1)]
            name = f"GTR{listed(rates[:5] / rates[5])}+F"
        frequencies = listed(self.matrix.frequencies) if name.endswith("+F") else ""
        invariant = f"+I{{{self.invariant:.4g}}}" if self.invariant else ""
        return f"{name}{frequencies}{invariant}+G4{{{self.gamma:.4g}}}"
