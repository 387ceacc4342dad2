"""Pair (P) networks, which hold a state for every site of every pair, and those (SP) that first embed the sequences."""

from typing import Any, ClassVar, NamedTuple

import torch
from torch import Tensor, nn

from skphylo.containers import Alphabet
from skphylo.networks import _layers as layers
from skphylo.networks._base import Prediction
from skphylo.networks._layers import ROWS, SITES, pool
from skphylo.networks._sites import SiteNetwork, check_sizes, tally

_KINDS = 8  # of differences, between which the attention networks share out each differing site


class Pairs(NamedTuple):
    """The two codes at each site or pattern of each pair, and its share. They broadcast to (batch, pairs, sites)."""

    first: Tensor
    second: Tensor
    shares: Tensor


class PairNetwork(SiteNetwork):
    """A network that gives a number for each pair of rows."""

    ordered: ClassVar[bool] = False
    """Whether a pair's layers can tell the pattern AC from CA."""

    def __init__(self, alphabet: str | Alphabet, by_itself: bool, **options: Any) -> None:
        super().__init__(alphabet, **options)
        self.by_itself, self.width = by_itself, options["width"]

    def forward(self, codes: Tensor, shares: Tensor) -> Prediction:
        n_rows = codes.shape[1]
        matrix = shares.new_zeros(len(codes), n_rows, n_rows)
        if n_rows > 1:
            first, second = torch.triu_indices(n_rows, n_rows, 1, device=codes.device)
            matrix[:, first, second] = self._measure(codes.long(), shares[:, None])
        return self._predict(matrix + matrix.mT)

    def _measure(self, codes: Tensor, shares: Tensor) -> Tensor:
        raise NotImplementedError

    def _pairs(self, codes: Tensor, shares: Tensor) -> Pairs:
        """Pair the rows. A pair that sees no other taxa has few patterns, whatever the length: 10 or 16 for DNA."""
        first, second = both_sides(codes)
        if not (self.uses_patterns and self.by_itself):
            return Pairs(first, second, shares)
        if not self.ordered:
            first, second = first.minimum(second), first.maximum(second)
        n_symbols = len(self.one_hot)
        patterns, shares = tally(first * n_symbols + second, shares, n_symbols**2)
        return Pairs(patterns[None, None] // n_symbols, patterns[None, None] % n_symbols, shares)

    def _compared(self, pairs: Pairs) -> Tensor:
        """Each site's share among those where both have a plain residue or, if there is none, among all."""
        shares = pairs.shares * ((pairs.first.maximum(pairs.second) < self.alphabet.n_states) + 1e-20)
        return shares / shares.sum(dim=-1, keepdim=True)

    def _state_size(self, n_rows: int, n_sites: int) -> int:
        n_patterns = min(n_sites, len(self.one_hot) ** 2) if self.uses_patterns and self.by_itself else n_sites
        return n_rows * (n_rows - 1) // 2 * (n_patterns * self.width + 2 * n_sites)


def both_sides(rows: Tensor) -> tuple[Tensor, Tensor]:
    """The first and the second row of every pair."""
    first, second = torch.triu_indices(rows.shape[ROWS], rows.shape[ROWS], 1, device=rows.device)
    return rows.index_select(ROWS, first), rows.index_select(ROWS, second)


class Correction(nn.Module):
    """The output map g: a sum of amounts that are not negative, each times a factor that starts at 1 and is learned."""

    def __init__(self, n_amounts: int, n_others: int = 0) -> None:
        super().__init__()
        last = nn.Linear(48, n_amounts)
        self.log_factors = nn.Sequential(
            nn.Linear(n_amounts + n_others, 48), nn.ELU(), nn.Linear(48, 48), nn.ELU(), last
        )
        for weights in last.parameters():
            nn.init.zeros_(weights)

    def forward(self, amounts: Tensor, *others: Tensor) -> Tensor:
        log_factors = self.log_factors(torch.cat([8 * amounts, *others], dim=-1))
        return (amounts * log_factors.clamp(max=5).exp()).sum(dim=-1)


class PairEquivariant(nn.Module):
    """The paper's equation 2 for many channels, and a ReLU, on a state of shape (2, batch, pairs, sites, channels).

    Each of a pair's sequences gets maps of its site and of the other's, of its mean and of the other's, and a bias.
    """

    def __init__(self, channels: int, width: int) -> None:
        super().__init__()
        self.own = nn.Linear(channels, width)
        self.other, self.own_mean, self.other_mean = (nn.Linear(channels, width, bias=False) for _ in range(3))

    def forward(self, state: Tensor, shares: Tensor) -> Tensor:
        means = pool(state, shares)
        sites = self.own(state) + self.other(state.flip(0))
        return (sites + (self.own_mean(means) + self.other_mean(means.flip(0)))).relu()


class PairInvariantP(PairNetwork):
    """The paper's equation 1: equivariant layers, a mean over the sites and the two sequences, and a scalar map.

    Parameters
    ----------
    alphabet : {"dna", "protein"}
    width, depth : int
    spatial : bool, default=False
        Put a convolution first.
    """

    ordered = True

    def __init__(self, alphabet: str | Alphabet, width: int = 32, depth: int = 2, spatial: bool = False) -> None:
        check_sizes(width, depth)
        super().__init__(alphabet, True, width=width, depth=depth, spatial=spatial)
        channels = self.one_hot.shape[1]
        self.convolution = layers.Convolution(channels) if spatial else None
        self.layers = layers.Stack(PairEquivariant(width if index else channels, width) for index in range(depth))
        self.correct = Correction(width)

    def hidden(self, codes: Tensor, shares: Tensor) -> tuple[Tensor, Tensor]:
        state, compared = self._run(codes.long(), shares[:, None])
        return torch.cat(state.unbind(), dim=-1), compared

    def _run(self, codes: Tensor, shares: Tensor) -> tuple[Tensor, Tensor]:
        pairs = self._pairs(codes, shares)
        if self.convolution:
            sides = both_sides(self.convolution(self.one_hot[codes], shares))
        else:
            sides = self.one_hot[pairs.first], self.one_hot[pairs.second]
        compared = self._compared(pairs)
        return self.layers(torch.stack(sides), compared), compared

    def _measure(self, codes: Tensor, shares: Tensor) -> Tensor:
        return self.correct(pool(*self._run(codes, shares)).mean(dim=0)[:, :, 0])


class SitesAttentionP(PairNetwork):
    """Attention across the sites of each pair.

    A pair's first state is the product of its two sequences' states, so their order has no effect. The last state sorts
    each differing site into a few kinds, and the distance is a weighted sum of their shares: at first, Hamming's.

    Parameters
    ----------
    alphabet : {"dna", "protein"}
    width, depth, heads : int
        The channels, the layers and the heads. An SP network spends the first half of its layers on the sequences.
    spatial : bool, default=False
        Add a positional encoding.
    """

    embeds_sequences: ClassVar[bool] = False
    pair_axes: ClassVar[tuple[int, ...]] = (SITES,)

    def __init__(
        self, alphabet: str | Alphabet, width: int = 64, depth: int = 6, heads: int = 4, spatial: bool = False
    ) -> None:
        check_sizes(width, depth, heads)
        super().__init__(alphabet, not self.embeds_sequences, width=width, depth=depth, heads=heads, spatial=spatial)
        early = (depth + 1) // 2 if self.embeds_sequences else 0
        self.read = nn.Embedding(self.one_hot.shape[1], width)
        self.sequence_layers = layers.Stack([layers.PositionalEncoding()] if spatial else [])
        self.sequence_layers += layers.attention_layers(early, width, heads, (SITES, ROWS))
        self.factor = nn.Sequential(nn.LayerNorm(width), nn.Linear(width, width))
        self.difference = nn.Parameter(torch.randn(width))
        self.pair_layers = layers.Stack(layers.attention_layers(depth - early, width, heads, self.pair_axes))
        self.sort, self.correct = nn.Linear(width, _KINDS), Correction(_KINDS, _KINDS + width)

    def hidden(self, codes: Tensor, shares: Tensor) -> tuple[Tensor, Tensor]:
        state, pairs = self._run(codes.long(), shares[:, None])
        return state, pairs.shares

    def _run(self, codes: Tensor, shares: Tensor) -> tuple[Tensor, Pairs]:
        pairs, table = self._pairs(codes, shares), self.one_hot @ self.read.weight
        if self.sequence_layers:
            factors = 1 + self.factor(self.sequence_layers(nn.functional.embedding(codes, table), shares))
            first, second = both_sides(factors)
        else:
            first, second = (nn.functional.embedding(side, 1 + self.factor(table)) for side in pairs[:2])
        state = torch.addcmul(self.difference * (pairs.first != pairs.second)[..., None], first, second) - 1
        state = state.expand(*torch.broadcast_shapes(state.shape[:3], pairs.shares.shape), -1)
        return self.pair_layers(state, pairs.shares), pairs

    def _measure(self, codes: Tensor, shares: Tensor) -> Tensor:
        state, pairs = self._run(codes, shares)
        compared = self._compared(pairs)
        kinds = self.sort(state).mT.softmax(dim=-2)
        differing, sizes = (kinds @ torch.stack([compared * (pairs.first != pairs.second), compared], -1)).unbind(-1)
        return self.correct(differing, 4 * sizes, pool(state, pairs.shares)[:, :, 0] / 2)


class HybridAttentionSP(SitesAttentionP):
    """Attention across the sites and taxa of the sequences, and then across the sites of each pair."""

    embeds_sequences = True


class FullAttentionSP(HybridAttentionSP):
    """Attention across the sites and taxa of the sequences, and then across the sites and pairs."""

    pair_axes = (SITES, ROWS)
