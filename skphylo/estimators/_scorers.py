"""Scorers for scikit-learn's model selection."""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike
from sklearn.metrics import make_scorer

from skphylo.estimators._samples import as_samples
from skphylo.exceptions import InputError
from skphylo.io import as_tree
from skphylo.metrics import robinson_foulds


def mean_robinson_foulds(y_true: Any, y_pred: Any, *, sample_weight: ArrayLike | None = None) -> float:
    """The mean over pairs of trees of the Robinson-Foulds distance divided by 2(n − 3).

    Examples
    --------
    >>> mean_robinson_foulds(["((a,b),c,d);", "((a,b),c,d);"], ["((a,b),c,d);", "((a,c),b,d);"])
    0.5
    """
    expected, predicted = as_samples(y_true, as_tree), as_samples(y_pred, as_tree)
    if len(expected) != len(predicted):
        raise InputError(f"got {len(expected)} reference trees for {len(predicted)} samples")
    distances = [robinson_foulds(*pair, normalize=True) for pair in zip(expected, predicted, strict=True)]
    return float(np.average(distances, weights=None if sample_weight is None else np.asarray(sample_weight, float)))


#: Minus `mean_robinson_foulds` of an estimator's predictions, for ``scoring=``: 0 is the best, and -1 the worst.
rf_scorer = make_scorer(mean_robinson_foulds, greater_is_better=False)
