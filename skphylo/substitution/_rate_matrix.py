"""The one builder of rate matrices."""

from functools import cache
from importlib.resources import files

import numpy as np
from numpy.typing import ArrayLike

from skphylo.containers import DNA, PROTEIN, Alphabet
from skphylo.exceptions import InputError

# Le & Gascuel (2008), Whelan & Goldman (2001), and Jones, Taylor & Thornton (1992), in PAML's layout.
PROTEIN_MODELS = ("lg", "wag", "jtt")


class RateMatrix:
    """A reversible process with one expected substitution per unit of time: Q = left · diag(eigenvalues) · right.

    Parameters
    ----------
    name : str
    exchangeabilities : array-like of shape (n_states, n_states)
        Symmetric, with a zero diagonal. The rate from state a to b is proportional to this times b's frequency.
    frequencies : array-like of shape (n_states,)
        Positive; scaled to sum to 1.
    """

    def __init__(self, name: str, exchangeabilities: ArrayLike, frequencies: ArrayLike) -> None:
        self.name = name
        self.exchangeabilities = np.asarray(exchangeabilities, dtype=np.float64)
        self.frequencies = np.asarray(frequencies, dtype=np.float64) / np.sum(frequencies)
        if self.frequencies.shape != self.exchangeabilities.shape[:1] or not self.frequencies.min() > 0:
            raise InputError(f"{name} needs {len(self.exchangeabilities)} positive frequencies, not {frequencies!r}")
        leaving, root = self.exchangeabilities @ self.frequencies, np.sqrt(self.frequencies)
        symmetric = (self.exchangeabilities * root * root[:, None] - np.diag(leaving)) / (leaving @ self.frequencies)
        self.eigenvalues, vectors = np.linalg.eigh(symmetric)
        self.eigenvalues[-1] = 0.0
        self.left, self.right = vectors / root[:, None], np.ascontiguousarray(vectors.T * root)

    @property
    def alphabet(self) -> Alphabet:
        """The alphabet whose states the rows stand for."""
        return DNA if len(self.frequencies) == DNA.n_states else PROTEIN

    @property
    def rates(self) -> np.ndarray:
        """The matrix Q."""
        return self.left * self.eigenvalues @ self.right

    def transition_probabilities(self, times: ArrayLike) -> np.ndarray:
        """exp(Qt) for each t, of shape ``(*times.shape, n_states, n_states)``."""
        change = np.expm1(np.multiply.outer(times, self.eigenvalues))
        return np.maximum(np.eye(len(self.left)) + self.left * change[..., None, :] @ self.right, 0.0)

    def with_frequencies(self, frequencies: ArrayLike) -> "RateMatrix":
        """The same exchangeabilities with other frequencies."""
        return RateMatrix(f"{self.name}+f", self.exchangeabilities, frequencies)

    def __repr__(self) -> str:
        return f"RateMatrix({self.name!r})"


_DNA_PAIRS = np.triu_indices(4, 1)


def gtr(rates: ArrayLike = (1,) * 6, frequencies: ArrayLike = (1,) * 4, name: str = "gtr") -> RateMatrix:
    """The general DNA model, from the rates AC, AG, AT, CG, CT and GT. The defaults give Jukes and Cantor's."""
    upper = np.zeros((4, 4))
    upper[_DNA_PAIRS] = rates
    return RateMatrix(name, upper + upper.T, frequencies)


def hky(kappa: float, frequencies: ArrayLike = (1,) * 4) -> RateMatrix:
    """The DNA model in which transitions are `kappa` times as fast as transversions. Equal frequencies give K2P."""
    return gtr((1, kappa, 1, 1, kappa, 1), frequencies, "hky")


@cache
def protein_model(name: str) -> RateMatrix:
    """The empirical protein model "lg", "wag" or "jtt", with its own frequencies."""
    if name not in PROTEIN_MODELS:
        raise InputError(f"the protein model must be one of {PROTEIN_MODELS}, not {name!r}")
    numbers = np.array((files(__package__) / "matrices" / f"{name}.paml").read_text().split(), dtype=np.float64)
    lower = np.zeros((20, 20))
    lower[np.tril_indices(20, -1)] = numbers[:190]
    return RateMatrix(name, lower + lower.T, numbers[190:])
