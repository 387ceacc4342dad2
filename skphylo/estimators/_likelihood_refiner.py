"""Refinement by likelihood as a meta-estimator."""

from typing import Any, Self

import numpy as np
from sklearn.base import MetaEstimatorMixin, clone
from sklearn.pipeline import Pipeline, make_pipeline
from sklearn.utils import Tags, get_tags

from skphylo.estimators._base import PhyloEstimator, TreeScoreMixin
from skphylo.estimators._neighbor_joining import NeighborJoining
from skphylo.estimators._neural_distance import NeuralDistanceEstimator
from skphylo.estimators._samples import as_samples, map_threaded
from skphylo.inference import refine_tree
from skphylo.io import as_alignment


class LikelihoodRefiner(TreeScoreMixin, MetaEstimatorMixin, PhyloEstimator):
    """Improve another estimator's trees by likelihood, and give each internal edge a calibrated support.

    :func:`~skphylo.refine_tree` describes the method. It needs a fit only if `estimator` does.

    Parameters
    ----------
    estimator : estimator, optional
        Anything whose ``predict`` turns alignments into trees, fitted or not. By default, the shipped networks and
        balanced minimum evolution, so that the trees are those of :func:`~skphylo.infer_tree`.
    n_jobs : int, optional
        How many alignments to refine at once, through joblib. A single one is shared among as many threads.

    Attributes
    ----------
    estimator_ : estimator
        The clone that `fit` fitted.

    Examples
    --------
    >>> from skphylo import make_alignments
    >>> alignments, _ = make_alignments(2, n_taxa=8, n_sites=200, random_state=0)
    >>> LikelihoodRefiner().predict(alignments)[0]
    Tree(8 tips, unrooted)
    """

    def __init__(self, estimator: Any = None, *, n_jobs: int | None = None) -> None:
        self.estimator = estimator
        self.n_jobs = n_jobs

    def fit(self, X: Any, y: Any = None) -> Self:
        """Fit a clone of `estimator`. The default is used as it is shipped."""
        if self.estimator is None:
            as_samples(X, as_alignment)
        self.estimator_ = self._estimator() if self.estimator is None else clone(self.estimator).fit(X, y)
        return self

    def predict(self, X: Any) -> np.ndarray:
        """The refined `Tree` of each alignment, in a 1-D object array."""
        return np.fromiter((result.tree for result in self.reconstruct(X)), object)

    def reconstruct(self, X: Any) -> np.ndarray:
        """For each alignment, the refined tree with its model and log-likelihood, as a `Reconstruction`."""
        alignments, estimator = as_samples(X, as_alignment), getattr(self, "estimator_", self._estimator())
        if isinstance(estimator, Pipeline) and len(estimator) > 1 and _is_shipped(estimator[0]):
            learned = estimator[0].transform(alignments)  # the refinement needs these too
            starts = estimator[1:].predict(learned)
        else:
            learned, starts = [None] * len(alignments), estimator.predict(alignments)
        jobs = np.fromiter(zip(alignments, starts, learned, strict=True), object)
        return map_threaded(lambda job, n_jobs: refine_tree(*job[:2], learned=job[2], n_jobs=n_jobs), jobs, self.n_jobs)

    def _estimator(self) -> Any:
        if self.estimator is not None:
            return self.estimator
        return make_pipeline(
            NeuralDistanceEstimator(pretrained="auto", n_jobs=self.n_jobs), NeighborJoining("bme", n_jobs=self.n_jobs)
        )

    def __sklearn_tags__(self) -> Tags:
        tags, estimator = super().__sklearn_tags__(), self._estimator()
        steps = estimator if isinstance(estimator, Pipeline) else [estimator]
        tags.requires_fit = any(get_tags(step).requires_fit for step in steps if step not in (None, "passthrough"))
        return tags


def _is_shipped(step: Any) -> bool:
    return isinstance(step, NeuralDistanceEstimator) and step.pretrained == "auto" and not hasattr(step, "network_")
