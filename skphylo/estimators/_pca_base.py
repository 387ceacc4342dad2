"""What phylogenetic PCA does with coordinates, whether they are traits or lie in a tangent space."""

import warnings
from collections.abc import Sequence
from numbers import Integral, Real
from typing import Any, ClassVar

import numpy as np
from numpy.typing import ArrayLike
from sklearn.base import BaseEstimator, ClassNamePrefixFeaturesOutMixin, TransformerMixin
from sklearn.utils.validation import check_array, check_is_fitted

from skphylo.comparative import Contrasts, TreeCovariance, fit_pagel_lambda, match_taxa, principal_axes
from skphylo.containers import Tree
from skphylo.editing import root_at_midpoint
from skphylo.estimators._tables import row_names, validate_table
from skphylo.exceptions import DataWarning, InputError
from skphylo.io import as_tree


class BasePCA(ClassNamePrefixFeaturesOutMixin, TransformerMixin, BaseEstimator):
    """A subclass's `fit` calls `_prepare` and `_decompose`, and may override the maps to and from coordinates."""

    __metadata_request__fit: ClassVar = {"taxa": True}
    __metadata_request__score: ClassVar = {"taxa": True}

    tree: Any
    n_components: float | None
    pagel_lambda: float | str
    rooting: str

    def transform(self, X: ArrayLike) -> np.ndarray:
        """The scores of rows: their offsets from the root along each component. Rows need no names."""
        check_is_fitted(self)
        return self._project(self._coordinates(self._validate(X, reset=False), row_names(X)))

    def fit_transform(self, X: ArrayLike, y: None = None, *, taxa: Sequence[str] | None = None) -> np.ndarray:
        """Fit, and return the scores of the fitted rows."""
        return self._project(self.fit(X, taxa=taxa)._fitted)

    def inverse_transform(self, X: ArrayLike) -> np.ndarray:
        """The rows that have these scores, and lie in the span of the components."""
        check_is_fitted(self)
        scores = check_array(X, dtype=np.float64)
        if scores.shape[1] != self.n_components_:
            raise InputError(f"expected scores on {self.n_components_} components, but got {scores.shape[1]}")
        return self._points(self._center + scores @ self._axes.axes[: self.n_components_] * self._axes.scale)

    def score_samples(self, X: ArrayLike, *, taxa: Sequence[str] | None = None) -> np.ndarray:
        """The log-density of each row given the fitted tips, under probabilistic PCA.

        A taxon that was fitted is predicted from the others. `taxa` names the rows, if the index of `X` does not.
        """
        check_is_fitted(self)
        coordinates = self._coordinates(self._validate(X, reset=False), row_names(X))
        if self.tree_ is None:
            return self._axes.log_density(coordinates - self._center, 1.0, self.n_components_)
        tips = _tips_of_rows(self.tree_, X, taxa, len(coordinates))
        _, means, variances = self._covariance.predict(self._fitted)
        if not variances[tips].all():
            fitted = TreeCovariance.of(self.tree_, np.union1d(tips, self.tips_), self.pagel_lambda_)
            fitted.contrasts(np.empty((len(fitted.tips), 0)))  # names the tips at distance 0
        return self._axes.log_density(coordinates - means[tips], variances[tips], self.n_components_)

    def score(
        self, X: ArrayLike, y: None = None, sample_weight: ArrayLike | None = None, *, taxa: Sequence[str] | None = None
    ) -> float:
        """The mean of :meth:`score_samples`, by which cross-validation can choose `n_components` and λ."""
        weights: Any = sample_weight
        return float(np.average(self.score_samples(X, taxa=taxa), weights=weights))

    def ancestral_states(self) -> np.ndarray:
        """The expected state at each node of ``tree_``: tips first, the root last. Tips without a row are predicted."""
        return self._points(self._node_coordinates())

    def ancestral_scores(self) -> np.ndarray:
        """The scores of :meth:`ancestral_states`."""
        return self._project(self._node_coordinates())

    def get_feature_names_out(self, input_features: ArrayLike | None = None) -> np.ndarray:
        """``PC1``, ``PC2`` and so on."""
        count = len(super().get_feature_names_out(input_features))
        return np.array([f"PC{number}" for number in range(1, count + 1)], object)

    @property
    def _n_features_out(self) -> int:
        return self.n_components_

    def _validate(self, X: Any, *, reset: bool) -> np.ndarray:
        return validate_table(self, X, reset=reset, min_rows=2 if reset else 1)

    def _coordinates(self, points: np.ndarray, names: Any) -> np.ndarray:
        return points

    def _points(self, coordinates: np.ndarray) -> np.ndarray:
        return coordinates

    def _project(self, coordinates: np.ndarray) -> np.ndarray:
        return (coordinates - self._center) @ (self._axes.axes[: self.n_components_] / self._axes.scale).T

    def _node_coordinates(self) -> np.ndarray:
        check_is_fitted(self)
        return self._covariance.predict(self._fitted)[0]

    def _prepare(self, X: Any, taxa: Sequence[str] | None) -> np.ndarray:
        """Check the parameters and the rows, root the tree, and find each row's tip."""
        count, value = self.n_components, self.pagel_lambda
        if not (
            count is None
            or (isinstance(count, Real) and (count >= 1 if isinstance(count, Integral) else 0 < count < 1))
        ):
            raise InputError(
                f"n_components must be a count, a share of variance between 0 and 1 or None, not {count!r}"
            )
        if not (value == "ml" or (isinstance(value, Real) and 0 <= value < np.inf)):
            raise InputError(f"pagel_lambda must be a number from 0 to 1 or 'ml', not {value!r}")
        if self.rooting not in ("auto", "given", "midpoint"):
            raise InputError(f"rooting must be 'auto', 'given' or 'midpoint', not {self.rooting!r}")
        points = self._validate(X, reset=True)
        self.tree_ = tree = None if self.tree is None else as_tree(self.tree)
        if tree is not None and tree.has_lengths:
            unrooted = np.count_nonzero(tree.parents == tree.n_nodes - 1) == 3 and tree.n_nodes > 4
            if self.rooting == "midpoint" or (self.rooting == "auto" and unrooted):
                self.tree_ = tree = root_at_midpoint(tree)
        self.tips_ = np.arange(len(points)) if tree is None else _tips_of_rows(tree, X, taxa, len(points))
        return points

    def _set_lambda(self, coordinates: np.ndarray) -> None:
        if self.tree_ is None:
            self._covariance = TreeCovariance.identity(len(coordinates))
            self.pagel_lambda_ = 1.0 if self.pagel_lambda == "ml" else float(self.pagel_lambda)
            return
        estimate = self.pagel_lambda == "ml"
        self.pagel_lambda_ = (
            fit_pagel_lambda(self.tree_, self.tips_, coordinates) if estimate else float(self.pagel_lambda)
        )
        self._covariance = TreeCovariance.of(self.tree_, self.tips_, self.pagel_lambda_)

    def _decompose(
        self, coordinates: np.ndarray, *, correlation: bool = False, basis: np.ndarray | None = None
    ) -> None:
        """Find the components. The rows of `basis` are the axes of the coordinates, if those are not the features."""
        contrasts = self._covariance.contrasts(coordinates)
        self._warn_of_near_twins(contrasts)
        self._fitted, self._center = coordinates, contrasts.root
        self._axes = axes, variances, scale = principal_axes(contrasts.values, correlation=correlation)
        if not variances[0] > 0:
            raise InputError("all rows are equal, so they have no principal components")
        vectors = axes if basis is None else axes @ basis
        signs = np.sign(np.take_along_axis(vectors, np.abs(vectors).argmax(axis=1)[:, None], axis=1))
        vectors = vectors * signs
        axes *= signs
        shares = variances / variances.sum()
        self.n_components_ = count = self._count(shares)
        self.components_ = vectors[:count]
        self.explained_variance_, self.explained_variance_ratio_ = variances[:count], shares[:count]
        self.noise_variance_ = self._axes.noise_variance(count)
        covariances = vectors.T * np.sqrt(variances)
        deviations = np.linalg.norm(covariances, axis=1, keepdims=True)
        self.loadings_ = covariances[:, :count] / np.where(deviations > 1e-14 * deviations.max(), deviations, np.inf)
        n, p = coordinates.shape
        self.log_likelihood_ = np.nan
        if n > p and variances[-1] > 1e-24 * variances[0]:
            log_rates = (1 + np.log(2 * np.pi * (n - 1) / n * variances * scale**2)).sum()
            self.log_likelihood_ = float(-(n * log_rates + p * contrasts.log_determinant) / 2)

    def _count(self, shares: np.ndarray) -> int:
        wanted = len(shares) if self.n_components is None else self.n_components
        if wanted > len(shares):
            raise InputError(f"n_components is {wanted}, but these data have {len(shares)}: min(rows − 1, dimensions)")
        return int(wanted if wanted >= 1 else np.searchsorted(np.cumsum(shares[:-1]), wanted, side="right") + 1)

    def _warn_of_near_twins(self, contrasts: Contrasts) -> None:
        """An edge of 1e-8, as tree builders give to equal sequences, makes a huge rate of a small difference."""
        near = contrasts.variances < 1e-4 * contrasts.variances.mean()
        if near.any() and 2 * np.square(contrasts.values[contrasts.rows[near]]).sum() > np.vdot(
            contrasts.values, contrasts.values
        ):
            warnings.warn(
                "most of the variance comes from tips that are almost at distance 0 in the tree: "
                f"{self._covariance.describe(contrasts.pairs[near])}. Drop one of each pair, or estimate lambda",
                DataWarning,
                stacklevel=4,
            )


def _tips_of_rows(tree: Tree, X: Any, taxa: Any, n_rows: int) -> np.ndarray:
    names = row_names(X) if taxa is None else list(map(str, taxa))
    if names is None:
        raise InputError(
            "rows are matched to the tree's tips by name, never by position: give a DataFrame whose index holds the "
            "names as strings, or pass taxa="
        )
    if len(names) != n_rows:
        raise InputError(f"there are {n_rows} rows, but {len(names)} names in taxa")
    return match_taxa(tree, names)
