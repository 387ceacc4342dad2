"""Rates that vary among sites."""

import numpy as np


def discrete_gamma(alpha: float, n_categories: int = 4) -> np.ndarray:
    """The mean rate in each of `n_categories` equally likely slices of a gamma distribution with mean 1 (Yang 1994)."""
    from scipy.special import gammainc, gammaincinv  # slow to import, and classic distances never need it

    shares = gammainc(alpha + 1, gammaincinv(alpha, np.arange(n_categories + 1) / n_categories))
    return (shares[1:] - shares[:-1]) * n_categories
