import numpy as np
import pytest

from skphylo import make_alignments, pairwise_distances
from skphylo.networks import hamming_network, new_network, transitions_network
from skphylo.training import train


@pytest.mark.parametrize(("model", "alphabet"), [("hky", "dna"), ("lg", "protein")])
def test_fixed_weights_give_the_hamming_distance(model, alphabet):
    (alignment,), _ = make_alignments(1, n_taxa=7, n_sites=90, model=model, diameter=1, indel_rate=0.1, random_state=0)
    letters = np.array([list(row) for row in alignment.sequences])
    known = (letters[:, None] != "-") & (letters != "-")
    assert not known.all()
    expected = ((letters[:, None] != letters) & known).sum(axis=-1) / known.sum(axis=-1)
    for network in [hamming_network(alphabet), *([transitions_network()] if alphabet == "dna" else [])]:
        np.testing.assert_allclose(pairwise_distances(alignment, weights=network).values, expected, atol=2e-7)


@pytest.mark.parametrize(
    ("build", "distance"),
    [(hamming_network, "jc69"), (transitions_network, "k2p"), (lambda: new_network("scalar_p", "dna"), "jc69")],
)
def test_the_output_map_learns_a_formula(build, distance):
    alignments, _ = make_alignments(40, n_taxa=8, n_sites=500, model="hky", gamma=None, diameter=0.6, random_state=0)
    examples, network = [(a, pairwise_distances(a, distance)) for a in alignments], build()
    fixed = {name: weights.clone() for name, weights in network.named_parameters() if not weights.requires_grad}
    train(network, examples[8:], loss="mae", max_epochs=12, batch_size=4, lr=0.01)

    def error(*method, **options):
        return np.mean([np.abs(pairwise_distances(a, *method, **options).values - d.values) for a, d in examples[:8]])

    assert error(weights=network) < error("hamming") / 20
    assert distance == "jc69" or error(weights=network) < error("jc69") / 2
    assert all(network.get_parameter(name).equal(weights) for name, weights in fixed.items())
