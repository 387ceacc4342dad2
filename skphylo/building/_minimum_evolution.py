"""Balanced minimum evolution (Desper & Gascuel 2002) by SPR moves (Hordijk & Gascuel 2005), NNI among them.

A tree's balanced length is the sum over pairs of tips of d[i, j] / 2^(nodes between them). It follows from the balanced
average distance between the subtrees on the far sides of every two edges. A round tabulates those averages, finds the
best move of each node, and makes all that keep clear of each other. Such moves interact little; if together they
fail to shorten the tree, the better half is tried, down to the best alone, which cannot fail.

The tree is unrooted. Node v has the ports 3v, 3v + 1 and 3v + 2 (a tip only the first), and `links` gives the port at
the other end of each one's edge. Edges are numbered in postorder as seen from tip 0, whose own edge is the last.
"""

from functools import partial
from itertools import pairwise

import numpy as np

from skphylo._compile import kernel, subroutine
from skphylo._resources import n_threads, thread_map
from skphylo.building._triangle import entry, row_start

_LEAST_TIPS = 400  # that are worth a thread


def table_bytes(n_tips: int) -> int:
    """The size of the table of averages."""
    return 16 * n_tips**2


def shorten(
    values: np.ndarray, rows: np.ndarray, parents: np.ndarray, n_jobs: int | None = 1
) -> tuple[np.ndarray, np.ndarray]:
    """From a binary tree of `rows` of a matrix, the parents and balanced lengths of one that no move shortens."""
    n_tips, n_nodes = len(rows), len(parents)
    reach = max(2**16 // n_tips, 64)  # how many nodes a subtree may pass in one direction: all, up to 256 tips
    links, averages = _link(parents, n_tips), np.empty((n_nodes - 1) * (n_nodes - 2) // 2)
    shortest, n_moves, n_parts = np.inf, 1, max(min(n_threads(n_jobs), n_tips // _LEAST_TIPS), 1)
    while n_moves:
        edges, below, above, first = _number_edges(links, n_tips)
        _tabulate(values, rows, below, above, first, averages, n_parts)
        corners, lengths = _edge_lengths(averages, links, edges, n_tips)
        if lengths.sum() < shortest:
            shortest, best = lengths.sum(), (links, edges, above, below, lengths)
            changes, moves = np.zeros(len(below)), np.zeros((len(below), 3), np.int64)
            search = partial(_best_moves, averages, corners, links, edges, below, n_tips, reach, changes, moves)
            thread_map(search, pairwise(len(below) * part // n_parts for part in range(n_parts + 1)), n_parts)
            n_moves = int(np.count_nonzero(changes < -1e-13 * abs(shortest)))
            moves = moves[changes.argsort(kind="stable")]
        else:
            n_moves //= 2
        links = best[0].copy()
        _make_moves(moves[:n_moves], links, *best[1:4])

    *_, above, below, lengths = best
    nodes = np.where(below < 3 * n_tips, below // 3, n_tips - 1 + np.cumsum(below >= 3 * n_tips))
    parents, node_lengths = np.full(n_nodes, -1), np.full(n_nodes, np.nan)
    parents[nodes[:-1]], node_lengths[nodes[:-1]] = nodes[above[:-1]], lengths[:-1]
    parents[0], node_lengths[0] = n_nodes - 1, lengths[-1]
    return parents, node_lengths


def _link(parents: np.ndarray, n_tips: int) -> np.ndarray:
    links, ports = np.zeros(3 * len(parents), np.int64), np.arange(3 * n_tips, 3 * len(parents))
    upward, downward = 3 * parents[:-1].argsort(kind="stable"), ports[(ports % 3 > 0) | (ports == len(links) - 3)]
    links[upward], links[downward] = downward, upward
    return links


@subroutine
def _others(port: int) -> tuple[int, int]:
    """The two other ports of an internal node."""
    turn = np.int64(np.uint64(port) % np.uint64(3))
    return port + (1 if turn < 2 else -2), port + (2 if turn < 1 else -1)


@kernel
def _number_edges(links: np.ndarray, n_tips: int) -> tuple[np.ndarray, np.ndarray, np.ndarray, np.ndarray]:
    """Each port's edge; and for each edge its lower port, the edge above it, and the first edge of its subtree."""
    n_edges = 2 * n_tips - 3
    edges, (below, above, first, stack) = np.zeros(len(links), np.int64), np.zeros((4, n_edges), np.int64)
    stack[0], height = links[0], 1
    for edge in range(n_edges - 1, -1, -1):
        height -= 1
        below[edge] = port = stack[height]
        edges[port] = edges[links[port]] = edge
        if port >= 3 * n_tips:
            for other in _others(port):
                stack[height] = links[other]
                height += 1
    for edge in range(n_edges):
        first[edge] = edge
        if below[edge] >= 3 * n_tips:
            for other in _others(below[edge]):
                above[edges[other]], first[edge] = edge, min(first[edge], first[edges[other]])
    return edges, below, above, first


def _tabulate(
    values: np.ndarray,
    rows: np.ndarray,
    below: np.ndarray,
    above: np.ndarray,
    first: np.ndarray,
    averages: np.ndarray,
    n_parts: int,
) -> None:
    """Each thread fills in the rows of the subtrees within one run of edges. Part 0, which spans runs, comes last."""
    parts = np.zeros(len(below), np.int64)
    fill = partial(_fill_averages, values, rows, below, above, first, averages, parts)
    if n_parts > 1:
        runs = np.arange(len(below)) ** 2 * n_parts // len(below) ** 2 + 1
        parts[:] = runs * (runs == runs[first])
        thread_map(fill, range(1, n_parts + 1), n_parts)
    fill(0)


@kernel
def _fill_averages(
    values: np.ndarray,
    rows: np.ndarray,
    below: np.ndarray,
    above: np.ndarray,
    first: np.ndarray,
    averages: np.ndarray,
    parts: np.ndarray,
    part: int,
) -> None:
    n_edges, n_outer, n_inner = len(below), 0, 0
    outer, taxa, inner, lefts = np.zeros((4, len(rows)), np.int64)  # the edges so far with a tip below, and the rest
    for edge in range(n_edges):
        start, is_last, is_mine = row_start(edge), edge == n_edges - 1, parts[edge] == part
        if first[edge] == edge or is_last:
            taxon = rows[0 if is_last else below[edge] // 3]
            for k in range(n_outer * is_mine):
                averages[np.uint64(start + outer[k])] = values[np.uint64(taxon), np.uint64(taxa[k])]
            for k in range(n_inner * is_mine):
                here = start + inner[k]
                averages[np.uint64(here)] = (averages[np.uint64(here - 1)] + averages[np.uint64(start + lefts[k])]) / 2
            outer[n_outer], taxa[n_outer] = edge, taxon
            n_outer += 1
        else:
            inner[n_inner], lefts[n_inner] = edge, first[edge - 1] - 1
            left, right = row_start(lefts[n_inner]), row_start(edge - 1)
            for k in range(first[edge] * is_mine):
                averages[np.uint64(start + k)] = (averages[np.uint64(left + k)] + averages[np.uint64(right + k)]) / 2
            n_inner += 1
    if part:
        return
    for edge in range(n_edges - 2, -1, -1):  # from the edges below it, an edge leads up to its parent and its sibling
        parent = above[edge]
        sibling = first[edge] - 1 if edge == parent - 1 else parent - 1
        for k in range(first[edge], edge):
            averages[row_start(edge) + k] = (entry(averages, parent, k) + entry(averages, sibling, k)) / 2


@kernel
def _edge_lengths(
    averages: np.ndarray, links: np.ndarray, edges: np.ndarray, n_tips: int
) -> tuple[np.ndarray, np.ndarray]:
    """For each port, the average between the two other subtrees of its node; and the length of each edge."""
    corners, lengths = np.zeros(len(links)), np.zeros(2 * n_tips - 3)
    for port in range(3 * n_tips, len(links)):
        a, b = _others(port)
        corners[port] = entry(averages, edges[a], edges[b])
    for port in range(3 * n_tips, len(links)):
        a, b = _others(port)
        lengths[edges[port]] = (corners[a] + corners[b] - corners[port] - corners[links[port]]) / 2
    return corners, lengths


@kernel
def _best_moves(
    averages: np.ndarray,
    corners: np.ndarray,
    links: np.ndarray,
    edges: np.ndarray,
    below: np.ndarray,
    n_tips: int,
    reach: int,
    changes: np.ndarray,
    moves: np.ndarray,
    span: tuple[int, int],
) -> None:
    """For each node of a span, the best change in length from sliding it, with one of its subtrees, to another edge.

    A move is three ports: by which the node sets out, to the subtree that it leaves behind, and of the target edge.

    Each step is an NNI. When X, with B behind it, passes C on the way to A, the length changes by
    (XA + BC − XB − AC) / 4. The tabulated subtree behind still holds X, with a weight that halves at each step.
    """
    queue, weights = np.zeros(reach + 2, np.int64), np.zeros(reach + 2)
    behinds, totals = np.zeros((reach + 2, 2)), np.zeros((reach + 2, 2))  # XB and the change so far, for both X
    for node in range(span[0], span[1]):
        for heading in range(below[node] // 3 * 3, below[node] // 3 * 3 + 3):
            if heading < 3 * n_tips or links[heading] < 3 * n_tips:
                continue
            sides = _others(heading)
            queue[0], weights[0], head, tail = links[heading], 0.5, 0, 1
            behinds[0, 0] = behinds[0, 1] = corners[heading]
            totals[0, 0] = totals[0, 1] = 0.0
            while head < min(tail, reach):
                exits = _others(queue[head])
                to_exits = (
                    (
                        entry(averages, edges[sides[0]], edges[exits[0]]),
                        entry(averages, edges[sides[0]], edges[exits[1]]),
                    ),
                    (
                        entry(averages, edges[sides[1]], edges[exits[0]]),
                        entry(averages, edges[sides[1]], edges[exits[1]]),
                    ),
                )
                for a in range(2):
                    for x in range(2):
                        xa, xc = to_exits[x][a], to_exits[x][1 - a]
                        bc = corners[exits[a]] + weights[head] * (to_exits[1 - x][1 - a] - xc)
                        total = totals[head, x] + (xa + bc - behinds[head, x] - corners[queue[head]]) / 4
                        totals[tail, x], behinds[tail, x] = total, (behinds[head, x] + xc) / 2
                        if total < changes[node]:
                            changes[node] = total
                            moves[node, 0], moves[node, 1], moves[node, 2] = heading, sides[1 - x], exits[a]
                    queue[tail], weights[tail] = links[exits[a]], weights[head] / 2
                    tail += (queue[tail] >= 3 * n_tips) & (tail < reach)
                head += 1


@kernel
def _make_moves(moves: np.ndarray, links: np.ndarray, edges: np.ndarray, above: np.ndarray, below: np.ndarray) -> None:
    """Make, in order, each move whose path is more than two edges from that of any earlier one."""
    taken, path = np.zeros((2, len(links) // 3), np.int64)
    for move in range(len(moves)):
        heading, behind, target = moves[move, 0], moves[move, 1], moves[move, 2]
        low, high = _edge_above(edges, heading), _edge_above(edges, target)
        n_nodes, n_taken = 1, 0
        while low != high:
            low, high = min(low, high), max(low, high)
            path[n_nodes - 1], path[n_nodes] = below[low] // 3, below[high] // 3
            low, n_nodes = above[low], n_nodes + 1
        for k in range(n_nodes):
            n_taken += taken[path[k]]
        if n_taken:
            continue
        for k in range(n_nodes):
            for port in range(3 * path[k], 3 * path[k] + 3):
                taken[links[port] // 3] = 1
                for other in _others(links[port]):  # a tip's spare ports lead to tip 0, which is on no path
                    taken[links[other] // 3] = 1
        for a, b in ((links[heading], links[behind]), (heading, target), (behind, links[target])):
            links[a], links[b] = b, a


@subroutine
def _edge_above(edges: np.ndarray, port: int) -> int:
    a, b = _others(port)
    return max(edges[port], edges[a], edges[b])
