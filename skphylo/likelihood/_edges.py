"""The likelihood at one edge of a tree, and that edge's best length.

Each node keeps one message, that toward the edge last worked on. Moving to another edge turns the nodes on the way
round, so a walk over the tree costs two messages an edge, and a change at the current edge outdates only its two ends.
"""

import numpy as np

from skphylo._compile import inlined, kernel, subroutine
from skphylo._intrinsics import pointers
from skphylo.containers.slots import children, is_tip, link
from skphylo.likelihood._partials import (
    NEXT_BUFFER,
    NODE_BUFFERS,
    TIP,
    TIP_BUFFERS,
    Workspace,
    carry,
    evaluate,
    tabulate,
)

MIN_LENGTH, MAX_LENGTH = 1e-6, 10.0
_SHRINKAGE = 1.0  # the rate of an exponential prior on lengths, which matters only where the data are saturated
_ENOUGH = 0.02  # a step that promises less log-likelihood than this is the last


@inlined
def _buffer(w: Workspace, slot: int) -> int:
    return w.layout[NODE_BUFFERS] + slot // 3


@subroutine
def message(w: Workspace, wanted: int) -> int:
    """The buffer that holds a slot's message, brought up to date. A shared one lasts until the tips go round."""
    bottom = top = len(w.across) // 3
    w.facing[top] = wanted
    while top >= bottom:
        slot = w.facing[top]
        if _at_hand(w, slot):
            top -= 1
            continue
        first, second = children(w.across, slot)
        if _at_hand(w, first) and _at_hand(w, second):
            carry(w, _buffer(w, slot), _ready(w, first), _ready(w, second), w.lengths[slot])
            w.facing[slot // 3] = slot
        else:
            top += 1
            w.facing[top] = second if _at_hand(w, first) else first
    return _ready(w, wanted)


@inlined
def _at_hand(w: Workspace, slot: int) -> bool:
    return w.facing[slot // 3] == slot or is_tip(w.across, slot)


@subroutine
def _ready(w: Workspace, slot: int) -> int:
    """The buffer of a message that is up to date, or that is a tip's."""
    buffer = _buffer(w, slot)
    if w.facing[slot // 3] != slot:
        if w.layout[TIP_BUFFERS]:
            w.layout[NEXT_BUFFER] = (w.layout[NEXT_BUFFER] + 1) % w.layout[TIP_BUFFERS]
            buffer = w.layout[NODE_BUFFERS] + w.layout[NEXT_BUFFER]
        else:
            w.facing[slot // 3] = slot
        carry(w, buffer, slot // 3, np.int64(TIP), w.lengths[slot])
    return buffer


@subroutine
def operand(w: Workspace, slot: int) -> tuple[int, int]:
    """The partials at a slot's node, of the subtree that the slot stands for."""
    if is_tip(w.across, slot):
        return slot // 3, TIP
    first, second = children(w.across, slot)
    return message(w, first), message(w, second)


@subroutine
def operands(w: Workspace, slot: int) -> tuple[int, int, int, int]:
    """The operands at both ends of a slot's edge."""
    for _ in range(2 if w.layout[TIP_BUFFERS] else 1):  # turning a long path round may use up the shared buffers
        (a, b), (c, d) = operand(w, slot), operand(w, w.across[slot])
    return a, b, c, d


@inlined
def join(w: Workspace, first: int, second: int, length: float) -> None:
    """Make an edge between two slots. No message but those of its two ends may cover it."""
    link(w.across, first, second)
    w.lengths[first] = w.lengths[second] = min(max(length, MIN_LENGTH), MAX_LENGTH)
    w.facing[first // 3] = w.facing[second // 3] = -1


@subroutine
def best_length(w: Workspace, a: int, b: int, c: int, d: int, length: float) -> tuple[float, float]:
    """The highest log-likelihood of an edge between two operands, and the length that gives it.

    Newton's method, within a bracket. It is applied to t·f'(t) where that takes the longer step up or the shorter step
    down, which solves f = k·log(t) - c·t, the shape on short edges, at once.
    """
    tabulate(w, a, b, c, d, length > 0)
    low, high, value = 0.0, 2 * MAX_LENGTH, 0.0
    for _ in range(20):
        value, slope, curve = evaluate(w, length)
        slope -= _SHRINKAGE
        if slope > 0:
            low = length
        else:
            high = length
        if curve < 0 and slope + length * curve < 0:
            proposal = length - length * slope / (slope + length * curve)
        else:
            proposal = length - slope / curve if curve < 0 else 3 * length + 0.01 if slope > 0 else length / 3
        if slope < 0 and length > 0.3:  # nearer saturation, the shape is another
            proposal = max(proposal, length / 3)
        if not low < max(proposal, MIN_LENGTH) < high:
            proposal = length if length == MIN_LENGTH and slope < 0 else (low + min(high, MAX_LENGTH)) / 2
        proposal = min(max(proposal, MIN_LENGTH), MAX_LENGTH)
        step = proposal - length
        if slope * step < 2 * _ENOUGH and (slope <= 0 or step < length / 2 or (slope * length < 0.1 and length > 0.01)):
            return value + (slope / 2 + _SHRINKAGE) * step, proposal
        if slope * step < 1e-4 and slope < 10:
            break
        length = proposal
    return value, length


@subroutine
def fit_edge(w: Workspace, slot: int) -> float:
    """Give the edge at a slot its best length, and return the log-likelihood."""
    a, b, c, d = operands(w, slot)
    value, length = best_length(w, a, b, c, d, w.lengths[slot])
    join(w, slot, w.across[slot], length)
    return value


@kernel
def log_likelihood(workspace: Workspace) -> float:
    """The log-likelihood of the tree, less log(category's share) for each site. It also sets that of each pattern."""
    w = pointers(workspace)
    a, b, c, d = operands(w, w.across[0])
    tabulate(w, a, b, c, d, np.bool_(True))
    return evaluate(w, w.lengths[0])[0]
