"""Traits that drift along a tree."""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from skphylo._compile import kernel
from skphylo.comparative import pagel_lengths
from skphylo.exceptions import InputError
from skphylo.geometry import check_points, orthonormal_bases
from skphylo.io import as_tree


def brownian_motion(
    tree: Any,
    covariance: ArrayLike = 1.0,
    *,
    root: ArrayLike = 0.0,
    pagel_lambda: float = 1.0,
    ancestors: bool = False,
    random_state: Any = None,
) -> np.ndarray:
    """Simulate traits under Brownian motion, exactly.

    Parameters
    ----------
    tree : Tree or Newick text
    covariance : float, or array-like of shape (p,) or (p, p)
        Of the change per unit of branch length. A number or a vector gives the variances of independent traits.
    root : float or array-like of shape (p,)
    pagel_lambda : float
        Multiplies the covariances between tips.
    ancestors : bool
        Whether the internal nodes follow the tips in the result.
    random_state : int or Generator, optional

    Returns
    -------
    ndarray of shape (n_taxa, p)
        In the order of ``tree.names``.

    Examples
    --------
    >>> brownian_motion("((a:1,b:1):1,c:2);", [[1, 0.9], [0.9, 1]], random_state=0).shape
    (3, 2)
    """
    tree, rates, root = as_tree(tree), np.asarray(covariance, np.float64), np.asarray(root, np.float64)
    if rates.ndim < 2:
        rates = np.diag(np.full(root.size, rates) if rates.ndim == 0 else rates)
    if rates.shape != (len(rates),) * 2 or root.shape not in ((), rates.shape[:1]):
        raise InputError(f"a covariance of shape {rates.shape} and a root of shape {root.shape} do not fit together")
    lengths = pagel_lengths(tree, pagel_lambda)
    try:
        steps = np.random.default_rng(random_state).multivariate_normal(
            np.zeros(len(rates)), rates, tree.n_nodes, check_valid="raise"
        )
    except ValueError as error:
        raise InputError(str(error)) from None
    states = root + _accumulate(tree.parents, steps * np.sqrt(lengths)[:, None])
    return states if ancestors else states[: tree.n_taxa]


def manifold_brownian_motion(
    tree: Any,
    manifold: Any,
    root: ArrayLike,
    *,
    rate: float = 1.0,
    step: float = 0.01,
    n_replicates: int | None = None,
    ancestors: bool = False,
    random_state: Any = None,
) -> np.ndarray:
    """Simulate isotropic Brownian motion on a manifold, as a walk of steps x ← Exp_x(√Δ · v) with v standard normal.

    Parameters
    ----------
    tree : Tree or Newick text
    manifold : geomstats manifold
    root : array-like
        A point of the manifold.
    rate : float
        The variance in each direction per unit of branch length.
    step : float
        The largest variance Δ of one step. The error is of the order of Δ times the curvature.
    n_replicates : int, optional
        Run this many at once, which is much faster than one by one, along a first axis of the result.
    ancestors : bool
        Whether the internal nodes follow the tips in the result.
    random_state : int or Generator, optional

    Returns
    -------
    ndarray of shape (n_taxa,) + manifold.shape
        In the order of ``tree.names``.

    Examples
    --------
    >>> from geomstats.geometry.hypersphere import Hypersphere
    >>> points = manifold_brownian_motion("((a:1,b:1):1,c:2);", Hypersphere(2), [0, 0, 1], rate=0.02)
    >>> np.linalg.norm(points, axis=1).round(9)
    array([1., 1., 1.])
    """
    tree, rng, copies = as_tree(tree), np.random.default_rng(random_state), 1 if n_replicates is None else n_replicates
    if not (0 <= rate < np.inf and step > 0 and copies >= 1):
        raise InputError(f"expected rate >= 0, step > 0 and n_replicates >= 1, not {rate}, {step} and {n_replicates}")
    variances = rate * pagel_lengths(tree)
    n_steps = np.ceil(variances / step)
    if n_steps.max() > 1e6:
        raise InputError(f"one edge would take {n_steps.max():.0f} steps: lower the rate, or raise the step")
    states = np.empty((tree.n_nodes, copies, *manifold.shape))
    states[-1] = check_points(manifold, np.asarray(root)[None], ["root"])[0]
    generation = np.array([tree.n_nodes - 1])
    while len(generation := np.flatnonzero(np.isin(tree.parents, generation))):
        states[generation] = states[tree.parents[generation]]
        for taken in range(int(n_steps[generation].max())):
            walking = generation[n_steps[generation] > taken]
            points = states[walking].reshape(-1, *manifold.shape)
            bases = orthonormal_bases(manifold, points)
            deviations = np.sqrt(variances[walking] / n_steps[walking]).repeat(copies)
            vectors = np.einsum("n,nd,nda->na", deviations, rng.standard_normal(bases.shape[:2]), bases)
            states[walking] = manifold.metric.exp(vectors.reshape(points.shape), points).reshape(-1, *states.shape[1:])
    states = states.swapaxes(0, 1)[:, : None if ancestors else tree.n_taxa]
    return states[0] if n_replicates is None else states


@kernel
def _accumulate(parents: np.ndarray, steps: np.ndarray) -> np.ndarray:
    for node in range(len(parents) - 2, -1, -1):
        for trait in range(steps.shape[1]):
            steps[node, trait] += steps[parents[node], trait]
    return steps
