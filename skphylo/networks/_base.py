"""What training and inference ask of a network."""

from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor, nn

from skphylo.containers import Alignment, Alphabet, get_alphabet
from skphylo.exceptions import InputError


class Encoding(NamedTuple):
    """One alignment as a network takes it."""

    inputs: dict[str, np.ndarray]
    """The arguments of ``forward``. A batch stacks them, and pads them with zeros to one shape."""
    rows: np.ndarray
    """Each taxon's row in the predicted matrix. Taxa with equal sequences may share one."""


class Prediction(NamedTuple):
    """What a network gives for a batch of alignments with equally many rows."""

    distances: Tensor
    """Of shape (batch, rows, rows)."""
    temperature: Tensor | None = None
    """Of shape (batch, 2): how sure the network is, for the edge loss."""
    embeddings: Tensor | None = None
    """Of shape (batch, rows, sites, channels), from a sequence network."""
    covariance: Tensor | None = None
    """Of shape (batch, rows, rows), from a network that `gives_covariance`."""


class DistanceNetwork(nn.Module):
    """A map from an alignment to distances. A subclass defines ``encode``, and a ``forward`` that gives a `Prediction`.

    Parameters
    ----------
    alphabet : {"dna", "protein"}
    **options
        The other arguments of the subclass's constructor, which a weights file records.
    """

    gives_covariance = False

    def __init__(self, alphabet: str | Alphabet, **options: object) -> None:
        super().__init__()
        self.alphabet, self.options = get_alphabet(alphabet), options

    @property
    def device(self) -> torch.device:
        """Where the weights are."""
        return next(self.parameters(), torch.empty(0)).device

    def encode(self, alignment: Alignment) -> Encoding:
        """Do the work that has no weights, and so needs no gradient."""
        raise NotImplementedError

    def as_batch(self, inputs: dict[str, np.ndarray]) -> dict[str, Tensor]:
        """One alignment's inputs as a batch on the network's device."""
        device = self.device
        return {name: torch.from_numpy(values[None]).to(device) for name, values in inputs.items()}

    @torch.inference_mode()
    def predict(self, alignment: Alignment) -> tuple[Prediction, np.ndarray]:
        """The prediction for a batch of this one alignment, and each taxon's row in it."""
        if alignment.alphabet is not self.alphabet:
            raise InputError(f"the network is for {self.alphabet.name}, but the alignment is {alignment.alphabet.name}")
        inputs, rows = self.encode(alignment)
        return self(**self.as_batch(inputs)), rows

    def distances(self, alignment: Alignment, n_jobs: int | None = 1) -> tuple[np.ndarray, np.ndarray]:
        """The float64 matrix that the network predicts, and each taxon's row in it."""
        prediction, rows = self.predict(alignment)
        return prediction.distances[0].cpu().double().numpy(), rows
