"""What the estimators of tree inference share. One sample is one alignment, distance matrix or tree."""

from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import ArrayLike
from sklearn.base import BaseEstimator
from sklearn.utils import Tags

from skphylo.estimators._scorers import mean_robinson_foulds


class PhyloEstimator(BaseEstimator):
    """An estimator of sequences of containers, not of tables of numbers. Unless a subclass says so, it needs no fit."""

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.two_d_array, tags.input_tags.one_d_array, tags.requires_fit = False, True, False
        if tags.transformer_tags is not None:
            tags.transformer_tags.preserves_dtype = []
        return tags


class TreeScoreMixin:
    """The `score` of an estimator whose `predict` returns trees."""

    predict: Callable[..., np.ndarray]

    def score(self, X: Any, y: Any, sample_weight: ArrayLike | None = None) -> float:
        """Minus the mean normalized Robinson-Foulds distance between the predicted trees and `y`: 0 is the best."""
        return 0.0 - mean_robinson_foulds(y, self.predict(X), sample_weight=sample_weight)
