"""The chooser: a small network that weighs the three pairings around an edge, and says how likely the edge is true."""

from functools import cache
from os import PathLike
from typing import Any

import numpy as np
import torch
from torch import Tensor, nn

from skphylo.networks._inferring import inferring
from skphylo.networks._triangle import zeroed
from skphylo.networks._weights import SHIPPED, read_tensors, write_tensors

N_PAIRING_FEATURES, N_EDGE_FEATURES = 42, 21


class Chooser(nn.Module):
    """It adds to the likelihood what maximum likelihood lacks, a prior. Untrained, it follows the likelihood.

    A pairing's first feature is its log-likelihood behind the best. The choice does not know which pairing the tree
    has; the support is for the first.
    """

    def __init__(self, width: int = 64) -> None:
        super().__init__()
        self.width = width
        self.embed, self.context = nn.Linear(N_PAIRING_FEATURES, width), nn.Linear(N_EDGE_FEATURES, width)
        self.compare = nn.Sequential(nn.Linear(2 * width, width), nn.SiLU(), nn.Linear(width, width), nn.SiLU())
        self.choice = zeroed(nn.Linear(width, 1))
        self.support = nn.Sequential(nn.Linear(2 * width + 1, width), nn.SiLU(), zeroed(nn.Linear(width, 1)))

    def forward(self, pairings: Tensor, edges: Tensor) -> tuple[Tensor, Tensor]:
        """The logits of the pairings, of shape (edges, 3), and the logit of the support."""
        alone = nn.functional.silu(self.embed(pairings) + self.context(edges)[:, None])
        states = self.compare(torch.cat([alone, alone.mean(dim=1, keepdim=True).expand_as(alone)], dim=-1))
        logits = 4 * pairings[..., 0] + 4 * self.choice(states)[..., 0]
        lead = (logits[:, :1] - logits[:, 1:].logsumexp(dim=1, keepdim=True)).asinh()
        summary = torch.cat([states[:, 0], states[:, 1:].mean(dim=1), lead], dim=-1)
        return logits, (2 * lead + 4 * self.support(summary))[:, 0]

    def judge(self, pairings: np.ndarray, edges: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The logits of the pairings, and the supports."""
        with inferring():
            logits, support = self(torch.from_numpy(pairings), torch.from_numpy(edges))
            return logits.numpy(), support.sigmoid().numpy()


def save_chooser(chooser: Chooser, path: str | PathLike[str], recipe: dict[str, Any]) -> None:
    """Write a chooser, in the format of all weights files. One chooser serves both alphabets."""
    header = {"architecture": "chooser", "alphabet": "any", "options": {"width": chooser.width}, "recipe": recipe}
    write_tensors(path, chooser.state_dict(), header)


@cache
def shipped_chooser() -> Chooser:
    """The shipped chooser. It is shared, so leave it as it is."""
    tensors, header = read_tensors(SHIPPED / "chooser.safetensors")
    with torch.random.fork_rng(devices=[]):
        chooser = Chooser(**header["options"])
    chooser.load_state_dict(tensors)
    return chooser.eval().requires_grad_(False)
