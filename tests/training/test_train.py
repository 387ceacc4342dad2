import numpy as np
import pytest
import torch
from skorch.callbacks import Callback, EarlyStopping, LRScheduler

from skphylo import Alignment, InputError, Tree, make_alignments, neighbor_joining, robinson_foulds
from skphylo.inference import network_distances
from skphylo.networks import new_network, save_network
from skphylo.simulation import Simulator
from skphylo.training import StopTraining, train

EXAMPLES = list(zip(*make_alignments(8, n_taxa=(5, 7), n_sites=(40, 90), diameter=1.5, random_state=0), strict=True))
STREAM = Simulator("hky", (5, 7), (40, 90), diameter=1.5)


def small(architecture="full_invariant_s", seed=0):
    return new_network(architecture, "dna", seed, width=8, depth=1)


def same_weights(first, second):
    return all(weights.equal(second[name]) for name, weights in first.items())


class RaiseIn(Callback):
    def __init__(self, epoch, error=KeyboardInterrupt):
        self.epoch, self.error = epoch, error

    def on_batch_end(self, net, **_):
        if len(net.history) == self.epoch:
            raise self.error


class Watch(Callback):
    def __init__(self):
        self.rates, self.shapes, self.weights = [], [], []

    def on_batch_end(self, net, batch, **_):
        self.rates.append(net.optimizer_.param_groups[0]["lr"])
        self.shapes.append(tuple(batch[1]["distances"].shape))

    def on_epoch_end(self, net, **_):
        self.weights.append({name: weights.clone() for name, weights in net.module_.state_dict().items()})


def script_validation(monkeypatch, errors):
    errors = iter(errors)
    monkeypatch.setattr("skphylo.training._callbacks.robinson_foulds", lambda *_, **__: next(errors))


def test_an_epoch_of_a_ragged_list_has_each_alignment_once():
    train(small(), EXAMPLES, max_epochs=1, batch_size=2, callbacks=[watch := Watch()])
    seen = sorted(n_rows for size, n_rows, _ in watch.shapes for _ in range(size))
    assert seen == sorted(len(set(alignment.sequences)) for alignment, _ in EXAMPLES)
    assert len(set(seen)) > 1
    assert max(size for size, _, _ in watch.shapes) == 2


def test_a_stream_gives_fresh_alignments_in_every_epoch():
    drawn = []

    class Recorded:
        alphabet = STREAM.alphabet

        def draw(self, rng):
            drawn.append(STREAM.draw(rng))
            return drawn[-1]

    assert [row["epoch"] for row in train(small(), Recorded(), max_epochs=3, epoch_size=4)] == [1, 2, 3]
    assert len({alignment.sequences for alignment, _ in drawn}) == len(drawn) == 12


def test_the_learning_rate_falls_as_a_cosine_unless_a_scheduler_is_given():
    settings = {"max_epochs": 2, "batch_size": 1, "lr": 0.01, "optimizer": "adam"}
    train(small(), EXAMPLES, **settings, callbacks=[watch := Watch()])
    np.testing.assert_allclose(watch.rates, 0.005 * (1 + np.cos(np.pi * np.arange(16) / 16)))
    train(small(), EXAMPLES, **settings, callbacks=[LRScheduler("StepLR", step_size=1, gamma=0.5), watch := Watch()])
    assert watch.rates == [0.01] * 8 + [0.005] * 8


@pytest.mark.parametrize(
    ("architecture", "data", "optimizer"),
    [
        ("pair_counts", STREAM, "muon"),
        ("hybrid_attention_sp", EXAMPLES, "adam"),
        ("full_invariant_s", EXAMPLES, "muon"),
    ],
)
def test_an_interrupted_run_resumes_exactly(architecture, data, optimizer, tmp_path):
    settings = {"max_epochs": 4, "epoch_size": 4, "optimizer": optimizer, "validation": EXAMPLES[:3], "patience": 9}
    expected = train(unbroken := small(architecture), data, **settings, callbacks=[watch := Watch()])
    with pytest.raises(KeyboardInterrupt):
        train(small(architecture), data, **settings, checkpoint=tmp_path / "run", callbacks=[RaiseIn(3)])
    for n_left in (2, 0):
        rest, resumed = Watch(), small(architecture)
        history = train(resumed, data, **settings, checkpoint=tmp_path / "run", callbacks=[rest])
        assert len(rest.weights) == n_left
        assert all(map(same_weights, rest.weights, watch.weights[2:]))
        assert same_weights(resumed.state_dict(), unbroken.state_dict())
        assert [row | {"dur": 0} for row in history] == [row | {"dur": 0} for row in expected]


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"lr": 1e-4}, "settings"),
        ({"data": EXAMPLES[::-1]}, "data"),
        ({"network": small("sites_invariant_s")}, "network"),
        ({"network": small(seed=1)}, "starting weights"),
    ],
)
def test_the_checkpoint_of_another_run_is_refused_and_kept(change, message, tmp_path):
    settings = {"data": EXAMPLES, "max_epochs": 1, "checkpoint": tmp_path / "run"}
    train(small(), **settings)
    saved = (tmp_path / "run").read_bytes()
    with pytest.raises(InputError, match=f"from a run with other {message}"):
        train(**{"network": small()} | settings | change)
    assert (tmp_path / "run").read_bytes() == saved


