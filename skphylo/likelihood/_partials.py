"""The arithmetic of Felsenstein's pruning, on vectors of site patterns.

A *message* is a subtree's partial likelihoods carried to the far end of its edge. It is held in float32 as
(block of patterns, rate category, state), with a power of two for each pattern and category, so that no depth of tree
underflows. The partials at a node are the product of two messages, and are never stored: an operand is a pair of
buffers, or a tip's number and `TIP`.
"""

import math
from typing import Any, NamedTuple

import numpy as np

from skphylo._compile import inlined, subroutine
from skphylo._simd import LANES, load, maximum, reinterpret, splat, store, to_floats, total
from skphylo.likelihood._relay import FINAL, RUNNING, collect, post

CATEGORIES = 4
TIP = -1
ONES = 0  # the buffer that is all ones
# The entries of a workspace's layout:
NODE_BUFFERS, TIP_BUFFERS, NEXT_BUFFER, N_BLOCKS, FIRST_BLOCK, END_BLOCK, RANK, N_THREADS, TURNS = range(9)

_LEAST_CHANCE = 1e-11  # of any change along an edge: products of three stay normal float32 numbers
_HEADROOM = 30  # powers of two by which the products of four messages are raised


class Workspace(NamedTuple):
    """All that the kernels of one thread read and write, as flat arrays. Its messages hold its own blocks alone.

    A kernel starts by turning the arrays after `across` into `pointers`.
    """

    quads: tuple[int, ...]
    """One entry for every four states. A tuple's length is part of its type, so the loops over states unroll."""
    across: np.ndarray
    tips: np.ndarray
    """For each tip and pattern, a bit for every state that it may have."""
    sites: np.ndarray
    """For each block: the weights; the likelihood from invariant sites; and the last log-likelihoods."""
    spans: np.ndarray
    """For each block: the first rate category that counts, and the one after the last."""
    messages: np.ndarray
    table: np.ndarray
    """For each block of one edge: the likelihood at length 0, its power of two, and each eigenvalue's coefficient."""
    matrices: np.ndarray
    """The projector of each eigenvalue but 0; the identity; the left eigenvectors; and room for each category's P."""
    constants: np.ndarray
    """The frequencies; and for each category, the eigenvalues times its rate."""
    scratch: np.ndarray
    """Two vectors for each state, and three for each block."""
    lengths: np.ndarray
    facing: np.ndarray
    """For each node, the slot whose message its buffer holds, or -1; and then room for a stack."""
    layout: np.ndarray
    """The first node's buffer; the buffers that the tips share, or 0 if each has its own; which of them is next; the
    number of blocks; this thread's blocks and rank; the number of threads; and the turns taken at the relay."""
    relay: np.ndarray
    sums: np.ndarray
    """Two vectors for each thread: the sums of the derivatives up to its last block."""


@inlined
def _blocks(w: Workspace) -> range:
    return range(w.layout[FIRST_BLOCK], w.layout[END_BLOCK])


@inlined
def _rows(w: Workspace, block: int) -> range:
    """A block's categories, numbered through all blocks."""
    return range(block * CATEGORIES + w.spans[2 * block], block * CATEGORIES + w.spans[2 * block + 1])


@inlined
def _start(w: Workspace, buffer: int, row: int) -> int:
    """Where a buffer's vectors start for one block and category."""
    first, end = w.layout[FIRST_BLOCK], w.layout[END_BLOCK]
    return ((buffer * (end - first) - first) * CATEGORIES + row) * (4 * len(w.quads) + 1)


@inlined
def _power(w: Workspace, first: int, second: int, row: int) -> Any:
    if second == TIP:
        return splat(0)
    last = 4 * len(w.quads)
    a, b = load(w.messages, _start(w, first, row) + last), load(w.messages, _start(w, second, row) + last)
    return reinterpret(a) + reinterpret(b)


