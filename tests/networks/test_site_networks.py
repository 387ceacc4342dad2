"""The networks that read sites: their symmetries, their outputs and their layers."""

from functools import cache

import numpy as np
import pytest
import torch
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.spatial.distance import cdist

from skphylo import Alignment, DistanceMatrix, InputError, make_alignments
from skphylo.containers import get_alphabet
from skphylo.metrics import triangle_violations
from skphylo.networks import ARCHITECTURES, _layers, load_network, new_network, save_network, site_pattern_compression
from skphylo.networks._p_networks import PairEquivariant

NAMES = [name for name in ARCHITECTURES if name != "pair_counts"]
SPATIAL = [name for name in NAMES if name != "scalar_p"]
SEQUENCE = [name for name in NAMES if name.endswith("_s")]
seeds, alphabets = st.integers(0, 2**31), st.sampled_from(["dna", "protein"])


def scrambled(name, alphabet="dna", **options):
    """A new network gives the Hamming distance whatever its hidden layers do, so every weight is moved."""
    network, generator = new_network(name, alphabet, width=8, depth=2, **options), torch.Generator().manual_seed(0)
    for weights in network.parameters():
        weights.data += 0.08 * torch.randn(weights.shape, generator=generator)
    return network


shared_network = cache(scrambled)


def random_alignment(seed, alphabet="dna", n_taxa=5, n_sites=30):
    """With repeated columns, gaps and ambiguity codes."""
    rng, alphabet = np.random.default_rng(seed), get_alphabet(alphabet)
    columns = rng.integers(alphabet.n_states, size=(n_taxa, 12))
    odd = rng.choice([alphabet.n_states, alphabet.missing], columns.shape)
    columns[1:] = np.where(rng.random(columns.shape) < 0.15, odd, columns)[1:]
    return Alignment.from_codes(map(str, range(n_taxa)), columns[:, rng.integers(12, size=n_sites)], alphabet)


def on_plain_sites(network, codes):
    """Without `encode`, whose sorting would hide any dependence on order."""
    return network(torch.tensor(codes)[None], torch.full((1, codes.shape[1]), 1 / codes.shape[1])).distances[0].detach()


def matrix_of(network, alignment):
    values, rows = network.distances(alignment)
    return values[np.ix_(rows, rows)]


def output_and_gradients(network, alignment):
    network.zero_grad()
    distances = network(**network.as_batch(network.encode(alignment).inputs)).distances
    (distances * torch.arange(distances.numel()).view_as(distances).cos()).sum().backward()
    return distances.detach(), {name: w.grad for name, w in network.named_parameters() if w.grad is not None}


@pytest.mark.parametrize("name", NAMES)
@settings(max_examples=8)
@given(seed=seeds, alphabet=alphabets, n_taxa=st.integers(2, 7), n_sites=st.integers(1, 40))
def test_the_order_of_taxa_and_sites_has_no_effect(name, seed, alphabet, n_taxa, n_sites):
    network, alignment = shared_network(name, alphabet), random_alignment(seed, alphabet, n_taxa, n_sites)
    taxa, sites = map(np.random.default_rng(seed).permutation, (n_taxa, n_sites))
    moved = alignment.take(taxa, sites)
    expected = on_plain_sites(network, alignment.codes)[taxa][:, taxa]
    np.testing.assert_allclose(on_plain_sites(network, moved.codes), expected, atol=1e-5, rtol=0)
    expected = matrix_of(network, alignment)[np.ix_(taxa, taxa)]
    np.testing.assert_allclose(matrix_of(network, moved), expected, atol=1e-5, rtol=0)


@pytest.mark.parametrize("name", SPATIAL)
@settings(max_examples=4)
@given(seed=seeds, alphabet=alphabets)
def test_spatial_layers_see_the_order_of_sites_but_not_of_taxa(name, seed, alphabet):
    network, codes = shared_network(name, alphabet, spatial=True), random_alignment(seed, alphabet).codes
    taxa, sites = map(np.random.default_rng(seed).permutation, codes.shape)
    expected = on_plain_sites(network, codes)
    np.testing.assert_allclose(on_plain_sites(network, codes[taxa]), expected[taxa][:, taxa], atol=1e-5, rtol=0)
    assert (on_plain_sites(network, codes[:, sites]) - expected).abs().max() > 2e-5


