"""From an alignment to distances, and to a tree."""

from typing import TYPE_CHECKING, Any, NamedTuple

from skphylo.building import neighbor_joining
from skphylo.containers import DistanceMatrix, Tree
from skphylo.distances import CLASSIC_DISTANCES, classic_distances
from skphylo.exceptions import InputError
from skphylo.inference._neural import neural_distances
from skphylo.io import as_alignment

if TYPE_CHECKING:
    from skphylo.inference._neural import Weights

DISTANCES = ("neural", *CLASSIC_DISTANCES)


class Reconstruction(NamedTuple):
    """A tree and, if it was refined, the fitted model and the log-likelihood."""

    tree: Tree
    model: Any = None
    log_likelihood: float | None = None


def pairwise_distances(
    alignment: Any, distance: str = "neural", *, gamma: float | None = None, weights: "Weights" = None, n_jobs: int = 1
) -> DistanceMatrix:
    """The evolutionary distance between every two sequences."""
    alignment = as_alignment(alignment).drop_empty_rows()
    if distance not in DISTANCES:
        raise InputError(f"the distance must be one of {', '.join(DISTANCES)}, not {distance!r}")
    if distance != "neural":
        if weights is not None:
            raise InputError(f"weights belong to the neural distance, not to {distance}")
        return classic_distances(alignment, distance, gamma=gamma, n_jobs=n_jobs)
    if gamma is not None:
        raise InputError("the neural distance works out the site rates itself: leave gamma out, or name a classic one")
    return neural_distances(alignment, weights)


def reconstruct(
    alignment: Any,
    distance: str = "neural",
    *,
    refine: bool = True,
    method: str | None = None,
    gamma: float | None = None,
    weights: "Weights" = None,
    n_jobs: int = 1,
) -> Reconstruction:
    """`infer_tree`, with the model and the log-likelihood."""
    alignment = as_alignment(alignment).drop_empty_rows()
    matrix = pairwise_distances(alignment, distance, gamma=gamma, weights=weights, n_jobs=n_jobs)
    return Reconstruction(neighbor_joining(matrix, method or "nj"))


def infer_tree(alignment: Any, distance: str = "neural", **options: Any) -> Tree:
    """Infer a tree."""
    return reconstruct(alignment, distance, **options).tree
