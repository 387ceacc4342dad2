"""Training, through skorch."""

from skphylo.training._callbacks import StopTraining
from skphylo.training._recipe import follow_recipe
from skphylo.training._sources import Example, Mixture, Source, Subsamples, read_examples
from skphylo.training._train import train

__all__ = ["Example", "Mixture", "Source", "StopTraining", "Subsamples", "follow_recipe", "read_examples", "train"]