@pytest.mark.parametrize("alphabet", ["dna", "protein"])
@pytest.mark.parametrize(
    ("name", "options"),
    [(name, {}) for name in NAMES]
    + [(name, {"output": output}) for name in SEQUENCE[:2] for output in ("euclidean", "inner_product")],
)
def test_site_patterns_give_the_output_and_gradients_of_plain_sites(name, options, alphabet):
    network, alignment = scrambled(name, alphabet, **options), random_alignment(1, alphabet)
    assert network.encode(alignment).inputs["codes"].shape[1] <= 12
    with_patterns = output_and_gradients(network, alignment)
    network.uses_patterns = False
    assert network.encode(alignment).inputs["codes"].shape[1] == 30
    torch.testing.assert_close(output_and_gradients(network, alignment), with_patterns, atol=1e-5, rtol=1e-4)
    assert len(with_patterns[1]) == len(list(network.parameters())) - 1  # all but the temperature


@pytest.mark.parametrize("name", ["full_attention_s", "full_attention_sp", "sites_attention_p"])
def test_working_in_pieces_changes_nothing(name, monkeypatch):
    network, alignment = scrambled(name), random_alignment(2)
    whole = output_and_gradients(network, alignment)
    monkeypatch.setattr(_layers, "PIECE", 150)
    monkeypatch.setattr(_layers, "_MOST_KEPT", 150)
    torch.testing.assert_close(output_and_gradients(network, alignment), whole, atol=1e-5, rtol=1e-4)
    np.testing.assert_allclose(network.distances(alignment)[0], whole[0][0], atol=1e-5)


@pytest.mark.parametrize(("name", "spatial"), [(name, False) for name in NAMES] + [(name, True) for name in SPATIAL])
def test_padding_and_the_rest_of_the_batch_have_no_effect(name, spatial):
    network = shared_network(name, "dna", **({"spatial": True} if spatial else {}))
    short, long = random_alignment(3, n_sites=9).codes, random_alignment(4).codes
    codes, shares = torch.zeros(2, 5, 30, dtype=torch.uint8), torch.zeros(2, 30)
    codes[0, :, :9], codes[1], shares[0, :9], shares[1] = torch.tensor(short), torch.tensor(long), 1 / 9, 1 / 30
    expected = torch.stack([on_plain_sites(network, short), on_plain_sites(network, long)])
    torch.testing.assert_close(network(codes, shares).distances.detach(), expected)


@pytest.mark.parametrize("name", SEQUENCE)
@settings(max_examples=6)
@given(seed=seeds, alphabet=alphabets)
def test_sequence_networks_give_a_metric_or_a_semi_definite_covariance(name, seed, alphabet):
    alignment = random_alignment(seed, alphabet, n_taxa=7)
    for output in ("sitewise", "euclidean", "inner_product"):
        network = shared_network(name, alphabet, output=output)
        points, values = network.embeddings(alignment), matrix_of(network, alignment)
        whole = points.reshape(7, -1)
        if output == "inner_product":
            np.testing.assert_allclose(network.covariance(alignment), whole @ whole.T, atol=1e-12)
            assert np.linalg.eigvalsh(network.covariance(alignment)).min() > -1e-12
            expected = cdist(whole, whole, "sqeuclidean")
        else:
            assert triangle_violations(DistanceMatrix(alignment.names, values)) == 0
            expected = cdist(whole, whole) if output == "euclidean" else sum(cdist(z, z) for z in points.swapaxes(0, 1))
        np.testing.assert_allclose(values, expected, atol=1e-5)


@pytest.mark.parametrize("name", NAMES)
@pytest.mark.parametrize("rows", [["A"], ["AC", "AC"], ["--", "--"], ["A", "C"], ["AC--", "--GT", "ACGT"]])
def test_the_smallest_alignments_give_valid_distances(name, rows):
    alignment = Alignment("abc"[: len(rows)], rows, "dna")
    values = DistanceMatrix(alignment.names, matrix_of(shared_network(name, "dna"), alignment)).values
    np.testing.assert_array_equal(values > 0, [[a != b for a in rows] for b in rows])