@inlined
def _multiply(w: Workspace, first: int, second: int, row: int, out: int) -> Any:
    """Put an operand's partials in the scratch vectors from `out` on, and give the largest."""
    n_states, n_blocks = 4 * len(w.quads), w.layout[N_BLOCKS]
    if second == TIP:
        allowed = load(w.tips, first * n_blocks + row // CATEGORIES)
        for state in range(n_states):
            store(w.scratch, out + state, to_floats(allowed >> state & 1))
        return splat(1.0)
    a, b, largest = _start(w, first, row), _start(w, second, row), splat(0.0)
    for state in range(n_states):
        partial = load(w.messages, a + state) * load(w.messages, b + state)
        store(w.scratch, out + state, partial)
        largest = maximum(largest, partial)
    return largest


@inlined
def _four_rows(w: Workspace, start: int, vectors: int) -> tuple[Any, Any, Any, Any]:
    """Four rows of a matrix, from entry `start` of the matrices on, times the scratch vectors from `vectors` on."""
    n_states, m, x = 4 * len(w.quads), w.matrices, load(w.scratch, vectors)
    a, b, c, d = x * m[start], x * m[start + n_states], x * m[start + 2 * n_states], x * m[start + 3 * n_states]
    for state in range(1, n_states):
        x, at = load(w.scratch, vectors + state), start + state
        a, b = a + x * m[at], b + x * m[at + n_states]
        c, d = c + x * m[at + 2 * n_states], d + x * m[at + 3 * n_states]
    return a, b, c, d


@subroutine
def carry(w: Workspace, out: int, first: int, second: int, length: float) -> None:
    """Set buffer `out` to P(length) times an operand's partials."""
    n_states = 4 * len(w.quads)
    size = n_states * n_states // LANES
    for category in range(CATEGORIES):  # P = I + Σ expm1(λt) · projector, which is exact for short edges
        for k in range(n_states - 1):
            w.scratch[k] = math.expm1(w.constants[n_states * (category + 1) + k] * length)
        for part in range(size):
            chances = load(w.matrices, (n_states - 1) * size + part)
            for k in range(n_states - 1):
                chances += load(w.matrices, k * size + part) * w.scratch[k]
            store(w.matrices, (n_states + 1 + category) * size + part, maximum(chances, _LEAST_CHANCE))
    for block in _blocks(w):
        for row in _rows(w, block):
            exponent = reinterpret(_multiply(w, first, second, row, np.int64(0))) >> 23
            factor, start = reinterpret(254 - exponent << 23), _start(w, out, row)
            store(w.messages, start + n_states, reinterpret(_power(w, first, second, row) + exponent - 127))
            for state in range(0, n_states, 4):
                matrix = (n_states + 1 + row % CATEGORIES) * size * LANES
                a, b, c, d = _four_rows(w, matrix + state * n_states, np.int64(0))
                store(w.messages, start + state, a * factor)
                store(w.messages, start + state + 1, b * factor)
                store(w.messages, start + state + 2, c * factor)
                store(w.messages, start + state + 3, d * factor)


@subroutine
def tabulate(w: Workspace, a: int, b: int, c: int, d: int, any_length: bool) -> None:
    """Fill the table for an edge between the operands (a, b) and (c, d); for length 0 alone unless `any_length`."""
    n_states = 4 * len(w.quads)
    for block in _blocks(w):
        start, invariant = block * (2 + CATEGORIES * n_states), load(w.sites, 3 * block + 1)
        top = reinterpret(invariant) - 1 >> 31 << 24  # 0 where a site may be invariant, and otherwise very low
        for row in _rows(w, block):
            top = maximum(top, _power(w, a, b, row) + _power(w, c, d, row))
        at_zero = invariant * reinterpret(127 + _HEADROOM - maximum(top, 0) << 23)
        for row in _rows(w, block):
            below_top = maximum(_power(w, a, b, row) + _power(w, c, d, row) - top, -127 - _HEADROOM)
            weight = reinterpret(below_top + 127 + _HEADROOM << 23)
            _multiply(w, a, b, row, np.int64(0))
            _multiply(w, c, d, row, n_states)
            for state in range(n_states):
                near = load(w.scratch, state) * weight
                store(w.scratch, state, near)
                at_zero += near * load(w.scratch, n_states + state) * w.constants[state]
            for k in range(0, n_states if any_length else 0, 4):
                x0, x1, x2, x3 = _four_rows(w, (n_states * n_states + k) * n_states, np.int64(0))
                y0, y1, y2, y3 = _four_rows(w, (n_states * n_states + k) * n_states, n_states)
                entry = start + 2 + row % CATEGORIES * n_states + k
                store(w.table, entry, x0 * y0)
                store(w.table, entry + 1, x1 * y1)
                store(w.table, entry + 2, x2 * y2)
                store(w.table, entry + 3, x3 * y3)
        store(w.table, start, at_zero)
        store(w.table, start + 1, reinterpret(top - _HEADROOM))


@subroutine
def evaluate(w: Workspace, length: float) -> tuple[float, float, float]:
    """The log-likelihood of the table's edge at a length, less log(category's share), and its first two derivatives."""
    n_states = 4 * len(w.quads)
    n_categories = CATEGORIES if length > 0 else 0
    for term in range(n_categories * n_states):
        rate = w.constants[n_states + term]
        change = math.expm1(rate * length)
        w.scratch[3 * term], w.scratch[3 * term + 1] = change, (change + 1) * rate
        w.scratch[3 * term + 2] = (change + 1) * rate * rate
    for block in _blocks(w):
        start, weights = block * (2 + CATEGORIES * n_states), load(w.sites, 3 * block)
        chance, slope, curve = load(w.table, start), splat(0.0), splat(0.0)
        for category in range(w.spans[2 * block], min(w.spans[2 * block + 1], n_categories)):
            for k in range(n_states - 1):
                term = category * n_states + k
                coefficient, at = load(w.table, start + 2 + term), 3 * term
                chance += coefficient * w.scratch[at]
                slope += coefficient * w.scratch[at + 1]
                curve += coefficient * w.scratch[at + 2]
        chance = maximum(chance, 1e-30)
        inverse = 1 / chance
        slope *= inverse
        terms = 2 * n_states + 3 * block
        store(w.scratch, terms, slope)
        store(w.scratch, terms + 1, curve * inverse - slope * slope)
        # log(x) = e·log 2 + 2·atanh((m - 1) / (m + 1)) for x = m·2^e, with m within √2 of 1
        exponent = reinterpret(chance) - 0x3F3504F3 >> 23
        mantissa = reinterpret(reinterpret(chance) - (exponent << 23))
        z = (mantissa - 1) / (mantissa + 1)
        rest = z * (2 + z * z * (2 / 3 + z * z * (2 / 5 + z * z * (2 / 7))))
        power = to_floats(exponent + reinterpret(load(w.table, start + 1)))
        at = (terms + 2) * LANES
        w.scratch[at], w.scratch[at + 1] = total(weights * power), total(weights * rest)
        store(w.sites, 3 * block + 2, power * math.log(2.0) + rest)
    return _sum_terms(w)


@inlined
def _sum_terms(w: Workspace) -> tuple[float, float, float]:
    """Add up what `evaluate` has left in the scratch of every thread."""
    rank, n_threads, turns = w.layout[RANK], w.layout[N_THREADS], w.layout[TURNS]
    w.layout[TURNS] += n_threads
    value, slopes, curves = 0.0, splat(0.0), splat(0.0)
    if rank:
        value = collect(w.relay, turns + rank, np.int64(RUNNING))[0]
        slopes, curves = load(w.sums, 2 * rank - 2), load(w.sums, 2 * rank - 1)
    for block in _blocks(w):
        terms, weights = 8 * len(w.quads) + 3 * block, load(w.sites, 3 * block)
        slopes += weights * load(w.scratch, terms)
        curves += weights * load(w.scratch, terms + 1)
        at = (terms + 2) * LANES
        value += np.float64(w.scratch[at]) * math.log(2.0) + w.scratch[at + 1]
    is_last = rank == n_threads - 1
    if not is_last:
        store(w.sums, 2 * rank, slopes)
        store(w.sums, 2 * rank + 1, curves)
    sums = value, np.float64(total(slopes)), np.float64(total(curves))
    post(w.relay, turns + rank + 1, FINAL if is_last else RUNNING, sums)
    return sums if is_last else collect(w.relay, turns + n_threads, np.int64(FINAL))
