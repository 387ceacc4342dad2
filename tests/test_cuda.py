"""Networks on a GPU, with the CPU as the oracle. Skipped where there is none."""

import numpy as np
import pytest
import torch
from skorch.callbacks import Callback

import skphylo as ph
from skphylo.cli import main
from skphylo.networks import ARCHITECTURES, LOSSES, load_network

pytestmark = [
    pytest.mark.skipif(not torch.cuda.is_available(), reason="needs a GPU"),
    pytest.mark.filterwarnings("ignore::skphylo.exceptions.DataWarning"),
]


@pytest.fixture(scope="module")
def data():
    return ph.make_alignments(8, n_taxa=8, n_sites=150, diameter=1, random_state=0)


def trained(data, device, architecture="pair_counts", **options):
    options = {"width": 8, "max_epochs": 3, "batch_size": 4, "lr": 1e-3, "random_state": 0} | options
    return ph.NeuralDistanceEstimator(architecture, device=device, **options).fit(*data)


def assert_alike(first, second, alignment):
    np.testing.assert_allclose(*([row["train_loss"] for row in m.history_] for m in (first, second)), rtol=0.01)
    np.testing.assert_allclose(*(m.transform([alignment])[0].values for m in (first, second)), rtol=0.01, atol=1e-4)


@pytest.mark.parametrize(("model", "n_taxa"), [("hky", 20), ("lg_indel", 20), ("hky", 1200)])
def test_shipped_distances(model, n_taxa):
    alignments, _ = ph.make_alignments(1, n_taxa=n_taxa, n_sites=500, model=model, clock="none", random_state=0)
    [found] = ph.NeuralDistanceEstimator(pretrained="auto", device="cuda", n_jobs=2).transform(alignments)
    np.testing.assert_allclose(found.values, ph.pairwise_distances(alignments[0]).values, rtol=1e-3, atol=1e-5)


@pytest.mark.parametrize(
    ("architecture", "spatial"),
    [(name, False) for name in ARCHITECTURES] + [("sites_invariant_s", True), ("full_attention_sp", True)],
)
def test_every_architecture_trains_and_its_file_opens_on_the_cpu(architecture, spatial, data, tmp_path):
    gpu, cpu = (trained(data, device, architecture, spatial=spatial) for device in ("cuda", "cpu"))
    assert gpu.network_.device.type == "cuda"
    assert_alike(gpu, cpu, data[0][0])
    gpu.save(tmp_path / "weights")
    reopened = ph.pairwise_distances(data[0][0], weights=tmp_path / "weights")
    np.testing.assert_allclose(reopened.values, gpu.transform(data[0])[0].values, rtol=5e-3, atol=1e-5)


@pytest.mark.parametrize("loss", LOSSES)
def test_every_loss(loss, data):
    gpu, cpu = (trained(data, d, "full_invariant_s", output="inner_product", loss=loss) for d in ("cuda", "cpu"))
    assert_alike(gpu, cpu, data[0][0])
    for method in ("embeddings", "covariances"):
        np.testing.assert_allclose(*(getattr(model, method)(data[0])[0] for model in (gpu, cpu)), atol=0.02)


class Interrupt(Callback):
    def on_epoch_begin(self, net, **_):
        if len(net.history) == 2:
            raise KeyboardInterrupt


@pytest.mark.parametrize("devices", [("cuda", "cuda"), ("cuda", "cpu"), ("cpu", "cuda")])
def test_a_checkpoint_resumes_on_either_device(devices, data, tmp_path):
    options = {"validation": data, "patience": 3}
    with pytest.raises(KeyboardInterrupt):
        trained(data, devices[0], checkpoint=tmp_path / "run", callbacks=[Interrupt()], **options)
    resumed = trained(data, devices[1], checkpoint=tmp_path / "run", **options)
    assert_alike(resumed, trained(data, "cpu", **options), data[0][0])


def test_random_numbers_on_the_gpu_follow_the_seed_and_leave_the_global_state(data):
    class Draw(Callback):
        def on_batch_end(self, net, **_):
            draws.append(torch.rand((), device="cuda").item())

    draws = []
    for seed in (1, 2):
        torch.cuda.manual_seed(seed)
        state = torch.cuda.get_rng_state()
        trained(data, "cuda", callbacks=[Draw()])
        ph.infer_tree(data[0][0], weights=load_network("dna"))
        assert torch.equal(torch.cuda.get_rng_state(), state)
    assert draws[: len(draws) // 2] == draws[len(draws) // 2 :]


def test_the_command(tmp_path):
    (tmp_path / "recipe.toml").write_text(
        '[a]\nmax_epochs = 1\nepoch_size = 16\ndata = [{ model = "hky", n_taxa = 6 }]'
    )
    assert main(["train", str(tmp_path / "recipe.toml"), "-o", str(tmp_path), "--device", "cuda"]) == 0
    assert load_network(tmp_path / "a.safetensors").weigh_pairs.weight.any()
