import numpy as np
import pytest
import torch
from scipy.linalg import logm
from scipy.spatial.distance import squareform

from skphylo import Alignment, InputError, Tree, make_alignments
from skphylo.networks import LOSSES, Prediction, Regularized, logdet_divergence, new_network, von_neumann_divergence
from skphylo.training import train
from skphylo.training._batches import Epochs

ON_COVARIANCES = ["covariance_mse", "logdet", "von_neumann"]
ALIGNMENT = Alignment("abcd", ["AAAC", "AACC", "ACCG", "CCGT"])
TREE = Tree.from_newick("((a:1,b:2):1,(c:1,d:1):3);")


def network_and_batch(tree=TREE):
    network = new_network("full_invariant_s", "dna", width=8, output="inner_product")
    return network, *next(iter(Epochs(network, [(ALIGNMENT, tree)], 1, 1, 0)))


def test_losses_on_distances_equal_their_formulas():
    ours, truth = np.random.default_rng(0).random((2, 3, 10))
    errors = np.abs(ours - truth)
    expected = {
        "mae": errors.mean(),
        "mse": (errors**2).mean(),
        "l21": np.sqrt((errors**2).mean(axis=1)).mean(),
        "smooth_max": np.average(errors, axis=1, weights=np.exp(10 * errors)).mean(),
    }
    ours, truth = (torch.tensor(np.array([squareform(row) for row in side])) for side in (ours, truth))
    found = {name: LOSSES[name](Prediction(ours), {"distances": truth}).item() for name in expected}
    assert found == pytest.approx(expected)
    penalty = von_neumann_divergence((-2 * ours).exp(), (-2 * truth).exp()).mean().item() / 5
    regularized = Regularized("mse", "von_neumann", gamma=2, weight=3)(Prediction(ours), {"distances": truth})
    assert regularized.item() == pytest.approx(expected["mse"] + 3 * penalty)


def test_divergences_equal_their_formulas():
    x, y = (z @ z.T for z in np.random.default_rng(0).normal(size=(2, 5, 9)))
    ratio, pair = x @ np.linalg.inv(y), (torch.tensor(x), torch.tensor(y))
    assert logdet_divergence(*pair, 1e-12).item() == pytest.approx(np.trace(ratio) - np.linalg.slogdet(ratio)[1] - 5)
    assert von_neumann_divergence(*pair, 1e-12).item() == pytest.approx(np.trace(x @ (logm(x) - logm(y)) - x + y))
    assert logdet_divergence(7 * pair[0], 7 * pair[1]).item() == pytest.approx(logdet_divergence(*pair).item())


@pytest.mark.parametrize("divergence", [logdet_divergence, von_neumann_divergence])
@pytest.mark.parametrize("x", [np.eye(3), np.ones((3, 3)), np.diag([1.0, -1, -1])], ids=["repeated", "singular", "not"])
def test_divergences_have_the_right_gradient_at_awkward_spectra(divergence, x):
    y = torch.tensor([[2.0, 1, 0], [1, 2, 0], [0, 0, 3]])
    assert divergence(torch.tensor(x), y) > 0
    assert torch.autograd.gradcheck(lambda z: divergence((z + z.T) / 2, y), torch.tensor(x, requires_grad=True))


@pytest.mark.parametrize("name", sorted(set(LOSSES) - {"edge"}))
def test_the_truth_has_no_loss(name):
    network, _, targets = network_and_batch()
    order = np.argsort(network.encode(ALIGNMENT).rows)
    shared = torch.tensor([[2.0, 1, 0, 0], [1, 3, 0, 0], [0, 0, 4, 3], [0, 0, 3, 4]])[order][:, order]
    paths = torch.tensor(TREE.distances().values)[order][:, order]
    assert LOSSES[name](Prediction(paths[None], covariance=shared[None]), targets).item() == pytest.approx(0, abs=1e-6)
    assert LOSSES[name](Prediction(2 * paths[None], covariance=2 * shared[None]), targets) > 1e-3


@pytest.mark.parametrize("name", LOSSES)
@pytest.mark.parametrize("newick", ["((a:0,b:0):0,(c:0,d:0):0);", "((a:1,b:1):0,(c:1,d:1):0);"])
def test_identical_sequences_and_repeated_eigenvalues_stay_finite(name, newick):
    _, inputs, targets = network_and_batch(Tree.from_newick(newick))
    for output in ["inner_product"] if name in ON_COVARIANCES else ["sitewise", "euclidean", "inner_product"]:
        network = new_network("full_invariant_s", "dna", width=8, output=output)
        for codes in (torch.zeros_like(inputs["codes"]), torch.arange(4).view(1, 4, 1).expand(1, 4, 4)):
            loss = LOSSES[name](network(codes, inputs["shares"]), targets)
            loss.backward()
            assert loss.isfinite()
            assert all(w.grad.isfinite().all() for key, w in network.named_parameters() if key != "temperature")


@pytest.mark.parametrize("name", LOSSES)
def test_training_lowers_each_loss(name):
    examples = list(zip(*make_alignments(4, n_taxa=6, n_sites=100, diameter=2, random_state=0), strict=True))
    network = new_network("full_invariant_s", "dna", width=8, output="inner_product")
    history = train(network, examples, loss=name, max_epochs=6, lr=0.02)
    assert history[-1]["train_loss"] < 0.97 * history[0]["train_loss"]


@pytest.mark.parametrize(
    ("output", "loss", "newick", "message"),
    [
        *(("euclidean", name, TREE.to_newick(), "output='inner_product'") for name in ON_COVARIANCES),
        ("inner_product", "logdet", "(a:1,b:1,(c:1,d:1):1);", "needs rooted trees"),
        ("euclidean", "mae", "((a,b),(c,d));", "needs a length on every edge"),
        ("euclidean", Regularized(gamma=0), TREE.to_newick(), "a positive gamma"),
        ("euclidean", "huber", TREE.to_newick(), "loss must be one of edge"),
    ],
)
def test_a_loss_that_does_not_fit_says_so(output, loss, newick, message):
    with pytest.raises(InputError, match=message):
        train(
            new_network("sites_invariant_s", "dna", output=output), [(ALIGNMENT, Tree.from_newick(newick))], loss=loss
        )
