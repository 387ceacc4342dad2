"""A tree, a model and site patterns, ready for the kernels."""

from itertools import pairwise
from time import perf_counter
from typing import Any

import numpy as np

from skphylo._resources import n_threads, require_memory
from skphylo._simd import LANES
from skphylo.containers import SitePatterns
from skphylo.containers.slots import edges_from_first_tip, to_slots
from skphylo.likelihood._edges import MAX_LENGTH, MIN_LENGTH, log_likelihood
from skphylo.likelihood._memory import aligned, borrow
from skphylo.likelihood._model import SubstitutionModel
from skphylo.likelihood._moves import N_SPARE, adopt_pairings, regraft_subtrees, visit_edges
from skphylo.likelihood._partials import CATEGORIES, FIRST_BLOCK, ONES, Workspace
from skphylo.likelihood._relay import new_relay, run_in_step
from skphylo.substitution import discrete_gamma

_ROOMY = 2**29  # bytes; where the tips' messages would take more, they share a few buffers and are worked out anew
_SHARED_BUFFERS = 6
_LEAST_BLOCKS, _LEAST_BYTES = 4, 2**22  # of patterns and of messages, that are worth a thread
# What each thread writes for itself. They could share the table, but each would prefetch the next one's part of it.
_PRIVATE = ("table", "matrices", "scratch", "across", "lengths", "facing")
_GRACE, _TOLERATED_DELAY = 0.05, 0.2  # seconds, and a share of the time, for which a thread may lack a core
_LEAST_POSTERIOR = 0.03  # of a rate category at a pattern, for it to count in a search


