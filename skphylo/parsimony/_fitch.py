"""A tree that climbs to a local optimum of parsimony, and what its sites and edges say there."""

import numpy as np

from skphylo._compile import kernel, subroutine
from skphylo._simd import LANES, bit_count, load, splat, store, total
from skphylo.containers import SitePatterns
from skphylo.containers.slots import children, edges_from_first_tip, is_tip, link, to_slots, turn

_BLOCK = 32 * LANES  # sites in a vector
_RADIUS = 12  # the most edges that a subtree moves at once; as many spare sets follow those of the slots


class FitchTree:
    """The tree that subtree pruning and regrafting reaches from the binary tree `parents`.

    Only variable sites are held, and ambiguous residues count as missing.

    Attributes
    ----------
    across : ndarray
        The tree, as slots.
    edges : ndarray
        The far slot of each edge, in depth-first order.
    """

    def __init__(self, patterns: SitePatterns, parents: np.ndarray) -> None:
        codes, n_states = patterns.codes, patterns.alphabet.n_states
        variable = np.flatnonzero(codes.min(axis=0) < (codes * (codes < n_states)).max(axis=0))
        self._pattern_of_site, self._n_patterns = variable.repeat(patterns.weights[variable]), codes.shape[1]
        self.across = to_slots(parents)
        n_blocks = len(self._pattern_of_site) // _BLOCK + 1
        # For each subtree: a plane of the sites at which its root may have each state, and one of those that change.
        self._sets = np.zeros((len(self.across) + _RADIUS + 1, n_blocks, n_states + 1, LANES), np.int32)
        _pack_tips(self._sets, codes, self._pattern_of_site)
        _climb(self._sets, self.across, edges_from_first_tip(self.across))
        self.edges = edges_from_first_tip(self.across)

    def pattern_scores(self) -> np.ndarray:
        """The fewest changes that explain each site pattern."""
        changes = self._sets[np.append(self.edges[2 * self.edges >= len(self.across) + 6], -1), :, -1]
        bits = np.unpackbits(changes.reshape(len(changes), -1).view(np.uint8), axis=1, bitorder="little")
        scores = np.zeros(self._n_patterns)
        scores[self._pattern_of_site] = bits.sum(axis=0, dtype=np.int32)[: len(self._pattern_of_site)]
        return scores

    def edge_counts(self, pattern_classes: np.ndarray, n_classes: int) -> tuple[np.ndarray, np.ndarray]:
        """Count sites at each edge.

        Returns
        -------
        counts : ndarray of shape (n_edges, 3, n_classes)
            By class, the changes that the edge must carry, and the changes that each of the two other pairings of
            the subtrees around it would add.
        known : ndarray of shape (n_edges,)
            The share of the variable sites that are known on both sides.
        """
        members = np.zeros((n_classes, self._sets.shape[1] * _BLOCK), bool)
        members[pattern_classes[self._pattern_of_site], np.arange(len(self._pattern_of_site))] = True
        masks = np.packbits(members, axis=1, bitorder="little").view(np.int32)
        counts, known = _edge_counts(self._sets, self.across, self.edges, masks)
        return counts, (known + 1) / (len(self._pattern_of_site) + 1)


