"""Learned distances as a transformer."""

from collections.abc import Callable, Sequence
from copy import deepcopy
from os import PathLike
from typing import Any, Self

import numpy as np
import torch
from numpy.typing import ArrayLike
from sklearn.base import TransformerMixin
from sklearn.utils import Tags, check_random_state
from sklearn.utils.validation import check_is_fitted

from skphylo.building import neighbor_joining, tree_from_covariance
from skphylo.containers import Alignment, Alphabet, DistanceMatrix
from skphylo.estimators._base import PhyloEstimator
from skphylo.estimators._samples import as_samples, map_samples, map_threaded
from skphylo.estimators._scorers import mean_robinson_foulds
from skphylo.exceptions import InputError
from skphylo.inference import neural_distances
from skphylo.io import as_alignment, as_tree
from skphylo.networks import (
    DistanceNetwork,
    Loss,
    OwnNetwork,
    SequenceNetwork,
    load_network,
    new_network,
    save_network,
    shipped_network,
)

_OPTIONS = ("width", "depth", "heads", "output")
_TRAINING = ("loss", "max_epochs", "epoch_size", "batch_size", "optimizer", "lr", "weight_decay", "patience")


class NeuralDistanceEstimator(TransformerMixin, PhyloEstimator, auto_wrap_output_keys=None):  # type: ignore[call-arg]
    """Turn alignments into distance matrices with a network, trained here or before.

    Parameters
    ----------
    architecture : str, default="pair_counts"
        A name in :data:`skphylo.networks.ARCHITECTURES`.
    width, depth, heads : int, optional
        The size of the network. Each architecture has its own defaults.
    spatial : bool, default=False
        Give a network that reads sites a convolution or a positional encoding, so that it can see runs of gaps.
    output : {"sitewise", "euclidean", "inner_product"}, optional
        Of the architectures that end in ``_s``: see :class:`~skphylo.networks.SequenceNetwork`.
    pretrained : "auto", "dna", "protein" or path, optional
        Shipped weights, of which "auto" picks by each alignment's alphabet, or a file from :meth:`save`. They settle
        the architecture and need no fit. `fit` fine-tunes a copy.
    module : torch.nn.Module, optional
        Your own network, in place of `architecture`: a :class:`~skphylo.networks.DistanceNetwork`, or any module that
        :class:`~skphylo.networks.OwnNetwork` takes. `fit` trains a copy.
    loss : str or callable, default="edge"
        A name in :data:`skphylo.networks.LOSSES`, or a function like those.
    max_epochs : int, default=10
    epoch_size : int, default=1000
        The alignments in an epoch, when they come from a stream.
    batch_size : int, default=8
        A batch holds alignments with equally many taxa.
    optimizer : {"muon", "adamw", "adam"} or torch optimizer class, default="muon"
    lr : float, default=0.005
        The peak learning rate. It rises over the first 2% of the run, and falls as a cosine.
    weight_decay : float, default=0.01
    validation : (alignments, trees), optional
        Their mean normalised RF after each epoch is ``valid_rf`` in `history_`.
    patience : int, optional
        Stop after this many epochs without a better ``valid_rf``, and keep the best weights.
    checkpoint : path, optional
        Saved after every epoch. If it exists, `fit` resumes from it, and ends as an unbroken run would.
    callbacks : sequence of skorch callbacks, optional
    device : str, default="cpu"
    random_state : int or RandomState, optional
    n_jobs : int, optional
        How many alignments `transform` works on at once. A single one is shared among as many threads.
    verbose : bool, default=False
        Show a progress bar during `fit`.

    Attributes
    ----------
    network_ : DistanceNetwork
    history_ : list of dict
        For each epoch: ``epoch``, ``train_loss``, ``dur``, and ``valid_rf`` if there is a validation set.

    Examples
    --------
    >>> from skphylo import make_alignments
    >>> alignments, trees = make_alignments(16, n_taxa=8, n_sites=200, random_state=0)
    >>> NeuralDistanceEstimator(width=16, max_epochs=1).fit(alignments, trees).transform(alignments)[0]
    DistanceMatrix(8 taxa)
    """

    def __init__(
        self,
        architecture: str = "pair_counts",
        *,
        width: int | None = None,
        depth: int | None = None,
        heads: int | None = None,
        spatial: bool = False,
        output: str | None = None,
        pretrained: str | PathLike[str] | None = None,
        module: torch.nn.Module | None = None,
        loss: str | Loss = "edge",
        max_epochs: int = 10,
        epoch_size: int = 1000,
        batch_size: int = 8,
        optimizer: str | type[torch.optim.Optimizer] = "muon",
        lr: float = 5e-3,
        weight_decay: float = 0.01,
        validation: tuple[Any, Any] | None = None,
        patience: int | None = None,
        checkpoint: str | PathLike[str] | None = None,
        callbacks: Sequence[Any] | None = None,
        device: str = "cpu",
        random_state: int | np.random.RandomState | None = None,
        n_jobs: int | None = None,
        verbose: bool = False,
    ) -> None:
        self.architecture = architecture
        self.width = width
        self.depth = depth
        self.heads = heads
        self.spatial = spatial
        self.output = output
        self.pretrained = pretrained
        self.module = module
        self.loss = loss
        self.max_epochs = max_epochs
        self.epoch_size = epoch_size
        self.batch_size = batch_size
        self.optimizer = optimizer
        self.lr = lr
        self.weight_decay = weight_decay
        self.validation = validation
        self.patience = patience
        self.checkpoint = checkpoint
        self.callbacks = callbacks
        self.device = device
        self.random_state = random_state
        self.n_jobs = n_jobs
        self.verbose = verbose

    def fit(self, X: Any, y: Any = None) -> Self:
        """Train on alignments of any sizes and their trees `y`, or on a stream such as a ``Simulator``.

        A `DistanceMatrix` in place of a tree teaches the network those distances.
        """
        from skphylo.training import Source, train  # skorch is slow to import, and pretrained weights never need it

        if isinstance(X, Source):
            if y is not None:
                raise InputError("a stream brings its own trees: leave y out")
            data, alphabets = X, {X.alphabet}
        else:
            examples = _examples(X, y, _as_target)
            data, alphabets = examples, {alignment.alphabet for alignment, _ in examples}  # type: ignore[assignment]
        if len(alphabets) > 1:
            raise InputError("a network learns one alphabet, but these alignments mix DNA and protein")
        seed = int(check_random_state(self.random_state).randint(2**31))
        network = self._starting_network(alphabets.pop(), seed)
        history = train(
            network,
            data,
            **{name: getattr(self, name) for name in _TRAINING},
            validation=() if self.validation is None else self._validation(),
            checkpoint=self.checkpoint,
            callbacks=deepcopy(self.callbacks or ()),
            device=self.device,
            seed=None if self.random_state is None else seed,
            verbose=self.verbose,
        )
        self.network_, self.history_ = network, history
        return self

    def transform(self, X: Any) -> np.ndarray:
        """The `DistanceMatrix` of each alignment, in a 1-D object array."""
        check_is_fitted(self)
        alignments = as_samples(X, as_alignment)
        networks = {alphabet: self._network(alphabet) for alphabet in {a.alphabet for a in alignments}}
        return map_threaded(
            lambda a, n_jobs: neural_distances(a, networks[a.alphabet], n_jobs), alignments, self.n_jobs
        )

    def predict(self, X: Any) -> np.ndarray:
        """The same as `transform`."""
        return self.transform(X)

    def embeddings(self, X: Any) -> np.ndarray:
        """A sequence network's embedding of each alignment, of shape (taxa, site patterns, channels)."""
        return self._map_sequence_network(SequenceNetwork.embeddings, X)

    def covariances(self, X: Any) -> np.ndarray:
        """With ``output="inner_product"``, the taxa × taxa covariance of each alignment."""
        return self._map_sequence_network(SequenceNetwork.covariance, X)

    def rooted_trees(self, X: Any) -> np.ndarray:
        """The tree that each covariance implies. Its root has a meaning after training with a loss on covariances."""
        return self._map_sequence_network(lambda network, a: tree_from_covariance(a.names, network.covariance(a)), X)

    def score(self, X: Any, y: Any, sample_weight: ArrayLike | None = None) -> float:
        """Minus the mean normalised Robinson-Foulds distance between the neighbor-joining trees and `y`."""
        trees = map_samples(neighbor_joining, self.transform(X), self.n_jobs)
        return 0.0 - mean_robinson_foulds(y, trees, sample_weight=sample_weight)

    def save(self, path: str | PathLike[str]) -> None:
        """Write the fitted network, with the settings that trained it, to a file that `pretrained` takes."""
        check_is_fitted(self, "network_")
        save_network(self.network_, path, {name: getattr(self, name) for name in (*_TRAINING, "random_state")})

    def _map_sequence_network(self, function: Callable[[SequenceNetwork, Alignment], Any], X: Any) -> np.ndarray:
        check_is_fitted(self)
        alignments = as_samples(X, as_alignment)
        network = self._network(alignments[0].alphabet)
        if not isinstance(network, SequenceNetwork):
            raise InputError(f"only the architectures that end in _s embed sequences, not {type(network).__name__}")
        return map_samples(lambda alignment: function(network, alignment), alignments, self.n_jobs)

    def _validation(self) -> list[tuple[Alignment, Any]]:
        if not (isinstance(self.validation, Sequence) and len(self.validation) == 2):
            raise InputError("validation must be a pair, (alignments, trees)")
        return _examples(*self.validation, as_tree)

    def _network(self, alphabet: Alphabet) -> DistanceNetwork:
        if hasattr(self, "network_"):
            return self.network_
        if self.pretrained == "auto" and self.device == "cpu":
            return shipped_network(alphabet.name)
        return self._starting_network(alphabet, 0).to(self.device)

    def _starting_network(self, alphabet: Alphabet, seed: int) -> DistanceNetwork:
        if self.pretrained is not None:
            if self.module is not None:
                raise InputError("give either pretrained or module: each is a network to start from")
            return load_network(alphabet.name if self.pretrained == "auto" else self.pretrained)
        if self.module is not None:
            if not isinstance(self.module, torch.nn.Module):
                raise InputError(f"module must be an instance of torch.nn.Module, not {self.module!r}")
            module = deepcopy(self.module)
            return module if isinstance(module, DistanceNetwork) else OwnNetwork(alphabet, module)
        options = {name: _plain(getattr(self, name)) for name in _OPTIONS if getattr(self, name) is not None}
        return new_network(self.architecture, alphabet, seed, **options, **({"spatial": True} if self.spatial else {}))

    def __sklearn_is_fitted__(self) -> bool:
        return self.pretrained is not None or hasattr(self, "network_")

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.requires_fit, tags.target_tags.required = self.pretrained is None, True
        return tags


def _plain(value: Any) -> Any:
    """A grid's NumPy scalar as Python's, which a weights file can record."""
    return value.item() if isinstance(value, np.generic) else value


def _as_target(target: Any) -> Any:
    return target if isinstance(target, DistanceMatrix) else as_tree(target)


def _examples(X: Any, y: Any, convert: Callable[[Any], Any]) -> list[tuple[Alignment, Any]]:
    if y is None:
        raise InputError("training requires y to be passed, but the target y is None: give a tree for each alignment")
    alignments, trees = as_samples(X, as_alignment), as_samples(y, convert)
    if len(alignments) != len(trees):
        raise InputError(f"got {len(alignments)} alignments, but {len(trees)} trees")
    return list(zip(alignments, trees, strict=True))
