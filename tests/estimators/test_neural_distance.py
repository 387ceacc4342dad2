import json
import pickle

import numpy as np
import pytest
import safetensors.torch
import torch
from sklearn.base import clone
from sklearn.exceptions import NotFittedError
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import make_pipeline
from sklearn.utils.estimator_checks import check_estimator
from skorch.callbacks import Callback

import skphylo as ph
from skphylo import InputError, NeuralDistanceEstimator
from skphylo.networks import ARCHITECTURES, new_network, read_tensors, write_tensors
from skphylo.simulation import Simulator
from tests.estimators.adapter import Adapter, check_adapted

pytestmark = pytest.mark.filterwarnings("ignore::skphylo.DataWarning")
X, Y = ph.make_alignments(6, n_taxa=(5, 7), n_sites=(40, 90), diameter=1.0, random_state=0)
PROTEINS, PROTEIN_TREES = ph.make_alignments(2, n_taxa=5, n_sites=50, model="lg", diameter=1.0, random_state=0)


def small(architecture="full_invariant_s", **settings):
    return NeuralDistanceEstimator(
        architecture, **{"width": 8, "depth": 1, "max_epochs": 1, "random_state": 0} | settings
    )


def same(first, second):
    return list(first.transform(X)) == list(second.transform(X))


class AdaptedNetwork(Adapter, NeuralDistanceEstimator):
    pass


class WeightedMismatches(torch.nn.Module):
    def __init__(self):
        super().__init__()
        self.costs = torch.nn.Parameter(1 - torch.eye(5))

    def forward(self, residues, shares):
        return torch.einsum("bisx,bjsy,xy,bs->bij", residues, residues, self.costs, shares)


class Stamp(Callback):
    def on_epoch_end(self, net, **_):
        net.history.record("stamp", len(net.history))


@pytest.mark.filterwarnings("ignore::sklearn.exceptions.SkipTestWarning")
@pytest.mark.parametrize("estimator", [NeuralDistanceEstimator(), NeuralDistanceEstimator(pretrained="auto")])
def test_check_estimator_as_it_is(estimator):
    assert {result["status"] for result in check_estimator(estimator)} == {"passed"}


@pytest.mark.parametrize("architecture", ["pair_counts", "sites_invariant_s"])
def test_the_whole_suite_of_checks(architecture):
    check_adapted(AdaptedNetwork(architecture, width=8, depth=1, max_epochs=1, batch_size=64))


@pytest.mark.parametrize("architecture", ARCHITECTURES)
def test_every_architecture_learns_from_ragged_lists(architecture):
    model = small(architecture, max_epochs=4, lr=0.01).fit(list(X), [tree.to_newick() for tree in Y])
    assert model.history_[-1]["train_loss"] < model.history_[0]["train_loss"]
    assert [matrix.names for matrix in model.predict(X)] == [alignment.names for alignment in X]
    assert same(model, pickle.loads(pickle.dumps(model)))


def test_a_stream_trains_a_pipeline_step():
    model = small(spatial=True, epoch_size=3).fit(Simulator("lg_indel", 5, 40))
    trees = ph.NeighborJoining().predict(model.transform(PROTEINS))
    errors = [ph.robinson_foulds(*pair, normalize=True) for pair in zip(trees, PROTEIN_TREES, strict=True)]
    assert model.score(PROTEINS, PROTEIN_TREES) == -np.mean(errors)
    assert model.network_.options["spatial"]


def test_a_grid_search_varies_the_options(tmp_path):
    grid = {"architecture": ["full_attention_s"], "heads": np.array([2]), "output": ["euclidean", "inner_product"]}
    grid = {f"neuraldistanceestimator__{name}": values for name, values in (grid | {"loss": ["mae"]}).items()}
    search = GridSearchCV(make_pipeline(small(), ph.NeighborJoining()), grid, scoring=ph.rf_scorer, cv=2).fit(X, Y)
    assert np.isfinite(search.cv_results_["mean_test_score"]).all()
    search.best_estimator_[0].save(tmp_path / "best")
    assert same(NeuralDistanceEstimator(pretrained=tmp_path / "best"), search.best_estimator_[0])


def test_embeddings_covariances_and_rooted_trees():
    model = small(output="inner_product", loss="von_neumann").fit(X, Y)
    z, c, tree = model.embeddings(X)[0], model.covariances(X)[0], model.rooted_trees(X)[0]
    np.testing.assert_allclose(np.einsum("isc,jsc->ij", z, z), c)
    np.testing.assert_allclose(model.transform(X)[0].values, c.diagonal() + c.diagonal()[:, None] - 2 * c, atol=1e-6)
    assert tree.rooted
    assert tree.names == X[0].names
    with pytest.raises(InputError, match="only the output 'inner_product'"):
        small().fit(X, Y).covariances(X)
    with pytest.raises(InputError, match="end in _s"):
        NeuralDistanceEstimator(pretrained="auto").embeddings(X)


