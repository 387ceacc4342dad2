"""A layer in which the pair (i, j) attends, over taxa k, to the pairs (i, k) and (k, j)."""

from typing import NamedTuple, TypeVar

import torch
from torch import Tensor, nn
from torch.nn.functional import softsign

Layer = TypeVar("Layer", bound=nn.Module)

_VALUES = 4  # for each head: 1, which sums the weights; the distance; the centred distance; and a learned value
_TERMS = 4


class Block(NamedTuple):
    """The pairs (i, j) with start ≤ i < stop and i ≤ j. The anchors are the first rows, and lie in the first block."""

    n_rows: int
    start: int
    stop: int
    n_anchors: int
    first: Tensor
    second: Tensor
    cells: Tensor
    """Each pair's place in the rectangle of rows start … stop and columns start … n_rows."""
    to_anchors: Tensor
    """In the first block, the place of each taxon's pair with each anchor."""

    @classmethod
    def of(cls, n_rows: int, start: int, stop: int, n_anchors: int, device: torch.device) -> "Block":
        first, second = torch.triu_indices(stop - start, n_rows - start, device=device)
        taxa, anchors = torch.arange(0 if start else n_rows, device=device), torch.arange(n_anchors, device=device)
        low, high = torch.minimum(taxa[:, None], anchors), torch.maximum(taxa[:, None], anchors)
        to_anchors = (low * n_rows - low * (low + 1) // 2 + high).flatten()
        cells = first * (n_rows - start) + second
        return cls(n_rows, start, stop, n_anchors, first + start, second + start, cells, to_anchors)


class Memory(NamedTuple):
    """What every taxon's pairs with the anchors offer to the attention."""

    asking: Tensor
    answering: Tensor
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
        offers = torch.addcmul(self.offer(state), ((distances + quantum) / mean).log(), self.nearness)
        logits, learned = offers.split(2 * self.heads, dim=-1)
        offers = torch.cat([(8 * (logits / 8).tanh()).exp(), learned, distances], dim=-1)
        offers = offers.index_select(1, block.to_anchors).transpose(1, 2).unflatten(-1, (block.n_rows, -1))
        own, other, learned, distances = offers.contiguous().split(self.heads, dim=1)
        means = distances.mean(dim=-1, keepdim=True)
        centred = distances - means - means[:, :, : block.n_anchors].mT
        answers = torch.cat(
            [other[:, :, None], *((other * value)[:, :, None] for value in (distances, centred, learned))], 2
        )
        return Memory(own, answers.transpose(2, 3).flatten(2, 3), means[:, 0])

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
        sums = self._attend(memory, block)
        plain, centred, learned = (sums[:, :, 1:] / sums[:, :, :1]).unbind(2)
        first, second = (memory.mean_distances.index_select(1, taxa) for taxa in (block.first, block.second))
        own_centred = distances - first - second
        moves = torch.cat([centred - own_centred, terms], dim=-1)
        noise = 3 * ((distances + quantum) * quantum).sqrt()
        ratios = torch.cat([plain - distances, own_centred + (first + second) / 2, first - second], dim=-1)
        ratios = torch.cat([ratios[..., :-1], ratios[..., -1:].abs()], dim=-1) / (distances + noise)
        seen = torch.cat([state, learned, softsign(torch.cat([moves / noise, ratios], dim=-1)) * 2], dim=-1)
        state = state + self.narrow((self.widen(seen) + self.context(context)[:, None]).relu_())
        return state, (distances + (self.gates(state).tanh() * moves).sum(dim=-1, keepdim=True)).abs()

    def _attend(self, memory: Memory, block: Block) -> Tensor:
        """The weighted sums from both ends of each pair, of shape (batch, pairs, values, heads)."""
        rows, columns = slice(block.start, block.stop), slice(block.start, None)

        def sums(asking: slice, answering: slice) -> Tensor:
            answers = memory.answering.unflatten(2, (-1, _VALUES))[:, :, answering].flatten(2, 3)
            return (memory.asking[:, :, asking] @ answers.mT).unflatten(-1, (-1, _VALUES))

        forth = sums(rows, columns)
        back = forth if block.stop == block.n_rows else sums(columns, rows)
        both = (forth + back.transpose(2, 3)).permute(0, 2, 3, 4, 1).flatten(1, 2)
        return both.index_select(1, block.cells)


def zeroed(layer: Layer) -> Layer:
    """The layer with all weights at zero, so that a new network starts from the plain estimate."""
    for weights in layer.parameters():
        nn.init.zeros_(weights)
    return layer
