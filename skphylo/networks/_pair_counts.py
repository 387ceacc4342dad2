"""The production network: a pair network whose site layers are collapsed to counts."""

from dataclasses import dataclass, field
from functools import lru_cache
from itertools import pairwise
from typing import cast

import numpy as np
import torch
from torch import Tensor, nn

from skphylo._resources import require_memory, thread_map
from skphylo.containers import Alignment, Alphabet
from skphylo.networks import _pair_features as features
from skphylo.networks._base import DistanceNetwork, Encoding, Prediction
from skphylo.networks._inferring import inferring
from skphylo.networks._triangle import Block, Memory, TriangleLayer, mix, pick, zeroed

_BAND = 1024  # the network sees the pairs that are at most about this far apart in the order of the guide's tips
_BLOCK_PAIRS = 8192  # pairs in flight at once, which keeps their states in the cache


@dataclass
class _Shared:
    """What the first block of pairs works out, and all later blocks read."""

    context: Tensor
    depths: Tensor
    memories: list[Memory] = field(default_factory=list)


class PairCountsNetwork(DistanceNetwork):
    """Distances from the counts of residue pairs in each rate class, and from a parsimony guide tree.

    A first estimate blends two sums with learned weights: a pair's mismatches, by class and kind, and the guide's edges
    between the pair. Triangle layers then correct it from the pairs around it. Time hardly depends on the sites.
    Past a thousand taxa, pairs that lie far apart in the guide get its path length alone.

    Parameters
    ----------
    alphabet : {"dna", "protein"}
    width : int
        The size of a pair's state.
    depth, heads : int
        Of the triangle layers.
    """

    def __init__(self, alphabet: str | Alphabet, width: int = 32, depth: int = 2, heads: int = 4) -> None:
        super().__init__(alphabet, width=width, depth=depth, heads=heads)
        self.embed = nn.Linear(features.N_PAIR_FEATURES, 2 * width)
        self.summarise = _perceptron(features.N_SUMMARY + 1 + 2 * width, 2 * width, width)
        self.weigh_edges = _perceptron(features.N_EDGE_FEATURES + width, 2 * width, 2 * width, 2)
        self.paths, self.context = nn.Linear(3, 2 * width, bias=False), nn.Linear(width, 2 * width, bias=False)
        self.narrow = nn.Linear(2 * width, width)
        self.weigh_pairs = zeroed(nn.Linear(2 * width, features.N_SHARES + 1))
        self.layers = nn.ModuleList(TriangleLayer(width, heads) for _ in range(depth))
        self.temperature = zeroed(nn.Linear(width, 2))
        zeroed(self.weigh_edges[-1])
        gains = torch.ones(features.N_PAIR_FEATURES)
        gains[: features.N_SHARES], gains[features.DISTANCE] = 10, 0.5
        self.gains: Tensor
        self.register_buffer("gains", gains, persistent=False)

    def encode(self, alignment: Alignment) -> Encoding:
        source = features.PairFeatures(alignment.patterns)
        return Encoding(source.whole | source.block(0, source.n_rows, source.n_rows), source.rows)

    def forward(self, **inputs: Tensor) -> Prediction:
        n_rows = inputs["tips"].shape[1]
        n_anchors = min(n_rows, features.ANCHORS)
        if self.training and torch.rand(()) < 0.2:  # as on a large alignment, where few taxa are anchors
            n_anchors = max(int(n_anchors * torch.rand(()) ** 2), 3)
        distances, shared = self._run(inputs, _block(0, n_rows, n_rows, n_anchors, self.device))
        square = _block(0, n_rows, n_rows, n_rows, self.device).to_anchors
        matrix = pick(distances, square).view(-1, n_rows, n_rows)
        return Prediction(matrix * (1 - torch.eye(n_rows, device=matrix.device)), self.temperature(shared.context))

    def distances(self, alignment: Alignment, n_jobs: int | None = 1) -> tuple[np.ndarray, np.ndarray]:
        n_rows, device = len(alignment.patterns.codes), self.device
        if n_rows < 4:  # no other taxa to learn from
            return features.rough_distances(alignment.patterns), alignment.patterns.rows
        require_memory(28 * n_rows**2, f"the learned distance on {n_rows:,} taxa", "a classic distance needs less")
        source = features.PairFeatures(alignment.patterns, n_jobs)
        whole, matrix, starts = self.as_batch(source.whole), np.zeros((n_rows, n_rows)), [0]
        while (start := starts[-1]) < n_rows:
            starts.append(min(n_rows, max(start + _BLOCK_PAIRS // min(n_rows - start, _BAND), features.ANCHORS)))

        def fill(start: int, stop: int, shared: _Shared | None) -> _Shared:
            end, n_anchors = min(stop + _BAND, n_rows) if start else n_rows, min(n_rows, features.ANCHORS)
            block = (Block.of if n_rows > n_anchors else _block)(start, stop, end, n_anchors, device)
            inputs, first, second = (
                source.block(start, stop, end),
                block.first.cpu().numpy(),
                block.second.cpu().numpy(),
            )
            with inferring():
                distances, shared = self._run(whole | self.as_batch(inputs), block, shared)
            apart = ~source.alike(first, second, inputs["pairs"])
            matrix[first, second] = matrix[second, first] = distances[0].cpu().numpy() * apart
            if end < n_rows:
                paths = along_guide(start, stop, shared)[:, end:] * scale
                matrix[start:stop, end:], matrix[end:, start:stop] = paths, paths.T
            return shared

        def along_guide(start: int, stop: int, shared: _Shared) -> np.ndarray:
            depths = shared.depths[0, 0].cpu().double().numpy()
            tips = depths[source.whole["tips"]]
            return np.abs(tips[start:stop, None] + tips - 2 * depths[source.meetings(start, stop)])

        shared = fill(0, starts[1], None)
        scale = matrix[: starts[1]].sum() / along_guide(0, starts[1], shared).sum() if n_rows > _BAND else 1
        thread_map(lambda rows: fill(rows[0], rows[1], shared), pairwise(starts[1:]), n_jobs)
        return matrix, source.rows

    def _run(self, inputs: dict[str, Tensor], block: Block, shared: _Shared | None = None) -> tuple[Tensor, _Shared]:
        pairs, (mean, quantum) = inputs["pairs"].movedim(-1, 0).contiguous(), inputs["scales"].T[..., None]
        hidden = mix(self.embed, pairs * self.gains[:, None, None])
        shared = shared or self._survey(inputs, hidden, block)
        tips, context = pick(shared.depths, inputs["tips"]), shared.context.T[..., None]
        paths = pick(tips, block.first) + pick(tips, block.second) - 2 * pick(shared.depths, inputs["meetings"])
        paths = paths.clamp(min=0)
        plain, overlap, gaps = pairs[features.DISTANCE : features.GAPS + 1].split(1)
        ratios = ((torch.cat([paths, mean.expand_as(plain)]) + quantum) / (plain + quantum)).log()
        hidden = (hidden + mix(self.paths, ratios) + mix(self.context, context)).relu_()
        weights, trust = mix(self.weigh_pairs, hidden).split(features.N_SHARES)
        counted = plain * (pairs[: features.N_SHARES] * weights.clamp(max=5).exp()).sum(dim=0, keepdim=True)
        along_guide = paths[:1]
        distances = torch.lerp(along_guide, counted, overlap * trust.sigmoid())

        state = mix(self.narrow, hidden)
        for index, layer in enumerate(cast("list[TriangleLayer]", self.layers)):
            if index == len(shared.memories):
                shared.memories.append(layer.remember(state, distances, mean, quantum, block))
            terms = torch.cat([along_guide - distances, counted - distances, gaps, distances / 4])
            state, distances = layer(state, distances, terms, quantum, context, shared.memories[index], block)
        return distances[0], shared

    def _survey(self, inputs: dict[str, Tensor], hidden: Tensor, block: Block) -> _Shared:
        """Describe the whole alignment, weigh the guide's edges, and sum them from tip 0 to each vertex."""
        summary, edges = inputs["summary"], inputs["edges"]
        anchored = summary.new_full((len(summary), 1), np.log(max(block.n_anchors / block.end, 0.05)))
        context = self.summarise(torch.cat([summary, anchored, hidden.relu().mean(dim=-1).T], dim=-1))
        weights = self.weigh_edges(torch.cat([edges, context[:, None].expand(-1, edges.shape[1], -1)], dim=-1))
        lengths = inputs["lengths"] * weights.movedim(-1, 0).clamp(max=5).exp()
        steps = nn.functional.pad(lengths, (1, 1))  # an edge counts from its first vertex to the end of its clade
        return _Shared(context, steps.scatter_add(-1, inputs["ends"].expand_as(lengths), -lengths).cumsum(dim=-1))


def _perceptron(*sizes: int) -> nn.Sequential:
    layers = [layer for pair in pairwise(sizes) for layer in (nn.Linear(*pair), nn.ReLU())]
    return nn.Sequential(*layers[:-1])


@lru_cache(maxsize=256)
@torch.inference_mode(False)  # training may meet the same tensors later
def _block(start: int, stop: int, end: int, n_anchors: int, device: torch.device) -> Block:
    return Block.of(start, stop, end, n_anchors, device)
