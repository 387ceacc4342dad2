"""Neighbor joining (Saitou & Nei 1987) and BIONJ (Gascuel 1997), with a bounded search for the pair to join.

With u the row sums divided by n − 2, each step joins the pair with the least d[i, j] − u[i] − u[j]. Every row keeps
its least d[i, j] − u[j] from when it was last searched. That falls by no more than the greatest rise of any u, summed
over the steps since: the drift. So most rows are ruled out unseen, and the result is that of the full search.

The matrix is a packed lower triangle. A new node appends a row, so old rows never gain an entry; the rows of joined
nodes stay, with u = −∞, until they are squeezed out.
"""

import numpy as np

from skphylo._compile import kernel, subroutine
from skphylo._intrinsics import lesser
from skphylo.building._triangle import entry, row_start


def triangle_bytes(n_taxa: int) -> int:
    """The size of the working matrix."""
    return 4 * _capacity.py_func(n_taxa) ** 2


def agglomerate(values: np.ndarray, rows: np.ndarray, bionj: bool) -> tuple[np.ndarray, np.ndarray]:
    """The parents and the raw branch lengths of the tree of three or more `rows` of a matrix."""
    n_nodes, capacity = 2 * len(rows) - 2, _capacity.py_func(len(rows))
    parents, lengths = np.full(n_nodes, -1), np.full(n_nodes, np.nan)
    triangles = np.empty((1 + bionj, capacity * (capacity - 1) // 2))
    nodes, live = np.arange(capacity), np.arange(capacity)
    _agglomerate(values, rows, triangles, np.zeros((5, capacity)), nodes, live, parents, lengths)
    return parents, lengths


@subroutine
def _capacity(n_nodes: int) -> int:
    return n_nodes + n_nodes // 5 + 4


@subroutine
def _least_gap(values: np.ndarray, start: int, count: int, u: np.ndarray) -> float:
    """The least ``values[start + j] − u[j]`` for j below `count`."""
    least = np.inf
    for j in range(count):
        least = lesser(least, values[np.uint64(start + j)] - u[j])
    return least


@subroutine
def _find_gap(values: np.ndarray, start: int, count: int, u: np.ndarray, gap: float) -> int:
    """The first j at which `_least_gap` met the `gap` that it returned."""
    for j in range(count):
        if values[np.uint64(start + j)] - u[j] <= gap:
            return j
    return 0


@subroutine
def _best_pair(distances: np.ndarray, n_rows: int, u: np.ndarray, bounds: np.ndarray, drift: float) -> tuple[int, int]:
    origin = np.int64(0)
    a = _find_gap(bounds, origin, n_rows, u, _least_gap(bounds, origin, n_rows, u))  # it will rule out most others
    gap = _least_gap(distances, row_start(a), a, u)
    best, bounds[a] = gap - u[a], gap + drift
    for i in range(n_rows):
        if bounds[i] - u[i] < best + drift:
            least = _least_gap(distances, row_start(i), i, u)
            bounds[i] = least + drift
            if least - u[i] < best:
                a, gap, best = i, least, least - u[i]
    return a, _find_gap(distances, row_start(a), a, u, gap)


@subroutine
def _gather(triangle: np.ndarray, i: int, live: np.ndarray, n_live: int, out: np.ndarray) -> None:
    """Copy out the entries between row i and the live rows."""
    for k in range(n_live):
        out[np.uint64(live[k])] = entry(triangle, i, live[k])


@subroutine
def _squeeze(triangle: np.ndarray, live: np.ndarray, n_live: int) -> None:
    """Drop all rows and columns but the live ones, in place."""
    for i in range(n_live):
        source, target = row_start(live[i]), row_start(i)
        for j in range(i):
            triangle[np.uint64(target + j)] = triangle[np.uint64(source + live[j])]


@kernel
def _agglomerate(
    values: np.ndarray,
    rows: np.ndarray,
    triangles: np.ndarray,
    work: np.ndarray,
    nodes: np.ndarray,
    live: np.ndarray,
    parents: np.ndarray,
    lengths: np.ndarray,
) -> None:
    distances, variances, bionj = triangles[0], triangles[-1], len(triangles) == 2
    sums, u, bounds, to_a, to_b = work[0], work[1], work[2], work[3], work[4]
    n_rows = n = node = len(rows)
    for i in range(n):
        source, start, total = np.uint64(rows[i]), row_start(i), 0.0
        for j in range(i):
            distance = values[source, np.uint64(rows[j])]
            distances[np.uint64(start + j)] = variances[np.uint64(start + j)] = distance
            total += distance
            sums[j] += distance
        sums[i] = total
    for i in range(n):
        u[i], bounds[i] = sums[i] / (n - 2), -np.inf
    drift, capacity = 0.0, _capacity(n)

    while n > 3:
        a, b = _best_pair(distances, n_rows, u, bounds, drift)
        length_a = (distances[row_start(a) + b] + u[a] - u[b]) / 2
        length_b = distances[row_start(a) + b] - length_a
        parents[nodes[a]], lengths[nodes[a]], parents[nodes[b]], lengths[nodes[b]] = node, length_a, node, length_b
        u[a] = u[b] = sums[a] = sums[b] = -np.inf
        n_others = np.int64(0)
        for k in range(n):
            live[np.uint64(n_others)] = i = live[k]
            n_others += (i != a) & (i != b)

        start, share = row_start(n_rows), 0.5  # the new row, and a's share in it
        if bionj:
            _gather(variances, a, live, n_others, to_a)
            _gather(variances, b, live, n_others, to_b)
            variance, excess = variances[row_start(a) + b], 0.0
            for k in range(n_others):
                excess += to_b[live[k]] - to_a[live[k]]
            if variance != 0:
                share = min(max(0.5 + excess / (2 * n_others * variance), 0.0), 1.0)
            for k in range(n_rows):
                variances[np.uint64(start + k)] = share * to_a[k] + (1 - share) * (to_b[k] - share * variance)

        _gather(distances, a, live, n_others, to_a)
        _gather(distances, b, live, n_others, to_b)
        n -= 1
        stem, scale, fall, total = share * length_a + (1 - share) * length_b, 1 / (n - 2), np.inf, 0.0
        for k in range(n_rows):
            distances[np.uint64(start + k)] = distance = share * to_a[k] + (1 - share) * to_b[k] - stem
            sums[k] += distance - to_a[k] - to_b[k]
        for k in range(n_rows):
            fall = lesser(fall, u[k] - sums[k] * scale if sums[k] > -np.inf else np.inf)
            u[k] = sums[k] * scale
        for k in range(n_others):
            total += distances[np.uint64(start + live[k])]
        drift -= fall
        sums[n_rows], u[n_rows], bounds[n_rows] = total, total * scale, _least_gap(distances, start, n_rows, u) + drift
        nodes[n_rows], live[n_others] = node, n_rows
        n_rows, node = n_rows + 1, node + 1

        if n_rows == capacity or n == 3:
            _squeeze(distances, live, n)
            if bionj:
                _squeeze(variances, live, n)
            for i in range(n):
                k = live[i]
                sums[i], u[i], bounds[i], nodes[i], live[i] = sums[k], u[k], bounds[k], nodes[k], i
            n_rows, capacity = n, _capacity(n)

    for i in range(3):  # distances[2 - i] is between the two others
        parents[nodes[i]] = node
        lengths[nodes[i]] = (distances[0] + distances[1] + distances[2]) / 2 - distances[2 - i]
