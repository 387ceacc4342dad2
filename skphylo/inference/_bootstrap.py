"""Felsenstein's (1985) bootstrap."""

from collections.abc import Callable, Iterator
from functools import partial
from typing import Any

import numpy as np

from skphylo.containers import Alignment, Tree
from skphylo.editing import add_supports, collapse
from skphylo.exceptions import InputError
from skphylo.inference._infer import infer_tree
from skphylo.inference._warnings import collecting_warnings
from skphylo.io import as_alignment, as_tree

# An edge on which fewer changes than this are expected, over all sites, is a polytomy that a tie happened to resolve.
_LEAST_CHANGES = 0.01


def bootstrap(
    alignment: Any,
    estimator: Any = None,
    n_replicates: int = 100,
    *,
    tree: Any = None,
    random_state: Any = None,
    n_jobs: int | None = None,
    progress: bool = False,
) -> Tree:
    """A tree whose supports are the shares of bootstrap replicates that have each split.

    An edge that parts identical sequences gets support 0, and an edge of length 0 in a replicate does not count.

    Parameters
    ----------
    alignment : Alignment
    estimator : estimator or callable, optional
        Anything whose ``predict`` turns alignments into trees, or a function from an alignment to a tree.
        By default ``infer_tree``.
    n_replicates : int
    tree : Tree, optional
        The tree to put the supports on; by default the estimator's tree of the whole alignment.
    random_state : int or numpy.random.Generator, optional
        The result depends neither on `n_jobs` nor on the order of the taxa and the sites.
    n_jobs : int, optional
        Workers of the active joblib backend, which may be a Dask cluster.
    progress : bool
        Whether to show a progress bar.

    Examples
    --------
    >>> from functools import partial
    >>> alignment = {"a": "AAAAAAAC" * 9, "b": "AAAAAACA" * 9, "c": "AAAAGGAA" * 9, "d": "AAATGGAA" * 9}
    >>> tree = bootstrap(alignment, partial(infer_tree, distance="jc69", refine=False), 20, random_state=0)
    >>> float(np.nanmax(tree.supports))
    1.0
    """
    alignment = as_alignment(alignment).drop_empty_rows()
    tree = _as_function(estimator)(alignment) if tree is None else tree
    options = {"random_state": random_state, "n_jobs": n_jobs, "progress": progress}
    tree = add_supports(as_tree(tree), bootstrap_trees(alignment, estimator, n_replicates, **options))
    supports = tree.supports * ~_parts_copies(tree, alignment)
    return Tree(tree.names, tree.parents, tree.lengths, supports, tree.labels)


def bootstrap_trees(
    alignment: Any,
    estimator: Any = None,
    n_replicates: int = 100,
    *,
    random_state: Any = None,
    n_jobs: int | None = None,
    progress: bool = False,
) -> list[Tree]:
    """The trees of the bootstrap replicates, with polytomies for their edges of length 0. See `bootstrap`.

    Examples
    --------
    >>> from functools import partial
    >>> bootstrap_trees({"a": "ACGT", "b": "ACGA", "c": "ACGG"}, partial(infer_tree, distance="jc69", refine=False), 2)
    [Tree(3 tips, unrooted), Tree(3 tips, unrooted)]
    """
    from joblib import Parallel, delayed
    from tqdm.auto import tqdm

    if not isinstance(n_replicates, int | np.integer) or n_replicates < 1:
        raise InputError(f"the number of replicates must be a positive whole number, not {n_replicates!r}")
    alignment, infer = as_alignment(alignment).drop_empty_rows(), _as_function(estimator)
    seeds = np.random.default_rng(random_state).integers(2**63, size=n_replicates).tolist()
    trees: Iterator[Tree] = Parallel(n_jobs, return_as="generator")(
        delayed(_replicate_tree)(alignment, infer, seed) for seed in seeds
    )
    return list(tqdm(trees, "bootstrap", n_replicates, leave=False) if progress else trees)


def resample(alignment: Alignment, random: np.random.Generator) -> Alignment:
    """Draw new weights for the site patterns. A taxon that would be left without data gets one of its sites back."""
    codes, weights, rows, alphabet = alignment.patterns
    weights = random.multinomial(weights.sum(), weights / weights.sum())
    for row in np.flatnonzero(codes[:, weights > 0].min(axis=1) == alphabet.missing):
        weights[random.choice(np.flatnonzero(codes[row] != alphabet.missing))] += 1
    return Alignment.from_codes(alignment.names, np.repeat(codes, weights, axis=1)[rows], alphabet)


def _replicate_tree(alignment: Alignment, infer: Callable[[Alignment], Any], seed: int) -> Tree:
    replicate = resample(alignment, np.random.default_rng(seed))
    with collecting_warnings():  # they would only repeat those of the whole alignment
        return collapse(infer(replicate), max_length=_LEAST_CHANGES / replicate.n_sites)


def _as_function(estimator: Any) -> Callable[[Alignment], Any]:
    if hasattr(estimator, "predict"):
        return partial(_predict_one, estimator)
    if estimator is not None and not callable(estimator):
        raise InputError(f"expected an estimator with `predict`, or a function, but got {estimator!r}")
    return estimator or infer_tree


def _predict_one(estimator: Any, alignment: Alignment) -> Any:
    return estimator.predict([alignment])[0]


def _parts_copies(tree: Tree, alignment: Alignment) -> np.ndarray:
    """A mask of the nodes that have some of the copies of a sequence below them, but not all."""
    rows = alignment.patterns.rows[alignment.index(tree.names)]
    parts = np.zeros(tree.n_nodes, np.bool_)
    for row in np.flatnonzero(np.bincount(rows) > 1):
        below = tree.clade_sums(rows == row)
        parts |= (below > 0) & (below < below[-1])
    return parts