@pytest.mark.parametrize("axis", [_layers.ROWS, _layers.SITES])
def test_attention_equals_its_quadratic_form(axis):
    torch.manual_seed(0)
    layer, state = _layers.Attention(6, 3, axis), torch.randn(2, 4, 5, 6, requires_grad=True)
    normed = layer.norm(state).transpose(axis, 2)
    q, k, v = (project(normed).unflatten(-1, (3, 2)) for project in (layer.query, layer.key, layer.value))
    scores = torch.einsum("brihc,brjhc->brhij", torch.nn.functional.elu(q) + 1, torch.nn.functional.elu(k) + 1)
    attended = torch.einsum("brhij,brjhc->brihc", scores / scores.sum(-1, keepdim=True), v).flatten(-2)
    expected, found = state + layer.merge(attended).transpose(axis, 2), layer(state, torch.full((2, 1, 5), 0.2))
    torch.testing.assert_close(found, expected)
    torch.testing.assert_close(*(torch.autograd.grad(result.square().sum(), state) for result in (found, expected)))


def test_a_pair_layer_is_the_matrix_of_equation_2():
    torch.manual_seed(0)
    layer, pair = PairEquivariant(1, 1), torch.randn(2, 7)
    layer.own.bias.data.fill_(0.3)
    w1, w2, w3, w4 = (part.weight.item() for part in (layer.own, layer.other, layer.own_mean, layer.other_mean))
    matrix = np.kron([[w1, w2], [w2, w1]], np.eye(7)) + np.kron([[w3, w4], [w4, w3]], np.full((7, 7), 1 / 7))
    found = layer(pair.view(2, 1, 1, 7, 1), torch.full((1, 1, 7), 1 / 7)).detach().ravel()
    assert found.max() > 0
    np.testing.assert_allclose(found, np.maximum(matrix @ pair.ravel().numpy() + 0.3, 0), atol=1e-6)


@pytest.mark.parametrize("name", NAMES)
def test_only_networks_that_mix_taxa_let_a_third_one_matter(name):
    network, codes = shared_network(name, "dna"), random_alignment(5).codes
    change = (on_plain_sites(network, codes)[0, 1] - on_plain_sites(network, codes[:2])[0, 1]).abs()
    assert (change > 2e-6) == name.startswith(("full", "hybrid", "taxa"))


@pytest.mark.parametrize("name", NAMES)
def test_a_weights_file_restores_the_network(name, tmp_path):
    options = ({"spatial": True} if name in SPATIAL else {}) | ({"output": "euclidean"} if name in SEQUENCE else {})
    network, alignment = scrambled(name, "protein", **options), random_alignment(6, "protein")
    save_network(network, tmp_path / "weights")
    np.testing.assert_array_equal(
        matrix_of(load_network(tmp_path / "weights"), alignment), matrix_of(network, alignment)
    )


def test_pair_patterns_are_compressed_and_columns_are_not():
    (alignment,), _ = make_alignments(1, n_taxa=8, n_sites=300, model="jc", diameter=6.0, random_state=0)
    n_columns = len(set(zip(*alignment.sequences, strict=True)))
    assert site_pattern_compression(scrambled("sites_attention_p"), alignment) == pytest.approx(
        10 / n_columns, rel=0.02
    )
    assert site_pattern_compression(scrambled("sites_invariant_s"), alignment) == 4 / n_columns
    assert site_pattern_compression(scrambled("full_attention_sp"), alignment, 6) > 0.8
    with pytest.raises(InputError, match="no hidden state for each site"):
        site_pattern_compression(new_network("pair_counts", "dna"), alignment)


@pytest.mark.parametrize(
    ("name", "options", "message"),
    [
        ("transformer", {}, "must be one of pair_counts"),
        ("sites_invariant_s", {"heads": 2}, "has no option heads: it takes width, depth"),
        ("sites_attention_p", {"output": "euclidean"}, "has no option output"),
        ("full_attention_s", {"output": "cosine"}, "output must be one of"),
        ("full_attention_s", {"width": 10}, "10 is no multiple of 4"),
        ("pair_invariant_p", {"depth": 0}, "positive whole numbers"),
    ],
)
def test_bad_options_are_named(name, options, message):
    with pytest.raises(InputError, match=message):
        new_network(name, "dna", **options)


def test_an_alignment_too_large_for_the_pairs_is_refused():
    codes = np.random.default_rng(0).integers(4, size=(2000, 500))
    with pytest.raises(InputError, match=r"2,000 taxa by 500 sites needs .* 'pair_counts'"):
        new_network("full_attention_sp", "dna").distances(Alignment.from_codes(map(str, range(2000)), codes, "dna"))
