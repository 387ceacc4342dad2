"""The whole way from the text of one file to a finished tree, as ``skphylo tree`` takes it."""

import warnings
from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any, NamedTuple

import numpy as np

from skphylo.building import METHODS, neighbor_joining
from skphylo.containers import Alignment, DistanceMatrix, Tree, get_alphabet
from skphylo.distances import check_distance
from skphylo.editing._finish import ROOTINGS, finish
from skphylo.exceptions import DataWarning, InputError, listing
from skphylo.inference._bootstrap import bootstrap
from skphylo.inference._infer import DISTANCES, infer_tree, reconstruct
from skphylo.io._read import check_format


class Outcome(NamedTuple):
    """A finished tree, with the model and the log-likelihood of its refinement."""

    tree: Tree
    model: str | None = None
    log_likelihood: float | None = None


@dataclass(frozen=True)
class Analysis:
    """Every option that changes a tree. See `infer_folder` for their meanings."""

    format: str | None = None
    alphabet: str | None = None
    distance: str = "neural"
    refine: bool = True
    method: str | None = None
    gamma: float | None = None
    weights: Any = None
    bootstrap: int = 0
    random_state: int = 0
    root: str | None = None
    outgroup: Sequence[str] = ()
    min_support: float | None = None
    ladderize: bool = False

    def __post_init__(self) -> None:
        object.__setattr__(self, "outgroup", (self.outgroup,) if isinstance(self.outgroup, str) else (*self.outgroup,))
        for option, choices in (("distance", DISTANCES), ("method", METHODS), ("root", ROOTINGS)):
            if (value := getattr(self, option)) is not None and value not in choices:
                raise InputError(f"the {option} must be one of {listing(choices, 20)}, not {value!r}")
        check_format(self.format)
        if self.alphabet is not None:
            get_alphabet(self.alphabet)
        if self.distance != "neural":
            check_distance(self.distance, self.gamma)
        if (self.gamma if self.distance == "neural" else self.weights) is not None:
            raise InputError("gamma goes with a classic distance, and weights with the neural one")
        if self.root and self.outgroup:
            raise InputError("give either a way of rooting or an outgroup")
        if self.min_support is not None and not 0 <= self.min_support <= 1:
            raise InputError(f"supports lie between 0 and 1, so {self.min_support:g} cannot be their threshold")
        if self.min_support is not None and not (self.refine or self.bootstrap):
            raise InputError("there are no supports to collapse by: they come from refinement or from the bootstrap")

    def run(self, data: Alignment | DistanceMatrix, *, n_jobs: int = 1, progress: bool = False) -> Outcome:
        """Infer, support and finish the tree of an alignment or a matrix."""
        if isinstance(data, DistanceMatrix):
            if self.bootstrap or self.min_support is not None:
                raise InputError("supports need an alignment, but the file holds distances")
            return Outcome(self.finish(neighbor_joining(data, self.method or "nj", n_jobs=n_jobs)))
        options: dict[str, Any] = {
            key: getattr(self, key) for key in ("distance", "refine", "method", "gamma", "weights")
        }
        tree, model, log_likelihood = reconstruct(data, **options, n_jobs=n_jobs)
        if self.bootstrap:
            infer, seed = partial(infer_tree, **options), self.random_state
            tree = bootstrap(
                data, infer, self.bootstrap, tree=tree, random_state=seed, n_jobs=n_jobs, progress=progress
            )
        return Outcome(self.finish(tree), None if model is None else str(model), log_likelihood)

    def finish(self, tree: Tree) -> Tree:
        """Root, collapse and ladderize. A gene may well contradict the outgroup, which must not cost its tree."""
        min_support = None if np.isnan(tree.supports).all() else self.min_support
        edit = partial(finish, tree, self.root, min_support=min_support, ladderize=self.ladderize)
        if self.outgroup:
            try:
                if not (present := [name for name in self.outgroup if name in tree.names]):
                    raise InputError(f"it lacks {listing(self.outgroup)}")
                return edit(present)
            except InputError as error:
                warnings.warn(f"the tree is left unrooted: {error}", DataWarning, stacklevel=2)
        return edit(())
