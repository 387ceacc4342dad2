"""Nearest-neighbor interchanges, and subtree pruning and regrafting."""

import numpy as np

from skphylo._compile import inlined, kernel, subroutine
from skphylo._intrinsics import pointers
from skphylo.containers.slots import children, is_tip, turn
from skphylo.likelihood._edges import best_length, fit_edge, join, message, operand, operands
from skphylo.likelihood._partials import ONES, Workspace, carry, evaluate, tabulate

RADIUS = 10  # the most edges that a subtree crosses in one move
_BUDGET = 24  # edges tried on each side of a subtree, past which only the nearest still are
N_SPARE = RADIUS + 4  # buffers before those of the nodes: ONES, three for a graft, and one for each edge crossed


@inlined
def _interchange(w: Workspace, slot: int, pairing: int) -> None:
    """Turn ab|cd into ac|bd (pairing 1) or ad|cb (pairing 2), or back. The subtrees' messages stay true."""
    near, far = turn(turn(slot)), turn(w.across[slot]) if pairing == 1 else turn(turn(w.across[slot]))
    b, other = w.across[near], w.across[far]
    w.across[near], w.across[other], w.across[far], w.across[b] = other, near, b, far
    w.lengths[near], w.lengths[far] = w.lengths[far], w.lengths[near]
    w.facing[slot // 3] = w.facing[far // 3] = -1


@inlined
def _quartet(w: Workspace, slot: int) -> tuple[int, int, int, int, int]:
    (a, b), (c, d) = children(w.across, slot), children(w.across, w.across[slot])
    return a, b, c, d, slot


@subroutine
def _adopt(w: Workspace, slot: int, pairing: int, quartet: tuple[int, int, int, int, int], fit: np.ndarray) -> None:
    if pairing:
        _interchange(w, slot, pairing)
    for index, edge in enumerate(quartet):
        join(w, edge, w.across[edge], fit[index + 1])


@kernel
def adopt_pairings(
    workspace: Workspace, slots: np.ndarray, pairings: np.ndarray, fits: np.ndarray, moved: np.ndarray
) -> None:
    """Take each pairing, with the lengths that `visit_edges` found, unless its edge touches one that came before."""
    w = pointers(workspace)
    for index, slot in enumerate(slots):
        if not (moved[slot // 3] or moved[w.across[slot] // 3]):
            moved[slot // 3] = moved[w.across[slot] // 3] = True
            _adopt(w, slot, pairings[index], _quartet(w, slot), fits[slot, pairings[index]])


@kernel
def visit_edges(
    workspace: Workspace,
    slots: np.ndarray,
    compare: np.ndarray,
    close: float,
    margin: float,
    fits: np.ndarray,
    moved: np.ndarray,
) -> None:
    """Fit each edge's length. Where `compare` is set, also fit the other pairings, and take one that gains `margin`.

    ``fits[lesser slot, pairing]`` gets the gain in log-likelihood, and the lengths of a, b, c, d and the edge itself.
    The outer lengths are fitted too if the pairing comes `close` without that. `moved` marks the nodes of each move.
    """
    w = pointers(workspace)
    for end in slots:
        slot, other = min(end, w.across[end]), max(end, w.across[end])
        if not compare[slot] or is_tip(w.across, slot) or is_tip(w.across, other):
            fit_edge(w, slot)
            continue
        quartet, fit, (a, b, c, d) = _quartet(w, slot), fits[slot], operands(w, slot)
        start = w.lengths[slot]
        for pairing in range(3):
            fit[pairing, 0], fit[pairing, 5] = best_length(w, a, b, c, d, start)
            for index in range(4):
                fit[pairing, index + 1] = w.lengths[quartet[index]]
            b, c, d = (c, b, d) if pairing == 0 else (d, b, c)
            start = fit[0, 5] / 4 + 1e-4
        join(w, slot, other, fit[0, 5])
        rivals = False
        for pairing in (1, 2, 0):
            lead = fit[0, 0] - fit[pairing, 0]
            resolved = max(fit[0, 5], fit[pairing, 5]) > 1e-5
            if rivals if pairing == 0 else resolved and lead < (close if fit[pairing, 5] > 1e-5 else close / 3):
                rivals = True
                _adopt(w, slot, pairing, quartet, fit[pairing])
                for index, edge in enumerate(quartet):
                    fit[pairing, 0], fit[pairing, index + 1] = fit_edge(w, edge), w.lengths[edge]
                if pairing:
                    _adopt(w, slot, pairing, quartet, fit[0])
        for pairing in (2, 1, 0):
            fit[pairing, 0] -= fit[0, 0]
        best = 1 if fit[1, 0] >= fit[2, 0] else 2
        if fit[best, 0] > margin:
            _adopt(w, slot, best, quartet, fit[best])
            moved[slot // 3] = moved[other // 3] = True
        for pairing in range(3):
            fits[other, pairing, 0] = fit[pairing, 0]


@subroutine
def _regraft(w: Workspace, subtree: int, target: int, near: float, far: float) -> None:
    """Move a subtree, from the current edge, to the edge at `target`, whose parts get the given lengths."""
    joint = w.across[subtree]
    left, right = children(w.across, joint)
    operands(w, subtree)
    join(w, left, right, w.lengths[left] + w.lengths[right])
    operands(w, target)
    opposite = w.across[target]
    join(w, turn(joint), target, near)
    join(w, turn(turn(joint)), opposite, far)


@subroutine
def _best_target(w: Workspace, subtree: int, fits: np.ndarray, reach: float, stack: np.ndarray) -> tuple[int, float]:
    """The best edge, two or more away, on whose middle the subtree could sit as it is, and the gain there.

    The walk turns back where the log-likelihood has dropped by `reach`.
    """
    left, right = children(w.across, w.across[subtree])
    best, target, here = -np.inf, -1, np.nan
    for entry, behind in ((left, right), (right, left)):
        if is_tip(w.across, entry) or max(fits[entry, 1, 0], fits[entry, 2, 0]) < -reach:
            continue
        if np.isnan(here):
            a, b, c, d = operands(w, subtree)
            carry(w, np.int64(1), a, b, w.lengths[subtree])
            tabulate(w, c, d, np.int64(1), np.int64(ONES), np.bool_(False))
            here = evaluate(w, 0.0)[0]
        a, b = operand(w, behind)
        carry(w, np.int64(4), a, b, w.lengths[left] + w.lengths[right])
        stack[0, 0], stack[0, 2], top, budget = entry, 0, 1, _BUDGET
        while top:  # buffer 4 + depth holds the message of all else, at the node that is `depth` edges past the entry
            top -= 1
            slot, sibling, depth = stack[top, 0], stack[top, 1], stack[top, 2]
            if depth > 1:
                carry(w, np.int64(2), 3 + depth, message(w, sibling), w.lengths[slot] / 2)
                a, b = operand(w, slot)
                carry(w, np.int64(3), a, b, w.lengths[slot] / 2)
                tabulate(w, np.int64(2), np.int64(3), np.int64(1), np.int64(ONES), np.bool_(False))
                gain, budget = evaluate(w, 0.0)[0] - here, budget - 1
                if gain > best:
                    best, target = gain, slot
                if gain < -reach or (budget < 0 and depth > 2) or depth == RADIUS:
                    continue
            if not is_tip(w.across, slot):
                if depth:
                    carry(w, 4 + depth, 3 + depth, message(w, sibling), w.lengths[slot])
                slot, sibling = children(w.across, slot)
                for _ in range(2):
                    stack[top, 0], stack[top, 1], stack[top, 2] = slot, sibling, depth + 1
                    slot, sibling, top = sibling, slot, top + 1
    return target, best


@kernel
def regraft_subtrees(
    workspace: Workspace,
    slots: np.ndarray,
    fits: np.ndarray,
    reach: float,
    close: float,
    margin: float,
    moved: np.ndarray,
) -> None:
    """Try each subtree on nearby edges. Fit lengths at the best if it comes `close`, and stay if it gains `margin`."""
    w = pointers(workspace)
    stack = np.empty((RADIUS + 3, 3), np.int64)
    for subtree in slots:
        joint = w.across[subtree]
        if is_tip(w.across, joint):
            continue
        target, gain = _best_target(w, subtree, fits, reach, stack)
        if target < 0 or gain < -close:
            continue
        before, (left, right) = fit_edge(w, subtree), children(w.across, joint)
        stem, to_left, to_right, whole = w.lengths[subtree], w.lengths[left], w.lengths[right], w.lengths[target]
        _regraft(w, subtree, target, whole / 2, whole / 2)
        after = before
        for edge in (subtree, target, turn(turn(joint)), subtree):
            after = fit_edge(w, edge)
        if after - before > margin:
            moved[joint // 3] = moved[left // 3] = moved[right // 3] = True
            for edge in (left, right, subtree, target, turn(turn(joint))):
                fits[edge, :, 0] = fits[w.across[edge], :, 0] = 0.0
        else:
            join(w, subtree, joint, stem)
            w.lengths[target] = whole - w.lengths[turn(turn(joint))]
            _regraft(w, subtree, left, to_left, to_right)
