"""Classic distances as a transformer."""

from functools import partial
from typing import Any, Self

import numpy as np
from sklearn.base import TransformerMixin

from skphylo.distances import check_distance, classic_distances
from skphylo.estimators._base import PhyloEstimator
from skphylo.estimators._samples import as_samples, map_threaded
from skphylo.io import as_alignment


class PairwiseDistance(TransformerMixin, PhyloEstimator):
    """Turn alignments into matrices of a classic evolutionary distance. It needs no fit.

    Parameters
    ----------
    distance : str, default="jc69"
        "hamming" or "jc69" for any alphabet; "k2p", "f84", "tn93" or "logdet" for DNA; "poisson", "lg", "wag" or "jtt"
        for proteins.
    gamma : float, optional
        The shape of gamma-distributed rates among sites. Hamming and LogDet have no such form.
    n_jobs : int, optional
        How many alignments to work on at once, through joblib. A single one is shared among as many threads.

    See Also
    --------
    NeuralDistanceEstimator : Learned distances.

    Examples
    --------
    >>> from skphylo import Alignment
    >>> [matrix] = PairwiseDistance("hamming").transform([Alignment(["a", "b"], ["ACGT", "ACGA"])])
    >>> matrix.values.tolist()
    [[0.0, 0.25], [0.25, 0.0]]
    """

    def __init__(self, distance: str = "jc69", *, gamma: float | None = None, n_jobs: int | None = None) -> None:
        self.distance = distance
        self.gamma = gamma
        self.n_jobs = n_jobs

    def fit(self, X: Any, y: Any = None) -> Self:
        """Check the parameters and the alignments. There is nothing to learn."""
        for alphabet in {alignment.alphabet for alignment in as_samples(X, as_alignment)}:
            check_distance(self.distance, self.gamma, alphabet)
        return self

    def transform(self, X: Any) -> np.ndarray:
        """The `DistanceMatrix` of each alignment, in a 1-D object array."""
        check_distance(self.distance, self.gamma)
        measure = partial(classic_distances, name=self.distance, gamma=self.gamma)
        return map_threaded(measure, as_samples(X, as_alignment), self.n_jobs)
