"""What the networks that read an alignment site by site have in common."""

from numbers import Integral
from typing import Any

import numpy as np
import torch
from torch import Tensor, nn

from skphylo._resources import require_memory
from skphylo.containers import Alignment, Alphabet
from skphylo.exceptions import InputError
from skphylo.networks._base import DistanceNetwork, Encoding, Prediction


class SiteNetwork(DistanceNetwork):
    """A network whose ``forward`` takes `codes`, of shape (batch, rows, sites), and `shares`, of shape (batch, sites).

    Without spatial layers equal sites stay equal through every layer, so it runs on site patterns, each with its share
    of the sites. Set `uses_patterns` to False to run on plain sites: the result is the same.
    """

    def __init__(self, alphabet: str | Alphabet, **options: Any) -> None:
        super().__init__(alphabet, **options)
        self.uses_patterns = not options.get("spatial")
        states = self.alphabet.masks[:-1, None] >> np.arange(self.alphabet.n_states) & 1
        self.one_hot: Tensor  # a channel for each state, which ambiguity codes share out, and one for missing data
        one_hot = torch.block_diag(torch.tensor(states / states.sum(axis=1, keepdims=True)), torch.ones(1, 1))
        self.register_buffer("one_hot", one_hot.float(), persistent=False)
        self.temperature = nn.Parameter(torch.zeros(2))

    def encode(self, alignment: Alignment) -> Encoding:
        codes, weights, rows, _ = alignment.patterns
        if not (self.uses_patterns and len(weights)):
            codes, weights = alignment.codes[np.unique(rows, return_index=True)[1]], np.ones(alignment.n_sites)
        what = f"{type(self).__name__} on {len(codes):,} taxa by {len(weights):,} sites"
        require_memory(24 * self._state_size(*codes.shape), what, "use fewer, or the architecture 'pair_counts'")
        return Encoding({"codes": codes, "shares": (weights / weights.sum()).astype(np.float32)}, rows)

    def hidden(self, codes: Tensor, shares: Tensor) -> tuple[Tensor, Tensor]:
        """The last hidden layer, of shape (batch, rows or pairs, sites or patterns, channels), and the shares in it."""
        raise NotImplementedError

    def _state_size(self, n_rows: int, n_sites: int) -> int:
        """How many numbers the largest state holds."""
        return n_rows * n_sites * self.one_hot.shape[1]

    def _predict(self, distances: Tensor, **others: Tensor | None) -> Prediction:
        return Prediction(distances, 4 * self.temperature.expand(len(distances), 2), **others)


class OwnNetwork(SiteNetwork):
    """Any torch module as a distance network.

    Parameters
    ----------
    alphabet : {"dna", "protein"}
    module : torch.nn.Module
        Called with `residues`, one-hot of shape (batch, taxa, sites, states + 1), where the last channel is missing
        data, and with `shares`, of shape (batch, sites), which sum to 1 and are 0 on padding. It gives distances of
        shape (batch, taxa, taxa), of which the symmetric, absolute, off-diagonal part is used.
    """

    def __init__(self, alphabet: str | Alphabet, module: nn.Module) -> None:
        super().__init__(alphabet, module=repr(module))
        self.module, self.uses_patterns = module, False

    def forward(self, codes: Tensor, shares: Tensor) -> Prediction:
        distances, expected = self.module(self.one_hot[codes.long()], shares), (*codes.shape[:2], codes.shape[1])
        if (found := tuple(distances.shape) if torch.is_tensor(distances) else type(distances).__name__) != expected:
            raise InputError(f"the module must give a tensor of shape (batch, taxa, taxa) = {expected}, not {found}")
        return self._predict((distances + distances.mT).abs() * (1 - torch.eye(expected[1], device=codes.device)) / 2)


def tally(keys: Tensor, shares: Tensor, n_keys: int) -> tuple[Tensor, Tensor]:
    """Collapse each row's sites by their keys: the keys that occur at all, and their shares (batch, rows, keys)."""
    totals = shares.new_zeros((*keys.shape[:2], n_keys), dtype=torch.float64)
    totals.scatter_add_(2, keys, shares.double().expand(keys.shape))
    present = totals.flatten(0, 1).any(dim=0).nonzero()[:, 0]
    return present, totals[..., present].to(shares.dtype)


def check_sizes(width: int, depth: int, heads: int = 1) -> None:
    """Refuse sizes that give no network."""
    if not all(isinstance(size, Integral) and size > 0 for size in (width, depth, heads)):
        raise InputError(f"width, depth and heads must be positive whole numbers, not {width!r}, {depth!r}, {heads!r}")
    if width % heads:
        raise InputError(f"the width must be a multiple of the heads, but {width} is no multiple of {heads}")
