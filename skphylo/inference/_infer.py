"""From an alignment to distances, and to a tree."""

from typing import TYPE_CHECKING, Any, NamedTuple

from skphylo.building import check_method, neighbor_joining
from skphylo.containers import DistanceMatrix, Tree
from skphylo.distances import CLASSIC_DISTANCES, classic_distances
from skphylo.exceptions import InputError
from skphylo.inference._neural import network_distances, neural_distances
from skphylo.io import as_alignment, as_tree

if TYPE_CHECKING:
    from skphylo.inference._neural import Weights
    from skphylo.likelihood import SubstitutionModel

DISTANCES = ("neural", *CLASSIC_DISTANCES)


class Reconstruction(NamedTuple):
    """A tree and, if it was refined, the fitted model and the log-likelihood."""

    tree: Tree
    model: "SubstitutionModel | None" = None
    log_likelihood: float | None = None


def pairwise_distances(
    alignment: Any, distance: str = "neural", *, gamma: float | None = None, weights: "Weights" = None, n_jobs: int = 1
) -> DistanceMatrix:
    """The evolutionary distance between every two sequences, in substitutions per site.

    Parameters
    ----------
    alignment : Alignment
        Or that of Biopython, DendroPy or scikit-bio. A sequence of only missing data is left out, with a warning.
    distance : str, default="neural"
        "neural", "hamming" or "jc69"; for DNA "k2p", "f84", "tn93" or "logdet"; for proteins "poisson", "lg", "wag" or
        "jtt".
    gamma : float, optional
        The shape of gamma-distributed site rates, for a classic distance.
    weights : path or DistanceNetwork, optional
        The network of the neural distance. By default, the shipped one for the alphabet.
    n_jobs : int, default=1
        Threads, or -1 for every core. The result does not depend on it.

    Examples
    --------
    >>> from skphylo import Alignment
    >>> pairwise_distances(Alignment(["a", "b"], ["ACGT", "ACGA"]), "hamming").values.tolist()
    [[0.0, 0.25], [0.25, 0.0]]
    """
    alignment = as_alignment(alignment).drop_empty_rows()
    if distance not in DISTANCES:
        raise InputError(f"the distance must be one of {', '.join(DISTANCES)}, not {distance!r}")
    if distance != "neural":
        if weights is not None:
            raise InputError(f"weights belong to the neural distance, not to {distance}")
        return classic_distances(alignment, distance, gamma=gamma, n_jobs=n_jobs)
    if gamma is not None:
        raise InputError("the neural distance works out the site rates itself: leave gamma out, or name a classic one")
    return neural_distances(alignment, weights, n_jobs)


def infer_tree(
    alignment: Any,
    distance: str = "neural",
    *,
    refine: bool = True,
    method: str | None = None,
    gamma: float | None = None,
    weights: "Weights" = None,
    n_jobs: int = 1,
) -> Tree:
    """Infer an unrooted binary tree. It is the same for any order of the taxa and the sites.

    Parameters
    ----------
    alignment, distance, gamma, weights, n_jobs
        See :func:`pairwise_distances`.
    refine : bool, default=True
        Improve the tree by :func:`refine_tree`, which also gives each internal edge a support.
    method : {"bme", "nj", "bionj"}, optional
        How the distances become a tree: by default "bme" for learned distances, which are trained for it, and "nj" for
        classic ones.

    See Also
    --------
    reconstruct : The same, with the model and the log-likelihood.

    Examples
    --------
    >>> from skphylo import make_alignments, robinson_foulds
    >>> [alignment], [truth] = make_alignments(1, n_taxa=6, n_sites=2000, clock="none", diameter=0.5, random_state=0)
    >>> robinson_foulds(infer_tree(alignment), truth)
    0
    """
    return reconstruct(
        alignment, distance, refine=refine, method=method, gamma=gamma, weights=weights, n_jobs=n_jobs
    ).tree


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
    """:func:`infer_tree`, as a named tuple of the ``tree``, the fitted ``model`` and the ``log_likelihood``."""
    alignment, method = as_alignment(alignment).drop_empty_rows(), method or ("bme" if distance == "neural" else "nj")
    check_method(method)
    matrix = pairwise_distances(alignment, distance, gamma=gamma, weights=weights, n_jobs=n_jobs)
    tree = neighbor_joining(matrix, method, n_jobs=n_jobs)
    if not refine:
        return Reconstruction(tree)
    learned = matrix if distance == "neural" and weights is None else None
    return refine_tree(alignment, tree, learned=learned, n_jobs=n_jobs)


def refine_tree(alignment: Any, tree: Any, *, learned: DistanceMatrix | None = None, n_jobs: int = 1) -> Reconstruction:
    """Improve a tree by likelihood, and give each internal edge the probability that it is true.

    The model is GTR for DNA, and the best of LG, WAG and JTT for proteins, with gamma rates and invariant sites. The
    search interchanges and regrafts subtrees, but skips the edges that the learned distances are sure of. A small
    network, the chooser, then settles the near-ties and gives the supports. With fewer than three distinct
    sequences there is nothing to fit, and no model.

    Parameters
    ----------
    alignment : Alignment
    tree : Tree, Newick text, or another library's tree
        With every taxon of the alignment. It needs neither lengths nor to be resolved, and its root is dropped.
    learned : DistanceMatrix, optional
        The shipped network's distances for this alignment, if they are at hand.
    n_jobs : int, default=1
        Threads, which share out the sites, or -1 for every core. The result does not depend on it.

    Returns
    -------
    Reconstruction
        The named tuple of the ``tree``, the ``model`` and the ``log_likelihood``.

    Examples
    --------
    >>> from skphylo import Alignment, robinson_foulds
    >>> alignment = Alignment("abcd", ["AAAAACCCGT", "AAAAACCCGA", "GGGGACCCGC", "GGGGACCCTC"])
    >>> robinson_foulds(refine_tree(alignment, "((a,c),b,d);").tree, "((a,b),c,d);")
    0
    """
    from skphylo.inference._refine import refined  # torch is slow to import
    from skphylo.networks import shipped_network
    from skphylo.networks.chooser import shipped_chooser

    alignment, tree = as_alignment(alignment).drop_empty_rows(), as_tree(tree)
    if learned is None:
        learned = network_distances(shipped_network(alignment.alphabet.name), alignment, n_jobs)
    elif learned.names != alignment.names:
        learned = learned.reorder(alignment.names)
    if len(alignment.patterns.codes) < 3:
        return Reconstruction(neighbor_joining(learned))
    return Reconstruction(*refined(alignment, tree, learned, shipped_chooser(), n_jobs))