def test_other_files_are_no_checkpoints(tmp_path):
    save_network(small(), tmp_path / "weights")
    (tmp_path / "notes").write_text("not to be lost")
    for name, message in [("weights", "is no checkpoint"), ("notes", "not a skphylo weights file")]:
        with pytest.raises(InputError, match=message):
            train(small(), EXAMPLES, checkpoint=tmp_path / name)


def test_the_validation_error_is_that_of_the_trees():
    history = train(network := small(), EXAMPLES[:4], max_epochs=1, validation=EXAMPLES[4:])
    errors = [robinson_foulds(neighbor_joining(network_distances(network, a)), t, True) for a, t in EXAMPLES[4:]]
    assert history[0]["valid_rf"] == pytest.approx(np.mean(errors))
    assert any(errors)


@pytest.mark.parametrize(("max_epochs", "n_epochs"), [(9, 4), (3, 3)])
def test_patience_restores_the_best_weights(max_epochs, n_epochs, monkeypatch):
    script_validation(monkeypatch, [0.5, 0.2, 0.3, 0.2, 0.1])
    network, watch = small(), Watch()
    history = train(network, EXAMPLES, max_epochs=max_epochs, validation=EXAMPLES[:1], patience=2, callbacks=[watch])
    assert [row["valid_rf"] for row in history] == [0.5, 0.2, 0.3, 0.2][:n_epochs]
    matches = [same_weights(network.state_dict(), weights) for weights in watch.weights]
    assert matches == [False, True, False, False][:n_epochs]


def test_skorch_stops_early_quietly_but_ctrl_c_still_raises(monkeypatch):
    script_validation(monkeypatch, [0.5, 0.2, 0.3, 0.3, 0.5, 0.6])
    network, watch, stop = small(), Watch(), EarlyStopping("valid_rf", patience=2, load_best=True)
    assert len(train(network, EXAMPLES, validation=EXAMPLES[:1], callbacks=[watch, stop])) == 4
    assert same_weights(network.state_dict(), watch.weights[1])
    with pytest.raises(KeyboardInterrupt):
        train(small(), EXAMPLES, validation=EXAMPLES[:1], callbacks=[stop, RaiseIn(1)])


def test_a_callback_can_end_the_run():
    assert len(train(small(), EXAMPLES, callbacks=[RaiseIn(2, StopTraining)])) == 2


def test_the_seed_decides_and_the_global_state_is_left_alone():
    state, networks = torch.get_rng_state(), [small() for _ in range(3)]
    for network, seed in zip(networks, (1, 1, 2), strict=True):
        train(network, STREAM, max_epochs=1, epoch_size=4, seed=seed)
    assert [same_weights(networks[0].state_dict(), other.state_dict()) for other in networks[1:]] == [True, False]
    assert torch.get_rng_state().equal(state)


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"patience": 2}, "needs a validation set"),
        ({"batch_size": 0}, "must be positive"),
        ({"optimizer": "sgd"}, "optimizer must be one of"),
        ({"data": Simulator("lg", 5, 20)}, "network is for dna"),
        ({"data": []}, "four distinct sequences"),
        ({"data": [(Alignment("abcd", "AACG"), Tree.from_newick("(a,b,(c,d));"))]}, "four distinct sequences"),
        ({"data": [(Alignment("abcd", "ACGT"), Tree.from_newick("(a,b,(c,e));"))]}, "lacks the taxa 'd'"),
        ({"loss": lambda prediction, _: prediction.distances.sum() * np.nan}, "loss became nan in epoch 1"),
    ],
)
def test_what_cannot_be_trained_is_refused(settings, message):
    with pytest.raises(InputError, match=message):
        train(small(), **{"data": EXAMPLES} | settings)