@kernel
def _pack_tips(sets: np.ndarray, codes: np.ndarray, pattern_of_site: np.ndarray) -> None:
    n_blocks, n_states = sets.shape[1], sets.shape[2] - 1
    for tip in range(len(codes)):
        for site in range(n_blocks * _BLOCK):
            state = min(codes[tip, pattern_of_site[site]], n_states) if site < len(pattern_of_site) else n_states
            sets[3 * tip, site // _BLOCK, state, site % _BLOCK >> 5] |= np.int32(1 << (site & 31))
        for block in range(n_blocks):
            start = (3 * tip * n_blocks + block) * (n_states + 1)
            for plane in range(start, start + n_states):
                store(sets, plane, load(sets, plane) | load(sets, start + n_states))


@subroutine
def _join(sets: np.ndarray, out: int, first: int, second: int) -> bool:
    """Fitch's rule: the intersection, or else the union and a change. Tells whether any state set at `out` is new."""
    n_blocks, planes = sets.shape[1], sets.shape[2]
    new = splat(0)
    for block in range(n_blocks):
        o, a, b = (
            (out * n_blocks + block) * planes,
            (first * n_blocks + block) * planes,
            (second * n_blocks + block) * planes,
        )
        shared = splat(0)
        for state in range(planes - 1):
            shared |= load(sets, a + state) & load(sets, b + state)
        change = shared ^ -1
        for state in range(planes - 1):
            x, y = load(sets, a + state), load(sets, b + state)
            joined = x & y | (x | y) & change
            new |= joined ^ load(sets, o + state)
            store(sets, o + state, joined)
        store(sets, o + planes - 1, change)
    return total(new & 0xFFFF | new >> 16 & 0xFFFF) != 0


@subroutine
def _refresh(sets: np.ndarray, across: np.ndarray, slot: int) -> bool:
    first, second = children(across, slot)
    return _join(sets, slot, first, second)


@subroutine
def _graft_cost(sets: np.ndarray, subtree: int, first: int, second: int) -> int:
    """The changes that `subtree` adds on the edge between `first` and `second`."""
    spare = len(sets) - 1
    _join(sets, spare, first, second)
    n_blocks, planes = sets.shape[1], sets.shape[2]
    cost = splat(0)
    for block in range(n_blocks):
        a, b = (spare * n_blocks + block) * planes, (subtree * n_blocks + block) * planes
        shared = splat(0)
        for state in range(planes - 1):
            shared |= load(sets, a + state) & load(sets, b + state)
        cost += bit_count(shared ^ -1)
    return total(cost)


@subroutine
def _best_graft(sets: np.ndarray, across: np.ndarray, subtree: int, stack: np.ndarray) -> int:
    """A slot of the nearby edge on which the subtree saves the most changes, or -1 if it saves none."""
    left, right = children(across, across[subtree])
    best, target = _graft_cost(sets, subtree, left, right), -1
    hopeless = best + 3 + best // 8
    # A row of the stack is a subtree to enter, its sibling, the set of all else, and the edges from the start.
    stack[0, 0], stack[0, 2], stack[0, 3] = left, right, 0
    stack[1, 0], stack[1, 2], stack[1, 3] = right, left, 0
    top = 2
    while top:
        top -= 1
        slot, sibling, rest, depth = stack[top, 0], stack[top, 1], stack[top, 2], stack[top, 3]
        if depth:
            _join(sets, len(across) + depth - 1, rest, sibling)
            rest = len(across) + depth - 1
            cost = _graft_cost(sets, subtree, slot, rest)
            if cost < best:
                best, target = cost, slot
            if cost > hopeless or depth == _RADIUS:
                continue
        if not is_tip(across, slot):
            slot, sibling = children(across, slot)
            for _ in range(2):
                stack[top, 0], stack[top, 1], stack[top, 2], stack[top, 3] = slot, sibling, rest, depth + 1
                slot, sibling, top = sibling, slot, top + 1
    return target


@subroutine
def _spread(sets: np.ndarray, across: np.ndarray, start: int, queue: np.ndarray) -> None:
    """Update the sets that contain the subtree at `start`, as far as they change."""
    queue[0], top = start, 1
    while top:
        top -= 1
        entry = across[queue[top]]
        if not is_tip(across, entry):
            for slot in (turn(entry), turn(turn(entry))):
                if _refresh(sets, across, slot):
                    queue[top] = slot
                    top += 1


@kernel
def _climb(sets: np.ndarray, across: np.ndarray, edges: np.ndarray) -> None:
    """Regraft subtrees until none saves a change. The last spare set ends as the join across tip 0's edge."""
    stack, queue = np.empty((2 * _RADIUS + 4, 4), np.int64), np.empty(len(across), np.int64)
    for step in range(2 * len(edges)):  # up, then down
        slot = edges[len(edges) - 1 - step] if step < len(edges) else across[edges[step - len(edges)]]
        if not is_tip(across, slot):
            _refresh(sets, across, slot)
    subtree = unmoved = 0
    while unmoved < len(across):
        subtree, unmoved = (subtree + 1) % len(across), unmoved + 1
        joint = across[subtree]
        target = -1 if joint < 0 or is_tip(across, joint) else _best_graft(sets, across, subtree, stack)
        if target >= 0:
            left, right = children(across, joint)
            link(across, left, right)
            link(across, turn(joint), across[target])
            link(across, turn(turn(joint)), target)
            for start in (left, right, subtree, target, across[turn(joint)], joint, turn(joint), turn(turn(joint))):
                _spread(sets, across, start, queue)
            unmoved = 0
    _join(sets, len(sets) - 1, across[across[0]], across[0])


@subroutine
def _tally(counts: np.ndarray, sets: np.ndarray, first: int, second: int, out: int, masks: np.ndarray) -> None:
    """Join two sets, and add the changes to `counts` by class."""
    _join(sets, out, first, second)
    n_blocks, planes = sets.shape[1], sets.shape[2]
    for kind in range(len(masks)):
        changes = splat(0)
        for block in range(n_blocks):
            plane = load(sets, (out * n_blocks + block + 1) * planes - 1)
            changes += bit_count(plane & load(masks, kind * n_blocks + block))
        counts[kind] += total(changes)


@kernel
def _edge_counts(
    sets: np.ndarray, across: np.ndarray, edges: np.ndarray, masks: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    n_blocks, planes, spare = sets.shape[1], sets.shape[2], len(across)
    counts, known = np.zeros((len(edges), 4, len(masks)), np.int64), np.zeros(len(edges), np.int64)
    for edge, far in enumerate(edges):
        near = across[far]
        _tally(counts[edge, 0], sets, far, near, spare, masks)
        for block in range(n_blocks):
            far_unknown = near_unknown = splat(-1)
            for state in range(planes - 1):
                far_unknown &= load(sets, (far * n_blocks + block) * planes + state)
                near_unknown &= load(sets, (near * n_blocks + block) * planes + state)
            known[edge] += total(bit_count((far_unknown | near_unknown) ^ -1))
        if not (is_tip(across, far) or is_tip(across, near)):
            (a, b), (c, d) = children(across, far), children(across, near)
            for row in range(1, 4):  # ac|bd, ad|cb, and last the tree's own ab|cd
                b, c, d = (c, b, d) if row == 1 else (d, b, c) if row == 2 else (d, c, b)
                _tally(counts[edge, row], sets, a, b, spare, masks)
                _tally(counts[edge, row], sets, c, d, spare + 1, masks)
                _tally(counts[edge, row], sets, spare, spare + 1, spare + 2, masks)
            for kind in range(len(masks)):
                counts[edge, 1, kind] -= counts[edge, 3, kind]
                counts[edge, 2, kind] -= counts[edge, 3, kind]
    return counts[:, :3], known
