"""A layer in which the pair (i, j) attends, over taxa k, to the pairs (i, k) and (k, j).

Tensors over pairs have the shape (channels, batch, pairs): with so few channels, only the last axis is long enough for
vector instructions.
"""

from typing import NamedTuple, TypeVar

import torch
from torch import Tensor, nn
from torch.nn.functional import softsign

Layer = TypeVar("Layer", bound=nn.Module)

_TERMS = 5


class Block(NamedTuple):
    """The pairs (i, j) with start ≤ i < stop and i ≤ j < end. The first block has all pairs with the anchors."""

    start: int
    stop: int
    end: int
    n_anchors: int
    first: Tensor
    second: Tensor
    cells: Tensor
    """Each pair's place in the rectangle of rows start … stop and columns start … end."""
    to_anchors: Tensor
    """In the first block, the place of each taxon's pair with each anchor."""

    @classmethod
    def of(cls, start: int, stop: int, end: int, n_anchors: int, device: torch.device) -> "Block":
        first, second = torch.triu_indices(stop - start, end - start, device=device)
        taxa, anchors = torch.arange(0 if start else end, device=device), torch.arange(n_anchors, device=device)
        low, high = torch.minimum(taxa[:, None], anchors), torch.maximum(taxa[:, None], anchors)
        to_anchors = (low * end - low * (low + 1) // 2 + high).flatten()
        cells = first * (end - start) + second
        return cls(start, stop, end, n_anchors, first + start, second + start, cells, to_anchors)

    def parts(self, count: int) -> list["Block"]:
        """About equal runs of the pairs. They start at whole vectors, so that torch rounds as on the whole block."""
        if count < 2:
            return [self]
        size, parts = -(-len(self.first) // (64 * count)) * 64, []
        for first, second in zip(self.first.split(size), self.second.split(size), strict=True):
            start, stop = int(first[0]), int(first[-1]) + 1
            cells = (first - start) * (self.end - start) + second - start
            parts.append(self._replace(start=start, stop=stop, first=first, second=second, cells=cells))
        return parts


class Memory(NamedTuple):
    """What every taxon's pairs with the anchors offer to the attention."""

    asking: Tensor
    answering: Tensor
    """Times each of the values: 1, which sums the weights; the distance; the centred distance; and a learned one."""
    mean_distances: Tensor


class TriangleLayer(nn.Module):
    """Update the pairs' states and distances.

    The weight of k is a product of one factor from (i, k) and one from (k, j), so attention is a matrix product, and
    nothing of cubic size is ever held. A head can replace i by its close relatives, whose distances to j tell the same
    story with other noise. The distance moves by gated differences, so that it keeps its full precision.
    """

    def __init__(self, width: int, heads: int) -> None:
        super().__init__()
        self.heads = heads
        self.offer = nn.Linear(width, 3 * heads)
        self.nearness = nn.Parameter(torch.cat([torch.linspace(-3, 0, heads), torch.zeros(2 * heads)]))
        self.widen = nn.Linear(width + 3 * heads + _TERMS + 2, 2 * width)
        self.context = nn.Linear(width, 2 * width, bias=False)
        self.narrow = nn.Linear(2 * width, width)
        self.gates = zeroed(nn.Linear(width, heads + _TERMS))

    def remember(self, state: Tensor, distances: Tensor, mean: Tensor, quantum: Tensor, block: Block) -> Memory:
        """Gather, from the first block, what all blocks attend to."""
        offers = torch.addcmul(
            mix(self.offer, state), ((distances + quantum) / mean).log(), self.nearness[:, None, None]
        )
        logits, learned = offers.split(2 * self.heads)
        offers = pick(torch.cat([logits.clamp(-12, 12).exp(), learned, distances]), block.to_anchors)
        own, other, learned, distances = offers.unflatten(-1, (block.end, -1)).split(self.heads)
        means = distances.mean(dim=-1, keepdim=True)
        centred = distances - means - means[:, :, : block.n_anchors].mT
        answers = torch.stack([other, other * distances, other * centred, other * learned])
        return Memory(own.contiguous(), answers, means[..., 0])

    def forward(
        self,
        state: Tensor,
        distances: Tensor,
        terms: Tensor,
        quantum: Tensor,
        context: Tensor,
        memory: Memory,
        block: Block,
    ) -> tuple[Tensor, Tensor]:
        """Give the new states and distances. `terms` are other amounts by which a distance may move."""
        weights, sums = _attend(memory, block).split([1, 3])
        plain, centred, learned = sums / weights
        first, second = pick(memory.mean_distances, block.first), pick(memory.mean_distances, block.second)
        means = first + second
        noise = 3 * ((distances + quantum) * quantum).sqrt()
        moves = torch.cat([centred - (distances - means), terms, noise])
        ratios = torch.cat([plain - distances, distances - means / 2, (first - second).abs()]) / (distances + noise)
        seen = torch.cat([state, learned, softsign(torch.cat([moves / noise, ratios])) * 2])
        state = state + mix(self.narrow, mix(self.widen, seen).add_(mix(self.context, context)).relu_())
        return state, (distances + ((mix(self.gates, state) / 3).clamp(-1, 1) * moves).sum(dim=0, keepdim=True)).abs()


def _attend(memory: Memory, block: Block) -> Tensor:
    """The weighted sums from both ends of each pair, of shape (values, heads, batch, pairs)."""
    (asking, answering, _), rows, columns = memory, slice(block.start, block.stop), slice(block.start, block.end)
    forth = asking[..., rows, :] @ answering[..., columns, :].mT
    if block.stop == block.end:
        back = forth.mT
    else:  # all values in one product, so that the long side is read once
        stacked = answering[..., rows, :].movedim(0, -3).flatten(-3, -2)
        back = (stacked @ asking[..., columns, :].mT).unflatten(-2, (len(answering), -1)).movedim(-3, 0)
    return pick((forth + back).flatten(-2), block.cells)


def mix(layer: nn.Linear, values: Tensor) -> Tensor:
    """Apply a linear layer along the first axis."""
    columns = values.flatten(1)
    mixed = layer.weight @ columns if layer.bias is None else torch.addmm(layer.bias[:, None], layer.weight, columns)
    return mixed.view(-1, *values.shape[1:])


def pick(values: Tensor, places: Tensor) -> Tensor:
    """Index the last axis, with the same places throughout or with each alignment's own."""
    return values.gather(-1, places.expand(*values.shape[:-1], -1))


def zeroed(layer: Layer) -> Layer:
    """The layer with all weights at zero, so that a new network starts from the plain estimate."""
    for weights in layer.parameters():
        nn.init.zeros_(weights)
    return layer
