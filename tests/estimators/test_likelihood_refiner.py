import pytest
from sklearn.exceptions import NotFittedError
from sklearn.pipeline import make_pipeline
from sklearn.utils.estimator_checks import check_estimator

import skphylo as ph
from tests.estimators.adapter import Adapter, check_adapted

pytestmark = pytest.mark.filterwarnings("ignore::skphylo.exceptions.DataWarning")
ALIGNMENTS, TREES = ph.make_alignments(8, n_taxa=(6, 12), n_sites=150, random_state=0)


class AdaptedRefiner(Adapter, ph.LikelihoodRefiner):
    pass


def test_scikit_learn_checks():
    check_estimator(ph.LikelihoodRefiner())
    check_adapted(AdaptedRefiner())


def test_the_trees_are_those_of_the_function():
    assert list(ph.LikelihoodRefiner(n_jobs=2).predict(ALIGNMENTS)) == [ph.infer_tree(a) for a in ALIGNMENTS]
    classic = ph.LikelihoodRefiner(make_pipeline(ph.PairwiseDistance("k2p"), ph.NeighborJoining()))
    for result, alignment in zip(classic.reconstruct(ALIGNMENTS), ALIGNMENTS, strict=True):
        assert result[::2] == ph.reconstruct(alignment, "k2p")[::2]


def test_it_needs_a_fit_only_if_its_estimator_does():
    model = make_pipeline(ph.NeuralDistanceEstimator(width=8, max_epochs=1), ph.NeighborJoining())
    with pytest.raises(NotFittedError):
        ph.LikelihoodRefiner(model).predict(ALIGNMENTS)
    assert ph.LikelihoodRefiner(model).fit(ALIGNMENTS, TREES).score(ALIGNMENTS, TREES) > -0.5
    assert not hasattr(model[0], "network_")
    assert len(ph.LikelihoodRefiner(model.fit(ALIGNMENTS, TREES)).predict(ALIGNMENTS)) == 8