@pytest.mark.parametrize("module", [WeightedMismatches(), new_network("pair_invariant_p", "dna", width=4)])
def test_a_copy_of_a_module_is_trained_with_the_callbacks(module):
    before = torch.nn.utils.parameters_to_vector(module.parameters()).clone()
    model = (
        clone(small(module=module, loss="mae", max_epochs=3, callbacks=[Stamp()])).set_params(module=module).fit(X, Y)
    )
    assert torch.nn.utils.parameters_to_vector(module.parameters()).equal(before)
    assert [row["stamp"] for row in model.history_] == [1, 2, 3]
    assert model.history_[-1]["train_loss"] < model.history_[0]["train_loss"]
    assert ph.DistanceMatrix(X[0].names, model.transform(X)[0].values).values.max() > 0


def test_ctrl_c_leaves_the_estimator_unfitted_and_a_second_fit_resumes(tmp_path):
    class Interrupt(Callback):
        def on_epoch_begin(self, net, **_):
            if len(net.history) == 2:
                raise KeyboardInterrupt

    model = small(max_epochs=3, checkpoint=tmp_path / "run", callbacks=[Interrupt()])
    with pytest.raises(KeyboardInterrupt):
        model.fit(X, Y)
    with pytest.raises(NotFittedError):
        model.transform(X)
    model.set_params(callbacks=[Stamp()]).fit(X, Y)
    assert [row.get("stamp") for row in model.history_] == [None, 2, 3]
    assert same(model, small(max_epochs=3).fit(X, Y))


def test_pretrained_weights_survive_clone_and_fit_tunes_a_copy():
    model, mixed = NeuralDistanceEstimator(pretrained="auto", max_epochs=1, lr=1e-5), [X[0], PROTEINS[0]]
    expected = [ph.pairwise_distances(alignment) for alignment in mixed]
    assert list(clone(model).transform(mixed)) == expected
    tuned = model.fit(X, Y).transform(X)[0]
    assert 0 < np.abs(tuned.values - expected[0].values).max() < 0.05
    assert list(clone(model).transform(mixed)) == expected


def test_a_weights_file_restores_the_network_and_records_the_recipe(tmp_path):
    model = small("pair_counts", loss="mae").fit(X, Y)
    model.save(tmp_path / "weights")
    assert same(model, NeuralDistanceEstimator(pretrained=tmp_path / "weights"))
    header = read_tensors(tmp_path / "weights")[1]
    assert (header["format_version"], header["architecture"], header["recipe"]["loss"]) == (1, "pair_counts", "mae")
    with pytest.raises(InputError, match="cannot rebuild your own"):
        small(module=WeightedMismatches()).fit(X, Y).save(tmp_path / "own")


def test_bad_weights_files_are_named(tmp_path):
    small().fit(X, Y).save(tmp_path / "good")
    tensors, header = read_tensors(tmp_path / "good")
    (tmp_path / "cut").write_bytes((tmp_path / "good").read_bytes()[:-9])
    torch.save(tensors, tmp_path / "pickled")
    safetensors.torch.save_file(tensors, tmp_path / "foreign", {"other": json.dumps(header)})
    write_tensors(tmp_path / "newer", tensors, header | {"format_version": 2})
    write_tensors(tmp_path / "wider", tensors, header | {"options": {"width": 9}})
    messages = dict.fromkeys(["cut", "pickled", "foreign"], "not a skphylo weights file")
    for name, message in (messages | {"newer": "has format version 2", "wider": "holds no distance network"}).items():
        with pytest.raises(InputError, match=f"{name}: {message}"):
            NeuralDistanceEstimator(pretrained=tmp_path / name).transform(X)
    with pytest.raises(FileNotFoundError, match="absent"):
        NeuralDistanceEstimator(pretrained=tmp_path / "absent").transform(X)
    with pytest.raises(InputError, match="network is for dna, but the alignment is protein"):
        NeuralDistanceEstimator(pretrained=tmp_path / "good").transform(PROTEINS)


@pytest.mark.parametrize(
    ("settings", "data", "message"),
    [
        ({}, (X,), "give a tree for each alignment"),
        ({}, (X, Y[:2]), "6 alignments, but 2 trees"),
        ({}, ([X[0], PROTEINS[0]], [Y[0], PROTEIN_TREES[0]]), "mix DNA and protein"),
        ({}, (Simulator(), Y), "brings its own trees"),
        ({"validation": X}, (X, Y), "must be a pair"),
        ({"validation": (PROTEINS, PROTEIN_TREES)}, (X, Y), "network is for dna"),
        ({"architecture": "pair_counts", "spatial": True}, (X, Y), "has no option spatial"),
        ({"module": WeightedMismatches}, (X, Y), "must be an instance"),
        ({"module": WeightedMismatches(), "pretrained": "dna"}, (X, Y), "either pretrained or module"),
        ({"module": torch.nn.CosineSimilarity(0)}, ([ph.Alignment("abcd", "ACGT")], ["(a,b,(c,d));"]), "of shape"),
    ],
)
def test_mistakes_are_named(settings, data, message):
    with pytest.raises(InputError, match=message):
        small(**settings).fit(*data)
