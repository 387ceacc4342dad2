"""The tree builders as an estimator."""

from functools import partial
from typing import Any, Self

import numpy as np
from sklearn.base import TransformerMixin

from skphylo.building import check_method, neighbor_joining
from skphylo.estimators._base import PhyloEstimator, TreeScoreMixin
from skphylo.estimators._samples import as_samples, map_threaded
from skphylo.io import as_distance_matrix


class NeighborJoining(TreeScoreMixin, TransformerMixin, PhyloEstimator):
    """Turn distance matrices into unrooted trees, by `neighbor_joining`. It needs no fit.

    Parameters
    ----------
    method : {"nj", "bionj", "bme"}, default="nj"
        Neighbor joining, BIONJ, or balanced minimum evolution with NNI and SPR moves.
    allow_negative : bool, default=False
        Whether to keep negative branch lengths, instead of setting them to 0.
    n_jobs : int, optional
        How many matrices to work on at once, through joblib. A single one is shared among as many threads.

    Examples
    --------
    >>> from skphylo import Tree
    >>> tree = Tree.from_newick("((a:1,b:2):1,c:3,d:4);")
    >>> NeighborJoining().predict([tree.distances()])
    array([Tree(4 tips, unrooted)], dtype=object)
    >>> NeighborJoining().score([tree.distances()], [tree])
    0.0
    """

    def __init__(self, method: str = "nj", *, allow_negative: bool = False, n_jobs: int | None = None) -> None:
        self.method = method
        self.allow_negative = allow_negative
        self.n_jobs = n_jobs

    def fit(self, X: Any, y: Any = None) -> Self:
        """Check the parameters and the matrices. There is nothing to learn."""
        check_method(self.method)
        as_samples(X, as_distance_matrix)
        return self

    def predict(self, X: Any) -> np.ndarray:
        """The `Tree` of each matrix, in a 1-D object array."""
        check_method(self.method)
        build = partial(neighbor_joining, method=self.method, allow_negative=self.allow_negative)
        return map_threaded(build, as_samples(X, as_distance_matrix), self.n_jobs)

    def transform(self, X: Any) -> np.ndarray:
        """The same as `predict`, for the steps of a pipeline that follow."""
        return self.predict(X)
