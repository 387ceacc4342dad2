"""Sequence (S) networks: they embed each sequence, and measure between the embeddings."""

from typing import Any, ClassVar

import numpy as np
import torch
from torch import Tensor, nn

from skphylo.containers import Alignment, Alphabet
from skphylo.exceptions import InputError
from skphylo.networks import _layers as layers
from skphylo.networks._base import Prediction
from skphylo.networks._layers import ROWS, SITES
from skphylo.networks._sites import SiteNetwork, check_sizes, tally

OUTPUTS = ("sitewise", "euclidean", "inner_product")


class SequenceNetwork(SiteNetwork):
    """An embedding Z of every site of every sequence. Sites are pooled only after differences or products are taken.

    The last layer rescales and shifts each residue's one-hot vector, and starts by leaving it alone.

    Parameters
    ----------
    alphabet : {"dna", "protein"}
    width, depth, heads : int
        The channels, the layers and, with attention, its heads.
    spatial : bool, default=False
        Add a convolution or, with attention, a positional encoding.
    output : {"sitewise", "euclidean", "inner_product"}, default="sitewise"
        Two metrics (S_d): the Euclidean distance at each site, summed; or that between whole embeddings. Or (S_c) the
        covariance C = Z Zᵀ, with the distances Cᵢᵢ + Cⱼⱼ − 2 Cᵢⱼ.
    """

    axes: ClassVar[tuple[int, ...]]

    def __init__(self, alphabet: str | Alphabet, stack: list[nn.Module], **options: Any) -> None:
        super().__init__(alphabet, **options)
        self.output, self.width = options["output"], options["width"]
        if self.output not in OUTPUTS:
            raise InputError(f"output must be one of {', '.join(OUTPUTS)}, not {self.output!r}")
        self.gives_covariance = self.output == "inner_product"
        self.read, self.layers = nn.Embedding(self.one_hot.shape[1], self.width), layers.Stack(stack)
        self.place = nn.Linear(self.width, 1 + self.alphabet.n_states + 4)
        for weights in self.place.parameters():
            nn.init.zeros_(weights)

    def forward(self, codes: Tensor, shares: Tensor) -> Prediction:
        codes = codes.long()
        symbols, state, _ = self._run(codes, shares)
        placed = self.place(state) / self.width**0.5
        corners = nn.functional.pad(self.one_hot[:, :-1], (0, 4))[symbols] / 2**0.5
        points = (corners + placed[..., 1:]) * (4 * placed[..., :1]).clamp(max=5).exp()
        if symbols is not codes:
            places = torch.searchsorted(symbols, codes).clamp(max=len(symbols) - 1)  # padding may be any symbol
            points = points.gather(SITES, places[..., None].expand(-1, -1, -1, points.shape[-1]))
        embeddings = points * (shares if self.output == "sitewise" else shares.sqrt())[:, None, :, None]

        if self.output == "sitewise":
            step = max(layers.PIECE // codes.shape[1] ** 2, 1)
            pieces = (_euclidean(piece).sum(dim=1) for piece in embeddings.transpose(ROWS, SITES).split(step, 1))
            return self._predict(sum(pieces, shares.new_zeros(())), embeddings=embeddings)
        whole = embeddings.flatten(SITES)
        if self.output == "euclidean":
            return self._predict(_euclidean(whole), embeddings=embeddings)
        covariance = whole.double() @ whole.double().mT
        return self._predict(inverse_gromov(covariance).to(whole.dtype), embeddings=embeddings, covariance=covariance)

    def hidden(self, codes: Tensor, shares: Tensor) -> tuple[Tensor, Tensor]:
        return self._run(codes.long(), shares)[1:]

    def embeddings(self, alignment: Alignment) -> np.ndarray:
        """Z, of shape (taxa, site patterns, channels), with each pattern's share of the sites folded in."""
        prediction, rows = self.predict(alignment)
        assert prediction.embeddings is not None
        return prediction.embeddings[0].cpu().double().numpy()[rows]

    def covariance(self, alignment: Alignment) -> np.ndarray:
        """C, of shape (taxa, taxa): an estimate of the path that two taxa share from the root."""
        prediction, rows = self.predict(alignment)
        if prediction.covariance is None:
            raise InputError(f"only the output 'inner_product' gives a covariance, but this one is {self.output!r}")
        return prediction.covariance[0].cpu().numpy()[np.ix_(rows, rows)]

    def _run(self, codes: Tensor, shares: Tensor) -> tuple[Tensor, Tensor, Tensor]:
        shares = shares[:, None]
        if self.uses_patterns and ROWS not in self.axes:  # a sequence on its own has one pattern for each symbol
            codes, shares = tally(codes, shares, len(self.one_hot))
        state = nn.functional.embedding(codes, self.one_hot @ self.read.weight)
        return codes, self.layers(state.expand(*shares.shape[:2], -1, -1) if codes.ndim == 1 else state, shares), shares

    def _state_size(self, n_rows: int, n_sites: int) -> int:
        return n_rows * (n_sites * self.width + n_rows)


def inverse_gromov(covariance: Tensor) -> Tensor:
    """The distances Cᵢᵢ + Cⱼⱼ − Cᵢⱼ − Cⱼᵢ."""
    halves = covariance.diagonal(dim1=-2, dim2=-1)[..., None] - covariance
    return (halves + halves.mT).clamp(min=0)


def _euclidean(points: Tensor) -> Tensor:
    return torch.cdist(points, points, compute_mode="donot_use_mm_for_euclid_dist")  # exact, even between equal points


class SitesInvariantS(SequenceNetwork):
    """Equivariant layers within each sequence. :class:`SequenceNetwork` describes the parameters."""

    axes: ClassVar[tuple[int, ...]] = (SITES,)

    def __init__(
        self, alphabet: str | Alphabet, width: int = 42, depth: int = 2, spatial: bool = False, output: str = "sitewise"
    ) -> None:
        check_sizes(width, depth)
        stack: list[nn.Module] = [layers.Convolution(width)] if spatial else []
        stack += [layers.Equivariant(width, ROWS in self.axes) for _ in range(depth)]
        super().__init__(alphabet, stack, width=width, depth=depth, spatial=spatial, output=output)


class FullInvariantS(SitesInvariantS):
    """Equivariant layers across sites and taxa."""

    axes = (SITES, ROWS)


class FullAttentionS(SequenceNetwork):
    """Attention across sites and taxa. :class:`SequenceNetwork` describes the parameters."""

    axes: ClassVar[tuple[int, ...]] = (SITES, ROWS)

    def __init__(
        self,
        alphabet: str | Alphabet,
        width: int = 64,
        depth: int = 6,
        heads: int = 4,
        spatial: bool = False,
        output: str = "sitewise",
    ) -> None:
        check_sizes(width, depth, heads)
        stack: list[nn.Module] = [layers.PositionalEncoding()] if spatial else []
        stack += layers.attention_layers(depth, width, heads, self.axes)
        super().__init__(alphabet, stack, width=width, depth=depth, heads=heads, spatial=spatial, output=output)


class TaxaAttentionS(FullAttentionS):
    """Attention across taxa alone."""

    axes = (ROWS,)
