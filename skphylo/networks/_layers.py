"""The layers of the site networks.

Each maps a state of shape (batch, rows, sites, width) to another. A row is a sequence or a pair of them. `shares`, of
shape (batch, rows or 1, sites), sums to 1 over the sites, and weighs them in every mean and every attention sum: so a
site pattern that stands for many sites acts as they would, and padding, whose share is 0, does not act at all.
"""

from collections.abc import Callable
from typing import Any

import torch
from torch import Tensor, nn
from torch.utils.checkpoint import checkpoint

ROWS, SITES = 1, 2
PIECE = 2**18  # numbers worked on at once, which keeps them in the cache
_MOST_KEPT = 2**21  # above this size, training recomputes a layer's activations instead of keeping them


def piecewise(function: Callable[[Tensor, Tensor], Tensor], axis: int, state: Tensor, shares: Tensor) -> Tensor:
    """Apply a function that treats the entries of an axis independently, to a large state in pieces."""
    training = torch.is_grad_enabled()
    if state.numel() <= (_MOST_KEPT if training else PIECE):
        return function(state, shares)
    size = max(PIECE * state.shape[axis] // state.numel(), 1)
    pieces = zip(state.split(size, axis), shares.expand(state.shape[:3]).split(size, axis), strict=True)
    if training:
        return torch.cat([checkpoint(function, *piece, use_reentrant=False) for piece in pieces], axis)
    return torch.cat([function(*piece) for piece in pieces], axis)


def pool(state: Tensor, shares: Tensor) -> Tensor:
    """The mean over the sites, whose axis stays with length 1."""
    return shares[..., None, :] @ state


class _EluPlusOne(torch.autograd.Function):
    """ELU + 1, whose slope is min(itself, 1). This is faster than torch's ELU."""

    @staticmethod
    def forward(context: Any, values: Tensor) -> Tensor:
        result = values.clamp(max=0).exp_().add_(values.relu())
        context.save_for_backward(result)
        return result

    @staticmethod
    def backward(context: Any, gradient: Tensor) -> Tensor:
        return context.saved_tensors[0].clamp(max=1).mul_(gradient)


class Attention(nn.Module):
    """Linear self-attention (Katharopoulos et al. 2020) along the sites or the rows, with a skip connection.

    With φ = ELU + 1, each head adds φ(q)ᵀ Σ φ(k) vᵀ / φ(q)ᵀ Σ φ(k).
    """

    def __init__(self, width: int, heads: int, axis: int) -> None:
        super().__init__()
        self.axis, self.norm = axis, nn.LayerNorm(width)
        self.query, self.key, self.value, self.merge = (nn.Linear(width, width) for _ in range(4))
        head = torch.arange(width) // (width // heads)
        self.same_head: Tensor  # one masked product for all heads is faster than a small one for each
        self.register_buffer("same_head", (head[:, None] == head).float(), persistent=False)

    def forward(self, state: Tensor, shares: Tensor) -> Tensor:
        return piecewise(self._attend, ROWS if self.axis == SITES else SITES, state, shares)

    def _attend(self, state: Tensor, shares: Tensor) -> Tensor:
        normed = self.norm(state.transpose(self.axis, SITES))
        queries, keys = (_EluPlusOne.apply(project(normed)) for project in (self.query, self.key))
        if self.axis == SITES:
            keys = keys * shares[..., None]
        memory = keys.mT @ self.value(normed) * self.same_head
        totals = keys.sum(dim=-2)[..., None] * self.same_head
        return state + self.merge(queries @ memory / (queries @ totals + 1e-6)).transpose(self.axis, SITES)


class FeedForward(nn.Module):
    """A perceptron on the channels of each site, with a skip connection."""

    def __init__(self, width: int) -> None:
        super().__init__()
        self.norm, self.widen, self.narrow = (
            nn.LayerNorm(width),
            nn.Linear(width, 4 * width),
            nn.Linear(4 * width, width),
        )

    def forward(self, state: Tensor, shares: Tensor) -> Tensor:
        return piecewise(lambda piece, _: piece + self.narrow(self.widen(self.norm(piece)).relu()), ROWS, state, shares)


class Equivariant(nn.Module):
    """The most general linear map that commutes with reordering the sites, and the rows if it mixes them; then a ReLU.

    It adds up maps of the site itself and of its row's mean and, across rows, of its column's mean and the whole mean.
    """

    def __init__(self, width: int, across_rows: bool) -> None:
        super().__init__()
        self.site, self.row = nn.Linear(width, width), nn.Linear(width, width, bias=False)
        self.across = nn.ModuleList(nn.Linear(width, width, bias=False) for _ in range(2 * across_rows))

    def forward(self, state: Tensor, shares: Tensor) -> Tensor:
        means = pool(state, shares)
        total = self.site(state) + self.row(means)
        if self.across:
            column, whole = self.across
            total += column(state.mean(ROWS, keepdim=True)) + whole(means.mean(ROWS, keepdim=True))
        return state + total.relu_()


class Convolution(nn.Module):
    """A window of five sites, with a skip connection: the spatial layer of the invariant networks."""

    def __init__(self, width: int) -> None:
        super().__init__()
        self.window = nn.Conv1d(width, width, 5, padding="same")

    def forward(self, state: Tensor, shares: Tensor) -> Tensor:
        unpadded = state * (shares[..., None] > 0)
        return state + self.window(unpadded.flatten(0, 1).mT).mT.relu().reshape(state.shape)


class PositionalEncoding(nn.Module):
    """Sines and cosines of each site's position (Vaswani et al. 2017): the spatial layer of the attention networks."""

    def forward(self, state: Tensor, shares: Tensor) -> Tensor:
        n_sites, width = state.shape[SITES:]
        channels = torch.arange(width, device=state.device)
        angles = torch.arange(n_sites, device=state.device)[:, None] * 1e-4 ** (channels // 2 * 2 / width)
        return state + (angles + channels % 2 * torch.pi / 2).sin()


class Stack(nn.ModuleList):
    """Layers, one after another."""

    def forward(self, state: Tensor, shares: Tensor) -> Tensor:
        for layer in self:
            state = layer(state, shares)
        return state


def attention_layers(depth: int, width: int, heads: int, axes: tuple[int, ...]) -> list[nn.Module]:
    """`depth` blocks, each of which attends along the given axes and then mixes the channels."""
    blocks = ([*(Attention(width, heads, axis) for axis in axes), FeedForward(width)] for _ in range(depth))
    return [layer for block in blocks for layer in block]
