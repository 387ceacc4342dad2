"""A tree, a model and site patterns, ready for the kernels."""

import numpy as np

from skphylo._resources import require_memory
from skphylo._simd import LANES
from skphylo.containers import SitePatterns
from skphylo.containers.slots import edges_from_first_tip, to_slots
from skphylo.likelihood._edges import MAX_LENGTH, MIN_LENGTH, log_likelihood
from skphylo.likelihood._memory import aligned, borrow
from skphylo.likelihood._model import SubstitutionModel
from skphylo.likelihood._moves import N_SPARE, adopt_pairings, regraft_subtrees, visit_edges
from skphylo.likelihood._partials import CATEGORIES, ONES, Workspace
from skphylo.substitution import discrete_gamma

_ROOMY = 2**29  # bytes; where the tips' messages would take more, they share a few buffers and are worked out anew
_SHARED_BUFFERS = 6
_LEAST_POSTERIOR = 0.03  # of a rate category at a pattern, for it to count in a search


class TreeLikelihood:
    """The likelihood of a binary tree of at least three rows of `patterns`, which its methods change in place.

    Attributes
    ----------
    across, lengths : ndarray
        The tree, by slot.
    fits : ndarray of shape (n_slots, 3, 6)
        For the three pairings around an edge when they were last compared: the gain in log-likelihood over the tree's
        own, and the lengths of the four outer edges and the edge itself.
    """

    def __init__(
        self, patterns: SitePatterns, parents: np.ndarray, lengths: np.ndarray, model: SubstitutionModel
    ) -> None:
        (n_tips, n_patterns), n_states = patterns.codes.shape, patterns.alphabet.n_states
        n_blocks = -(-n_patterns // LANES)
        shape = (n_blocks * CATEGORIES, n_states + 1, LANES)
        size = 4 * shape[0] * shape[1] * shape[2]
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
        self._sites = np.zeros((n_blocks, 3, LANES), np.float32)
        self._sites[:, 0] = self.weights.reshape(-1, LANES)
        messages = borrow((N_SPARE + len(parents), *shape), self)  # pages that are never written take no memory
        messages[ONES, :, :-1], messages[ONES, :, -1] = 1, 0
        self._matrices = aligned((n_states + 1 + CATEGORIES, n_states, n_states))
        self._constants = np.empty((1 + CATEGORIES, n_states), np.float32)
        self._workspace = Workspace(
            quads=(0,) * (n_states // 4),
            tips=tips.ravel(),
            sites=self._sites.ravel(),
            spans=np.tile([0, CATEGORIES], n_blocks),
            messages=messages.ravel(),
            table=aligned((n_blocks, 2 + CATEGORIES * n_states, LANES)).ravel(),
            matrices=self._matrices.ravel(),
            constants=self._constants.ravel(),
            scratch=aligned((2 * n_states, LANES)).ravel(),
            across=self.across,
            lengths=self.lengths,
            facing=np.empty(2 * len(parents) + 1, np.int64),
            layout=np.array([N_SPARE, n_shared, 0]),
        )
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
        w, n_blocks = self._workspace, len(self._sites)
        self.use_all_rates()
        log_likelihood(w)
        terms = w.table.reshape(n_blocks, -1, LANES)[:, 2:].reshape(n_blocks, CATEGORIES, -1, LANES)
        chances = np.einsum("bckl,ck->blc", terms, np.exp(self._constants[1:] * max(self.lengths[0], 1e-3)))
        chances = chances.reshape(-1, CATEGORIES).clip(min=1e-30)
        posteriors = chances / chances.sum(axis=1, keepdims=True)
        order = np.argsort(np.where(self.weights > 0, posteriors @ np.arange(CATEGORIES), -1), kind="stable")
        self._tips[:], self._constant, self.weights = self._tips[:, order], self._constant[order], self.weights[order]
        self._sites[:, 0] = self.weights.reshape(-1, LANES)
        likely = (posteriors[order] > _LEAST_POSTERIOR).reshape(n_blocks, LANES, -1).any(axis=1)
        w.spans[::2], w.spans[1::2] = likely.argmax(axis=1), CATEGORIES - likely[:, ::-1].argmax(axis=1)
        self.set_model(self.model)

    def use_all_rates(self) -> None:
        """Make the likelihood exact again."""
        self._workspace.spans[::2], self._workspace.spans[1::2], self._workspace.facing[:] = 0, CATEGORIES, -1

    def stretch(self, factor: float) -> None:
        """Multiply every length."""
        np.clip(self.lengths * factor, MIN_LENGTH, MAX_LENGTH, out=self.lengths)
        self._workspace.facing[:] = -1

    def log_likelihood(self) -> float:
        """The log-likelihood of all sites."""
        return float(log_likelihood(self._workspace) + self.weights.sum() * np.log(self._share))

    def pattern_log_likelihoods(self) -> np.ndarray:
        """The log-likelihood of each pattern, padded like `weights`."""
        log_likelihood(self._workspace)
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
        visit_edges(self._workspace, slots, np.full(len(self.across), compare), close, margin, self.fits, moved)
        return moved

    def regraft(self, slots: np.ndarray, reach: float, close: float, margin: float) -> np.ndarray:
        """Run `regraft_subtrees`, and tell which nodes took part in a move."""
        moved = np.zeros(len(self.across) // 3, bool)
        regraft_subtrees(self._workspace, slots, self.fits, reach, close, margin, moved)
        return moved

    def adopt(self, slots: np.ndarray, pairings: np.ndarray) -> np.ndarray:
        """Run `adopt_pairings`, and tell which nodes took part in a move."""
        moved = np.zeros(len(self.across) // 3, bool)
        adopt_pairings(self._workspace, slots, pairings, self.fits, moved)
        return moved
