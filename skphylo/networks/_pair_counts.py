"""The production network: a pair network whose site layers are collapsed to counts."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field
from functools import lru_cache, partial
from itertools import pairwise
from typing import Any, NamedTuple, cast

import numpy as np
import torch
from torch import Tensor, nn

from skphylo._resources import require_memory
from skphylo.containers import Alignment, Alphabet
from skphylo.networks import _pair_features as features
from skphylo.networks._base import DistanceNetwork, Encoding, Prediction
from skphylo.networks._inferring import inferring, map_inferring
from skphylo.networks._triangle import Block, Memory, TriangleLayer, mix, pick, zeroed

_BAND = 1024  # the network sees the pairs that are at most about this far apart in the order of the guide's tips
_BLOCK_PAIRS = 8192  # pairs in flight at once, which keeps their states in the cache
_MOST_PARTS = 8  # into which the first block is cut, since it must hold all pairs with the anchors


@dataclass
class _Shared:
    """What the first block of pairs works out, and all later blocks read."""

    context: Tensor
    depths: Tensor
    memories: list[Memory] = field(default_factory=list)


class _Pairs(NamedTuple):
    """A block of pairs on its way through the triangle layers."""

    block: Block
    state: Tensor
    distances: Tensor
    along_guide: Tensor
    counted: Tensor
    gaps: Tensor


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
        return Encoding(source.whole | source.pairs(*np.triu_indices(source.n_rows)), source.rows)

    def forward(self, **inputs: Tensor) -> Prediction:
        n_rows = inputs["tips"].shape[1]
        n_anchors = min(n_rows, features.ANCHORS)
        if self.training and torch.rand(()) < 0.2:  # as on a large alignment, where few taxa are anchors
            n_anchors = max(int(n_anchors * torch.rand(()) ** 2), 3)
        [distances], shared = self._run([inputs], [_block(0, n_rows, n_rows, n_anchors, self.device)])
        square = _block(0, n_rows, n_rows, n_rows, self.device).to_anchors
        matrix = pick(distances, square).view(-1, n_rows, n_rows)
        return Prediction(matrix * (1 - torch.eye(n_rows, device=matrix.device)), self.temperature(shared.context))

    @inferring()
    def distances(self, alignment: Alignment, n_jobs: int | None = 1) -> tuple[np.ndarray, np.ndarray]:
        n_rows, device = len(alignment.patterns.codes), self.device
        n_anchors = min(n_rows, features.ANCHORS)
        if n_rows < 4:  # no other taxa to learn from
            return features.rough_distances(alignment.patterns), alignment.patterns.rows
        require_memory(28 * n_rows**2, f"the learned distance on {n_rows:,} taxa", "a classic distance needs less")
        source = features.PairFeatures(alignment.patterns, n_jobs)
        whole, matrix, starts = self.as_batch(source.whole), np.zeros((n_rows, n_rows)), [0]
        while (start := starts[-1]) < n_rows:
            starts.append(min(n_rows, max(start + _BLOCK_PAIRS // min(n_rows - start, _BAND), features.ANCHORS)))

        def prepare(block: Block) -> tuple[dict[str, Tensor], np.ndarray]:
            first, second = block.first.cpu().numpy(), block.second.cpu().numpy()
            inputs = source.pairs(first, second)
            return whole | self.as_batch(inputs), ~source.alike(first, second, inputs["pairs"])

        def write(distances: Tensor, block: Block, apart: np.ndarray) -> None:
            first, second = block.first.cpu().numpy(), block.second.cpu().numpy()
            matrix[first, second] = matrix[second, first] = distances[0].cpu().numpy() * apart

        def fill(start: int, stop: int) -> None:
            block = Block.of(start, stop, end := min(stop + _BAND, n_rows), n_anchors, device)
            inputs, apart = prepare(block)
            write(self._run([inputs], [block], shared)[0][0], block, apart)
            if end < n_rows:
                paths = along_guide(start, stop)[:, end:] * scale
                matrix[start:stop, end:], matrix[end:, start:stop] = paths, paths.T

        def along_guide(start: int, stop: int) -> np.ndarray:
            depths = shared.depths[0, 0].cpu().double().numpy()
            tips = depths[source.whole["tips"]]
            return np.abs(tips[start:stop, None] + tips - 2 * depths[source.meetings(start, stop)])

        each = partial(map_inferring, n_jobs=n_jobs)
        opening = (Block.of if n_rows > n_anchors else _block)(0, starts[1], n_rows, n_anchors, device)
        blocks = opening.parts(min(len(opening.first) // _BLOCK_PAIRS, _MOST_PARTS))
        inputs, apart = zip(*each(prepare, blocks), strict=True)
        found, shared = self._run(inputs, blocks, each=each)
        each(write, found, blocks, apart)
        del inputs
        scale = matrix[: starts[1]].sum() / along_guide(0, starts[1]).sum() if n_rows > _BAND else 1
        each(fill, starts[1:-1], starts[2:])
        return matrix, source.rows

    def _run(
        self,
        inputs: Sequence[dict[str, Tensor]],
        blocks: Sequence[Block],
        shared: _Shared | None = None,
        each: Callable[..., Iterable[Any]] = map,
    ) -> tuple[list[Tensor], _Shared]:
        """The distances of some blocks, which `each` maps over. Without `shared`, they make up the first block."""
        mean, quantum = inputs[0]["scales"].T[..., None]
        embedded = list(each(self._embed, inputs))
        shared = shared or self._survey(inputs[0], _joined(hidden for _, hidden in embedded), blocks[0])
        parts = list(each(partial(self._estimate, shared), inputs, embedded, blocks))
        del embedded
        for index, layer in enumerate(cast("list[TriangleLayer]", self.layers)):
            if index == len(shared.memories):
                state, distances = _joined(part.state for part in parts), _joined(part.distances for part in parts)
                shared.memories.append(layer.remember(state, distances, mean, quantum, blocks[0]))
            parts = list(each(partial(_correct, layer, quantum, shared.context, shared.memories[index]), parts))
        return [part.distances[0] for part in parts], shared

    def _embed(self, inputs: dict[str, Tensor]) -> tuple[Tensor, Tensor]:
        pairs = inputs["pairs"].movedim(-1, 0).contiguous()
        return pairs, mix(self.embed, pairs * self.gains[:, None, None])

    def _estimate(
        self, shared: _Shared, inputs: dict[str, Tensor], embedded: tuple[Tensor, Tensor], block: Block
    ) -> _Pairs:
        (pairs, hidden), (mean, quantum) = embedded, inputs["scales"].T[..., None]
        tips, context = pick(shared.depths, inputs["tips"]), shared.context.T[..., None]
        paths = pick(tips, block.first) + pick(tips, block.second) - 2 * pick(shared.depths, inputs["meetings"])
        paths = paths.clamp(min=0)
        plain, overlap, gaps = pairs[features.DISTANCE : features.GAPS + 1].split(1)
        ratios = ((torch.cat([paths, mean.expand_as(plain)]) + quantum) / (plain + quantum)).log()
        hidden = mix(self.paths, ratios).add_(hidden).add_(mix(self.context, context)).relu_()
        weights, trust = mix(self.weigh_pairs, hidden).split(features.N_SHARES)
        counted = plain * (pairs[: features.N_SHARES] * weights.clamp(max=5).exp()).sum(dim=0, keepdim=True)
        along_guide = paths[:1]
        distances = torch.lerp(along_guide, counted, overlap * trust.sigmoid())
        return _Pairs(block, mix(self.narrow, hidden), distances, along_guide, counted, gaps)

    def _survey(self, inputs: dict[str, Tensor], hidden: Tensor, block: Block) -> _Shared:
        """Describe the whole alignment, weigh the guide's edges, and sum them from tip 0 to each vertex."""
        summary, edges = inputs["summary"], inputs["edges"]
        anchored = summary.new_full((len(summary), 1), np.log(max(block.n_anchors / block.end, 0.05)))
        context = self.summarise(torch.cat([summary, anchored, hidden.relu().mean(dim=-1).T], dim=-1))
        weights = self.weigh_edges(torch.cat([edges, context[:, None].expand(-1, edges.shape[1], -1)], dim=-1))
        lengths = inputs["lengths"] * weights.movedim(-1, 0).clamp(max=5).exp()
        steps = nn.functional.pad(lengths, (1, 1))  # an edge counts from its first vertex to the end of its clade
        return _Shared(context, steps.scatter_add(-1, inputs["ends"].expand_as(lengths), -lengths).cumsum(dim=-1))


def _correct(layer: TriangleLayer, quantum: Tensor, context: Tensor, memory: Memory, pairs: _Pairs) -> _Pairs:
    block, state, distances, along_guide, counted, gaps = pairs
    terms = torch.cat([along_guide - distances, counted - distances, gaps, distances / 4])
    state, distances = layer(state, distances, terms, quantum, context.T[..., None], memory, block)
    return pairs._replace(state=state, distances=distances)


def _joined(parts: Iterable[Tensor]) -> Tensor:
    first, *others = parts
    return torch.cat([first, *others], dim=-1) if others else first


def _perceptron(*sizes: int) -> nn.Sequential:
    layers = [layer for pair in pairwise(sizes) for layer in (nn.Linear(*pair), nn.ReLU())]
    return nn.Sequential(*layers[:-1])


@lru_cache(maxsize=256)
@torch.inference_mode(False)  # training may meet the same tensors later
def _block(start: int, stop: int, end: int, n_anchors: int, device: torch.device) -> Block:
    return Block.of(start, stop, end, n_anchors, device)