class TreeLikelihood:
    """The likelihood of a binary tree of at least three rows of `patterns`, which its methods change in place.

    With `n_jobs`, threads share out the blocks of patterns. Each runs the same kernel on its own copy of the tree.
    On a busy machine, threads drop out until each has a core.

    Attributes
    ----------
    across, lengths : ndarray
        The tree, by slot.
    fits : ndarray of shape (n_slots, 3, 6)
        For the three pairings around an edge when they were last compared: the gain in log-likelihood over the tree's
        own, and the lengths of the four outer edges and the edge itself.
    """

    def __init__(
        self,
        patterns: SitePatterns,
        parents: np.ndarray,
        lengths: np.ndarray,
        model: SubstitutionModel,
        n_jobs: int = 1,
    ) -> None:
        (n_tips, n_patterns), n_states = patterns.codes.shape, patterns.alphabet.n_states
        n_blocks = -(-n_patterns // LANES)
        size = 4 * n_blocks * CATEGORIES * (n_states + 1) * LANES
        n_shared = _SHARED_BUFFERS if n_tips * size > _ROOMY and n_tips > _SHARED_BUFFERS else 0
        require_memory(
            size * (N_SPARE + n_tips + (n_shared or n_tips)),
            f"the likelihood of {n_tips:,} sequences at {n_patterns:,} site patterns",
            "leave out the refinement (refine=False, or --no-refine)",
        )
        self.across = to_slots(parents)
        self.lengths, self.fits = np.zeros(len(self.across)), np.zeros((len(self.across), 3, 6))
        self.lengths[:-3:3] = self.lengths[self.across[:-3:3]] = np.clip(lengths[:-1], MIN_LENGTH, MAX_LENGTH)

        masks = patterns.alphabet.masks.astype(np.int32)
        self._tips = tips = np.full((n_tips, n_blocks * LANES), masks[-1])
        tips[:, :n_patterns] = masks[patterns.codes]
        self._constant = (np.bitwise_and.reduce(tips)[:, None] >> np.arange(n_states) & 1).astype(np.float64)
        self.weights = np.zeros(n_blocks * LANES)
        self.weights[:n_patterns] = patterns.weights
        self._sites = aligned((n_blocks, 3, LANES))
        self._sites[:, 0] = self.weights.reshape(-1, LANES)
        # Pages that are never written take no memory.
        self._messages = borrow((n_blocks, N_SPARE + len(parents), CATEGORIES, n_states + 1, LANES), self)
        self._n_threads = max(min(n_blocks // _LEAST_BLOCKS, 2 * n_tips * size // _LEAST_BYTES), 1)
        self._grace = _GRACE
        if n_jobs != 1:  # threads that outnumber the cores would spend their time waiting for each other
            self._n_threads = min(self._n_threads, n_threads(-1))
        self._n_threads = min(self._n_threads, n_threads(n_jobs))
        self._table = aligned((n_blocks, 2 + CATEGORIES * n_states, LANES))
        self._matrices = aligned((n_states + 1 + CATEGORIES, n_states, n_states))
        self._constants = np.empty((1 + CATEGORIES, n_states), np.float32)
        self._workspace = Workspace(
            quads=(0,) * (n_states // 4),
            tips=tips.ravel(),
            sites=self._sites.ravel(),
            spans=np.tile([0, CATEGORIES], n_blocks),
            messages=self._messages.ravel(),
            table=self._table.ravel(),
            matrices=self._matrices.ravel(),
            constants=self._constants.ravel(),
            scratch=aligned((2 * n_states + 3 * n_blocks, LANES)).ravel(),
            across=self.across,
            lengths=self.lengths,
            facing=np.empty(2 * len(parents) + 1, np.int64),
            layout=np.array([N_SPARE, n_shared, 0, n_blocks, 0, n_blocks, 0, 1, 0]),
            relay=new_relay(),
            sums=aligned((self._n_threads, 2, LANES)).ravel(),
        )
        self._share_blocks()
        self.set_model(model)

    def set_model(self, model: SubstitutionModel, stretch: float = 1.0) -> None:
        """Use another model, as if every edge were `stretch` times as long."""
        self.model, matrix, n_states = model, model.matrix, len(model.matrix.frequencies)
        np.multiply(
            matrix.left.T[:, :, None], matrix.right[:, None], out=self._matrices[:n_states], casting="same_kind"
        )
        self._matrices[n_states - 1], self._matrices[n_states] = np.eye(n_states), matrix.right
        rates = discrete_gamma(model.gamma, CATEGORIES) * (stretch / (1 - model.invariant))
        self._constants[0], self._constants[1:] = matrix.frequencies, rates[:, None] * matrix.eigenvalues
        self._share = (1 - model.invariant) / CATEGORIES
        self._sites[:, 1] = (self._constant @ matrix.frequencies * (model.invariant / self._share)).reshape(-1, LANES)
        self._workspace.facing[:] = -1

    def skip_unlikely_rates(self) -> None:
        """Sort the patterns by rate, and let each block leave out the categories that explain none of its patterns.

        On a large tree that halves the work. It lowers the log-likelihood a little, by much the same for every tree.
        """
        w, n_blocks = self._workspace, len(self._table)
        self.use_all_rates()
        self._run(log_likelihood)
        terms = self._table[:, 2:].reshape(n_blocks, CATEGORIES, -1, LANES)
        chances = np.einsum("bckl,ck->blc", terms, np.exp(self._constants[1:] * max(self.lengths[0], 1e-3)))
        chances = chances.reshape(-1, CATEGORIES).clip(min=1e-30)
        posteriors = chances / chances.sum(axis=1, keepdims=True)
        order = np.argsort(np.where(self.weights > 0, posteriors @ np.arange(CATEGORIES), -1), kind="stable")
        self._tips[:], self._constant, self.weights = self._tips[:, order], self._constant[order], self.weights[order]
        self._sites[:, 0] = self.weights.reshape(-1, LANES)
        likely = (posteriors[order] > _LEAST_POSTERIOR).reshape(n_blocks, LANES, -1).any(axis=1)
        w.spans[::2], w.spans[1::2] = likely.argmax(axis=1), CATEGORIES - likely[:, ::-1].argmax(axis=1)
        self._share_blocks()
        self.set_model(self.model)

    def use_all_rates(self) -> None:
        """Make the likelihood exact again."""
        self._workspace.spans[::2], self._workspace.spans[1::2] = 0, CATEGORIES
        self._share_blocks()

    def stretch(self, factor: float) -> None:
        """Multiply every length."""
        np.clip(self.lengths * factor, MIN_LENGTH, MAX_LENGTH, out=self.lengths)
        self._workspace.facing[:] = -1

    def log_likelihood(self) -> float:
        """The log-likelihood of all sites."""
        return float(self._run(log_likelihood) + self.weights.sum() * np.log(self._share))

    def pattern_log_likelihoods(self) -> np.ndarray:
        """The log-likelihood of each pattern, padded like `weights`."""
        self._run(log_likelihood)
        return self._sites[:, 2].ravel() + np.log(self._share)

    def edges(self) -> np.ndarray:
        """One slot of each edge, in the order that is cheapest to visit."""
        return edges_from_first_tip(self.across)

    def edges_at(self, nodes: np.ndarray) -> np.ndarray:
        """Those of the edges that touch the marked nodes."""
        edges = self.edges()
        return edges[nodes[edges // 3] | nodes[self.across[edges] // 3]]

    def internal(self, edges: np.ndarray) -> np.ndarray:
        """The lesser slot of each of the edges that ends in no tip."""
        slots = np.minimum(edges, self.across[edges])
        return slots[2 * slots >= len(self.across) + 6]

    def around(self, nodes: np.ndarray) -> np.ndarray:
        """Mark the neighbors of the marked nodes too."""
        return nodes | (nodes[self.across // 3] & (self.across >= 0)).reshape(-1, 3).any(axis=1)

    def visit(
        self, slots: np.ndarray, compare: np.ndarray | bool = False, close: float = 0.0, margin: float = np.inf
    ) -> np.ndarray:
        """Run `visit_edges`, and tell which nodes took part in a move."""
        moved = np.zeros(len(self.across) // 3, bool)
        self._run(visit_edges, slots, np.full(len(self.across), compare), close, margin, self.fits, moved)
        return moved

    def regraft(self, slots: np.ndarray, reach: float, close: float, margin: float) -> np.ndarray:
        """Run `regraft_subtrees`, and tell which nodes took part in a move."""
        moved = np.zeros(len(self.across) // 3, bool)
        self._run(regraft_subtrees, slots, self.fits, reach, close, margin, moved)
        return moved

    def adopt(self, slots: np.ndarray, pairings: np.ndarray) -> np.ndarray:
        """Run `adopt_pairings`, and tell which nodes took part in a move."""
        moved = np.zeros(len(self.across) // 3, bool)
        self._run(adopt_pairings, slots, pairings, self.fits, moved)
        self._workspace.facing[:] = -1
        return moved

    def _share_blocks(self) -> None:
        """Give each thread a run of blocks with an equal part of the work, and outdate all messages."""
        w, self._bounds = self._workspace, [0, len(self._sites)]
        if self._n_threads > 1:
            work = (w.spans[1::2] - w.spans[::2] + 1).cumsum()
            cuts = work.searchsorted(work[-1] * np.arange(1, self._n_threads) / self._n_threads)
            self._bounds = np.unique([*self._bounds, *cuts + 1]).tolist()
        for first, end in pairwise(self._bounds):
            ones = self._messages[first:end].reshape(self._messages.shape[1], -1, *self._messages.shape[3:])[ONES]
            ones[:, :-1], ones[:, -1] = 1, 0
        w.facing[:] = -1

    def _run(self, kernel: Any, *arguments: Any) -> Any:
        """Call a kernel on every thread. All reach the same result, so all but the first write to copies."""
        if len(self._bounds) == 2:
            return kernel(self._workspace, *arguments)
        relay, calls = new_relay(), []
        for rank, (first, end) in enumerate(pairwise(self._bounds)):
            layout = np.array([*self._workspace.layout[:FIRST_BLOCK], first, end, rank, len(self._bounds) - 1, 0])
            w = self._workspace._replace(messages=self._messages[first:end].ravel(), layout=layout, relay=relay)
            if rank:
                w = w._replace(**{name: _copy(getattr(w, name)) for name in _PRIVATE})
            calls.append((w, *map(_copy, arguments)) if rank else (w, *arguments))
        n_loaded, start = len(kernel.signatures), perf_counter()
        result, delay = run_in_step(kernel, calls, relay)
        for (first, end), (w, *_) in zip(pairwise(self._bounds), calls, strict=True):
            self._table[first:end] = w.table.reshape(self._table.shape)[first:end]
        if len(kernel.signatures) == n_loaded:  # or else the delay was numba's
            self._grace += _TOLERATED_DELAY * (perf_counter() - start) - delay
        if self._grace < 0:  # other programs have the cores, and a thread without one holds up all the rest
            self._n_threads, self._grace = len(calls) - 1, _GRACE
            self._share_blocks()
        return result


def _copy(value: Any) -> Any:
    if not isinstance(value, np.ndarray):
        return value
    copy = aligned(value.shape) if value.dtype == np.float32 else np.empty_like(value)
    copy[:] = value
    return copy
