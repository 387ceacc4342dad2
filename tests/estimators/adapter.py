"""Runs scikit-learn's whole suite of checks on estimators whose samples are alignments or matrices.

The checks feed tables of numbers. Mix `Adapter` into an estimator, at the top level of a module so that it pickles::

    class AdaptedRefiner(Adapter, LikelihoodRefiner):
        pass

    check_adapted(AdaptedRefiner())

Each row then seeds a small simulation, whose alignment is the sample and whose tree is the target, and each result
becomes a row of numbers again. The constructor, parameters, fitted state and methods are the estimator's own.
"""

import zlib
from functools import cache

import numpy as np
from sklearn.utils.estimator_checks import check_estimator
from sklearn.utils.metaestimators import available_if
from sklearn.utils.validation import validate_data

from skphylo import Alignment, DistanceMatrix, Tree, make_alignments


@cache
def _simulate(seed):
    (alignment,), (tree,) = make_alignments(1, n_taxa=6, n_sites=80, model="hky", random_state=seed)
    return alignment, tree


def _is_adapted(X):
    """Whether one of the estimator's methods is calling another."""
    return isinstance(X, list | np.ndarray) and np.ndim(X) == 1 and all(_is_container(x) for x in X) and len(X) > 0


def _is_container(x):
    return isinstance(x, Alignment | DistanceMatrix | Tree)


def _to_numbers(results):
    assert isinstance(results, np.ndarray)
    assert results.dtype == object
    assert results.ndim == 1
    matrices = [result.distances() if isinstance(result, Tree) else result for result in results]
    return np.array([matrix.reorder(sorted(matrix.names)).values.ravel() for matrix in matrices])


def _inherits(method):
    return available_if(lambda self: hasattr(super(Adapter, self), method))


class Adapter:
    def to_sample(self, alignment):
        """What the estimator takes in place of an alignment."""
        return alignment

    def _adapt(self, X, reset=False):
        rows = validate_data(self, X, reset=reset, dtype=np.float64)
        alignments, trees = zip(*(_simulate(zlib.crc32(row.astype(np.float32).tobytes())) for row in rows), strict=True)
        return [self.to_sample(alignment) for alignment in alignments], list(trees)

    def _apply(self, method, X):
        inherited = getattr(super(), method)
        if _is_adapted(X):
            return inherited(X)
        if self.__sklearn_tags__().requires_fit and not hasattr(self, "n_features_in_"):
            return inherited([self.to_sample(_simulate(0)[0])])  # the estimator itself must refuse
        return _to_numbers(inherited(self._adapt(X)[0]))

    def fit(self, X, y=None):
        return super().fit(X, y) if _is_adapted(X) else super().fit(*self._adapt(X, reset=True))

    @_inherits("transform")
    def transform(self, X):
        return self._apply("transform", X)

    @_inherits("predict")
    def predict(self, X):
        return self._apply("predict", X)

    @_inherits("fit_transform")
    def fit_transform(self, X, y=None):
        if _is_adapted(X):
            return super().fit_transform(X, y)
        return _to_numbers(super().fit_transform(*self._adapt(X, reset=True)))

    @_inherits("score")
    def score(self, X, y=None, sample_weight=None):
        return super().score(*self._adapt(X), sample_weight=sample_weight)

    def __sklearn_tags__(self):
        tags = super().__sklearn_tags__()
        tags.input_tags.two_d_array, tags.input_tags.one_d_array = True, False
        tags.target_tags.required = False  # the simulation supplies the targets
        return tags


def failed_checks(estimator):
    """The names and errors of the checks that an adapted estimator fails. Nearly the whole suite must have run."""
    results = check_estimator(estimator, on_fail=None, on_skip=None)
    assert sum(result["status"] != "skipped" for result in results) >= 38
    return {result["check_name"]: result["exception"] for result in results if result["status"] == "failed"}


def check_adapted(estimator):
    assert failed_checks(estimator) == {}
