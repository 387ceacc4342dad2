"""Phylogenetic PCA of a table of traits."""

from collections.abc import Sequence
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike

from skphylo.estimators._pca_base import BasePCA
from skphylo.estimators._tables import column_names
from skphylo.exceptions import InputError


class PhylogeneticPCA(BasePCA):
    """The directions in which traits evolve fastest, under Brownian motion along a tree.

    With C the tips' shared path lengths, the root is a = XᵀC⁻¹1 / 1ᵀC⁻¹1, and the components are the eigenvectors of
    the rate matrix R = (X − a)ᵀC⁻¹(X − a) / (n − 1). C is never formed: time and memory are linear in the tips.

    Parameters
    ----------
    tree : Tree, Newick text, or a tree of DendroPy, Biopython or scikit-bio, optional
        With branch lengths. It may have more tips than there are rows. Without a tree this is ordinary PCA.
    n_components : int or float, optional
        How many components to keep, or the share of variance that they must pass. By default all min(n − 1, p).
    pagel_lambda : float or "ml"
        Multiplies the off-diagonal entries of C: 1 is Brownian motion, and 0 ignores shared history.
        ``"ml"`` takes the most likely value from 0 to 1.
    mode : {"covariance", "correlation"}
        ``"correlation"`` divides each trait by its evolutionary standard deviation, for traits in different units.
    rooting : {"auto", "given", "midpoint"}
        ``"auto"`` roots an unrooted tree, one with three clades at its base, at its midpoint. A star, and any other
        tree, keeps its root.

    Attributes
    ----------
    root_ : ndarray of shape (n_features,)
        In the traits' own units, in either mode.
    components_ : ndarray of shape (n_components, n_features)
        The largest entry of each is positive.
    explained_variance_, explained_variance_ratio_ : ndarray of shape (n_components,)
        The eigenvalues, which are variances per unit of branch length, and their shares of the sum of all.
    loadings_ : ndarray of shape (n_features, n_components)
        The evolutionary correlation of each trait with each component; 0 for a constant trait.
    scale_ : ndarray of shape (n_features,)
        What each trait was divided by.
    n_components_ : int
    noise_variance_ : float
        The mean variance in the directions that were left out.
    pagel_lambda_ : float
    log_likelihood_ : float
        Of Brownian motion at this λ, with the best root and rates; NaN if R is singular.
    tree_ : Tree or None
        The tree as it was rooted.
    tips_ : ndarray of shape (n_samples,)
        The node of ``tree_`` for each fitted row.

    Examples
    --------
    >>> import pandas as pd
    >>> traits = pd.DataFrame({"mass": [1, 2, 5], "length": [1, 2, 5]}, index=["a", "b", "c"])
    >>> pca = PhylogeneticPCA("((a:1,b:1):1,c:2);", n_components=1).fit(traits)
    >>> pca.root_, pca.explained_variance_
    (array([3., 3.]), array([4.]))
    """

    def __init__(
        self,
        tree: Any = None,
        n_components: float | None = None,
        *,
        pagel_lambda: float | str = 1.0,
        mode: str = "covariance",
        rooting: str = "auto",
    ) -> None:
        self.tree = tree
        self.n_components = n_components
        self.pagel_lambda = pagel_lambda
        self.mode = mode
        self.rooting = rooting

    def fit(self, X: ArrayLike, y: None = None, *, taxa: Sequence[str] | None = None) -> Self:
        """Fit a table with one row for each taxon, named by its index or by `taxa`."""
        if self.mode not in ("covariance", "correlation"):
            raise InputError(f"mode must be 'covariance' or 'correlation', not {self.mode!r}")
        traits = self._prepare(X, taxa)
        if self.mode == "correlation" and (constant := np.ptp(traits, axis=0) == 0).any():
            raise InputError(f"the column {column_names(X, constant)} is constant, so it has no correlations: drop it")
        self._set_lambda(traits)
        self._decompose(traits, correlation=self.mode == "correlation")
        self.root_, self.scale_ = self._center, self._axes.scale
        return self
