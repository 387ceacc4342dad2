"""Training, through skorch."""

from skphylo.training._sources import Example, Mixture, Source, Subsamples, read_examples
from skphylo.training._train import train

__all__ = ["Example", "Mixture", "Source", "Subsamples", "read_examples", "train"]
