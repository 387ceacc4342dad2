import tomllib

import numpy as np
import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st

from skphylo import Alignment, make_alignments, pairwise_distances
from skphylo.networks import _pair_counts, load_network, read_tensors
from skphylo.networks._weights import SHIPPED

pytestmark = pytest.mark.filterwarnings("ignore::skphylo.exceptions.DataWarning")


@given(st.integers(0, 10**6), st.sampled_from(["realistic_dna", "realistic_protein"]))
def test_the_order_of_taxa_and_sites_changes_nothing(seed, model):
    rng = np.random.default_rng(seed)
    alignment = make_alignments(1, n_taxa=(2, 30), n_sites=(20, 300), model=model, random_state=rng)[0][0]
    shuffled = alignment.take(rng.permutation(alignment.n_taxa), rng.permutation(alignment.n_sites))
    matrix = pairwise_distances(alignment)
    assert pairwise_distances(shuffled).reorder(matrix.names) == matrix


def test_streaming_in_blocks_and_on_threads_gives_the_forward_pass(monkeypatch):
    alignment = make_alignments(1, n_taxa=90, n_sites=300, clock="none", diameter=2, random_state=0)[0][0]
    network = load_network("dna")
    whole = network.predict(alignment)[0].distances[0].numpy()
    np.testing.assert_allclose(
        network.distances(alignment)[0], whole * (network.distances(alignment)[0] > 0), atol=1e-5
    )

    survey = network._survey  # the context is a mean over the first block, so hold it fixed while the blocks change
    with torch.no_grad():
        shared = network._run(
            [network.as_batch(network.encode(alignment).inputs)], [_pair_counts._block(0, 90, 90, 64, network.device)]
        )[1]
    monkeypatch.setattr(_pair_counts, "_BLOCK_PAIRS", 100)
    monkeypatch.setattr(network, "_survey", lambda *_: _pair_counts._Shared(shared.context, shared.depths))
    streamed = network.distances(alignment)[0]
    np.testing.assert_allclose(streamed, whole * (streamed > 0), atol=1e-4)
    assert (streamed > 0).mean() > 0.98
    monkeypatch.setattr(network, "_survey", survey)
    np.testing.assert_array_equal(network.distances(alignment, n_jobs=2)[0], network.distances(alignment)[0])


def test_pairs_beyond_the_band_get_much_the_same_distances_from_the_guide(monkeypatch):
    alignment = make_alignments(1, n_taxa=200, n_sites=1000, clock="none", diameter=1, random_state=0)[0][0]
    monkeypatch.setattr(_pair_counts, "_BLOCK_PAIRS", 500)
    full = pairwise_distances(alignment).values
    monkeypatch.setattr(_pair_counts, "_BAND", 30)
    banded = pairwise_distances(alignment).values
    far = np.abs(banded - full) > 1e-4
    assert 0.1 < far.mean() < 0.4
    assert np.abs(np.log(banded[far] / full[far])).mean() < 0.1
    np.testing.assert_array_equal(banded, banded.T)


@pytest.mark.parametrize("model", ["hky", "lg"])
def test_shipped_distances_are_near_the_true_ones(model):
    alignments, trees = make_alignments(10, n_sites=2000, model=model, diameter=1.5, random_state=0)
    apart = np.triu_indices(20, 1)
    ratios = [
        pairwise_distances(a).values[apart] / t.distances().values[apart]
        for a, t in zip(alignments, trees, strict=True)
    ]
    assert np.median(np.abs(np.log(np.maximum(ratios, 1e-9)))) < 0.3


@pytest.mark.parametrize("rows", [["AC", "AG", "CC", "TT"], ["A---", "-C--", "--G-", "---T"], ["AR", "AY", "AK", "AM"]])
def test_alignments_with_almost_nothing_in_them(rows):
    assert np.isfinite(pairwise_distances(Alignment("abcd", rows)).values).all()


@pytest.mark.parametrize("name", ["dna", "protein", "chooser"])
def test_shipped_weights_are_small_and_record_the_committed_recipe(name, request):
    path = SHIPPED / f"{name}.safetensors"
    assert path.stat().st_size < 2e6
    assert (
        read_tensors(path)[1]["recipe"]
        == tomllib.loads((request.config.rootpath / "recipes/shipped.toml").read_text())[name]
    )
