import pickle

import numpy as np
import pytest
from joblib import parallel_config
from sklearn import config_context
from sklearn.base import clone
from sklearn.model_selection import GridSearchCV, cross_val_score
from sklearn.pipeline import make_pipeline
from sklearn.utils.estimator_checks import check_estimator

import skphylo as ph
from skphylo.distances import classic_distances
from skphylo.io import to_dendropy
from tests.estimators.adapter import Adapter, check_adapted, failed_checks

pytestmark = pytest.mark.filterwarnings("ignore:.*saturated")


class AdaptedDistance(Adapter, ph.PairwiseDistance):
    pass


class AdaptedJoining(Adapter, ph.NeighborJoining):
    def to_sample(self, alignment):
        return classic_distances(alignment, "hamming")


class Reversing(ph.PairwiseDistance):
    def transform(self, X):
        return super().transform(X)[::-1]


class Forgetful(ph.PairwiseDistance):
    def fit(self, X, y=None):
        self.distance = "hamming"
        return self


class AdaptedReversing(Adapter, Reversing):
    pass


class AdaptedForgetful(Adapter, Forgetful):
    pass


@pytest.fixture(scope="module")
def data():
    pairs = [ph.make_alignments(2, n_taxa=n, n_sites=40 * n, model="hky", random_state=n) for n in (6, 9, 12)]
    return [[sample for pair in pairs for sample in pair[side]] for side in (0, 1)]


@pytest.mark.filterwarnings("ignore::sklearn.exceptions.SkipTestWarning")
@pytest.mark.parametrize("estimator", [ph.PairwiseDistance(), ph.NeighborJoining()], ids=repr)
def test_check_estimator_as_it_is(estimator):
    check_estimator(estimator)


@pytest.mark.parametrize("estimator", [AdaptedDistance(), AdaptedJoining()], ids=repr)
def test_check_estimator_through_the_adapter(estimator):
    check_adapted(estimator)


@pytest.mark.parametrize(
    ("estimator", "check"),
    [
        (AdaptedReversing(), "check_methods_subset_invariance"),
        (AdaptedForgetful(), "check_estimators_overwrite_params"),
    ],
)
def test_the_adapter_catches_planted_bugs(estimator, check):
    assert check in failed_checks(estimator)


def test_a_pipeline_needs_no_fit_and_equals_the_functions(data):
    model = make_pipeline(ph.PairwiseDistance("k2p", gamma=2.0), ph.NeighborJoining("bionj"))
    predicted = pickle.loads(pickle.dumps(clone(model))).predict(data[0])
    assert predicted.dtype == object
    assert list(predicted) == [ph.neighbor_joining(classic_distances(x, "k2p", gamma=2.0), "bionj") for x in data[0]]


def test_a_global_choice_of_data_frames_leaves_the_samples_alone(data):
    with config_context(transform_output="pandas"):
        assert isinstance(ph.PairwiseDistance().fit_transform(data[0])[0], ph.DistanceMatrix)


def test_jobs_and_backends_change_nothing(data):
    def predict(n_jobs, alignments=data[0]):
        return list(
            make_pipeline(ph.PairwiseDistance(n_jobs=n_jobs), ph.NeighborJoining(n_jobs=n_jobs)).predict(alignments)
        )

    assert predict(2) == predict(None)
    assert predict(2, data[0][:1]) == predict(None)[:1]
    with parallel_config("threading", n_jobs=2):
        assert predict(None) == predict(1)


def test_the_score_is_minus_the_mean_normalized_distance():
    true = ph.Tree.from_newick("((a:1,b:1):1,c:1,(d:1,e:1):1);")
    X, y = [true.distances()] * 3, [true, "((a,c),b,(e,d));", to_dendropy("((a,d),c,(b,e));")]
    model = ph.NeighborJoining()
    assert model.score(X, y) == ph.rf_scorer(model, X, y) == -0.5
    assert model.score(X, y, [2, 2, 0]) == ph.rf_scorer(model, X, y, sample_weight=[2, 2, 0]) == -0.25
    with pytest.raises(ph.InputError, match="2 reference trees for 3 samples"):
        model.score(X, y[:2])


def test_model_selection_on_ragged_samples(data):
    model = make_pipeline(ph.PairwiseDistance(), ph.NeighborJoining())
    grid = {"pairwisedistance__distance": ["hamming", "tn93"], "neighborjoining__method": ["nj", "bme"]}
    search = GridSearchCV(model, grid, scoring=ph.rf_scorer, cv=2, error_score="raise").fit(*data)
    assert -0.5 < search.best_score_ <= 0
    assert np.mean(cross_val_score(search.best_estimator_, *data, cv=2)) == pytest.approx(search.best_score_)


def test_bad_input_is_named(data):
    alignment, protein = data[0][0], ph.Alignment("ab", ["MKLF", "MKIF"])
    for X, message in [
        (alignment, "wrap a single one in a list"),
        ("gene.fasta", "wrap a single one in a list"),
        (np.ones((3, 3)), "expected a sequence of samples"),
        ([], "no samples"),
        ([alignment, "gene.fasta"], "sample 1: .* call read_alignment"),
        ([alignment, protein], "sample 1: k2p is a dna distance"),
    ]:
        with pytest.raises(ph.InputError, match=message):
            ph.PairwiseDistance("k2p").transform(X)
    with pytest.raises(ph.InputError, match="one of hamming, jc69"):
        ph.PairwiseDistance("jc").fit([alignment])
    with pytest.raises(ph.InputError, match="one of nj, bionj, bme"):
        ph.NeighborJoining("upgma").fit([classic_distances(alignment, "jc69")])
    with pytest.raises(ph.InputError, match="sample 0: expected a distance matrix"):
        ph.NeighborJoining().predict([alignment])
