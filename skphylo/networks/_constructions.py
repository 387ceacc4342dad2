"""Networks that compute the classic distances, or learn to."""

from itertools import pairwise
from typing import cast

import torch
from torch import Tensor, nn

from skphylo.containers import DNA, Alphabet, get_alphabet
from skphylo.networks._p_networks import PairEquivariant, PairInvariantP, PairNetwork
from skphylo.networks._sites import check_sizes


def hamming_network(alphabet: str | Alphabet = "dna") -> PairInvariantP:
    """A ``pair_invariant_p`` network whose fixed weights give the Hamming distance.

    ReLU(x − y) on one-hot residues is their exclusive or, and a second layer sums it over the channels. Only the output
    map can be trained. It starts as the identity, and can learn any function of the Hamming distance, such as JC's.

    Examples
    --------
    >>> from skphylo import Alignment, pairwise_distances
    >>> pairwise_distances(Alignment("ab", ["ACGT", "ACGA"]), weights=hamming_network()).values[0].tolist()
    [0.0, 0.25]
    """
    channels = get_alphabet(alphabet).n_states + 1
    return _counting_network(alphabet, torch.eye(channels), torch.ones(1, channels))


def transitions_network() -> PairInvariantP:
    """Like `hamming_network`, but it counts transitions and transversions apart, so its output map can learn K2P.

    A transversion is the exclusive or of "is a purine", and the transitions are the other differences.

    Examples
    --------
    >>> from skphylo import NeuralDistanceEstimator, make_alignments, pairwise_distances
    >>> alignments, _ = make_alignments(8, n_taxa=6, model="k2p", diameter=0.5, random_state=0)
    >>> targets = [pairwise_distances(alignment, "k2p") for alignment in alignments]
    >>> model = NeuralDistanceEstimator(module=transitions_network(), loss="mae").fit(alignments, targets)
    """
    features = torch.cat([torch.eye(DNA.n_states + 1), torch.tensor([[1.0, 0, 1, 0, 0]])])
    return _counting_network(DNA, features, torch.tensor([[1.0, 1, 1, 1, 1, -2], [0, 0, 0, 0, 0, 2]]))


@torch.no_grad()
def _counting_network(alphabet: str | Alphabet, features: Tensor, sums: Tensor) -> PairInvariantP:
    """Take ReLU(f(x) − f(y)) for some features f, and then sums of those over both sequences."""
    with torch.random.fork_rng(devices=[]):
        torch.manual_seed(0)
        network = PairInvariantP(alphabet, width=len(features))
    for weights in network.layers.parameters():
        weights.zero_().requires_grad_(False)
    differ, count = cast(list[PairEquivariant], network.layers)
    differ.own.weight[:], differ.other.weight[:] = features, -features
    count.own.weight[: len(sums)] = count.other.weight[: len(sums)] = sums / 2
    return network


class ScalarNetwork(PairNetwork):
    """A perceptron of the Hamming distance alone, with ELU between its layers.

    Parameters
    ----------
    alphabet : {"dna", "protein"}
    width, depth : int
    """

    def __init__(self, alphabet: str | Alphabet, width: int = 13, depth: int = 6) -> None:
        check_sizes(width, depth)
        super().__init__(alphabet, True, width=width, depth=depth)
        sizes = [1, *[width] * (depth - 1), 1]
        steps = [step for pair in pairwise(sizes) for step in (nn.Linear(*pair), nn.ELU())]
        self.perceptron = nn.Sequential(*steps[:-1])

    def curve(self, hamming: Tensor) -> Tensor:
        """The distance for each Hamming distance."""
        return hamming * nn.functional.softplus(self.perceptron(8 * hamming[..., None] - 4)[..., 0] + 1)

    def _measure(self, codes: Tensor, shares: Tensor) -> Tensor:
        pairs = self._pairs(codes, shares)
        return self.curve((self._compared(pairs) * (pairs.first != pairs.second)).sum(dim=-1))
