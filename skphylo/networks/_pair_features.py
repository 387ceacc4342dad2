"""What the ``pair_counts`` network sees: counts for each pair of sequences, and for each edge of a guide tree.

The guide is the neighbor-joining tree of corrected Hamming distances, improved by parsimony. A site's Fitch score on it
puts the site in a rate class, and pairs are counted class by class. That is how all taxa inform every pair.
"""

from functools import cache

import numpy as np

from skphylo._compile import kernel, vector_kernel
from skphylo._resources import thread_map
from skphylo.building import join_neighbors
from skphylo.containers import DNA, Alphabet, SitePatterns
from skphylo.distances import LEAST_SIGNAL, PairCounter, estimate_unshared, fill_symmetric, row_blocks
from skphylo.parsimony import FitchTree
from skphylo.substitution import protein_model

ANCHORS = 64  # the taxa that triangle layers attend over
CLASSES, KINDS = 5, 5  # of variable sites, and of mismatches
N_SHARES = CLASSES * KINDS  # a pair's first features: the share of its mismatches in each class and kind
DISTANCE, OVERLAP, GAPS = range(N_SHARES, N_SHARES + 3)  # its next three, which are used as they are
N_PAIR_FEATURES, N_EDGE_FEATURES, N_SUMMARY = N_SHARES + 3 * CLASSES + 10, 3 * CLASSES + 11, 2 * CLASSES + 8

_COUNTED_AT_ONCE = 2**16  # pairs times their kinds of residue pairs, whose counts then stay in the cache
_COMPARED = N_PAIR_FEATURES - 4
_CLASS_BOUNDS = (0.08, 0.25, 0.5, 0.75)  # shares of all changes, from the slowest sites up
MOST_SITES, MOST_TAXA = 8000, 100  # larger alignments are described as if they had this size, the end of training


class PairFeatures:
    """The network's inputs for at least three distinct sequences.

    Attributes
    ----------
    whole : dict of ndarray
        The inputs that describe the whole alignment and its guide tree.
    rows : ndarray
        Each taxon's row. The first `ANCHORS` rows are as good as random, and the rest are in the order of the guide.
    """

    def __init__(self, patterns: SitePatterns, n_jobs: int | None = 1) -> None:
        codes, weights, _, alphabet = patterns
        self.n_rows, self._n_sites, self._alphabet = len(codes), max(int(weights.sum()), 1), alphabet
        self._ceiling = 1 - 1 / alphabet.n_states
        rough = rough_distances(patterns, n_jobs)
        self._mean = rough.sum() / (self.n_rows * (self.n_rows - 1)) + 1 / self._n_sites
        guide = FitchTree(patterns, join_neighbors(rough, "bionj" if self.n_rows <= 1000 else "nj")[0])
        del rough
        self._parents, ends, tips = _vertices(guide.across, guide.edges)
        order = np.argsort(tips * (np.arange(self.n_rows) >= ANCHORS), kind="stable")
        codes, self._tips, self.rows = codes[order], tips[order], order.argsort()[patterns.rows]

        gaps = codes == alphabet.missing
        known = 1 - gaps.mean(axis=0)
        scores = guide.pattern_scores()
        classes = _rate_classes(scores / np.maximum(known, 0.1) ** 0.8, scores * weights)
        self._counter = PairCounter(codes, alphabet, weights, classes, CLASSES + 1)
        self._sizes = np.bincount(classes, weights, CLASSES + 1)
        self._gaps = _distinct_columns(gaps)
        self._n_gaps, self._residues = self._gaps.sum(axis=1), self._counter.residues()

        shrink, variable = min(1, MOST_SITES / self._n_sites), 1 - self._sizes[0] / self._n_sites
        counts, edge_known = guide.edge_counts(classes - 1, CLASSES)
        lengths = (counts[:, 0].sum(axis=1) + 0.1) / (edge_known * self._n_sites)
        rates = np.bincount(classes, scores * weights, CLASSES + 1)[1:] / (self._sizes[1:] + 0.1)
        mean_rate = scores @ weights / self._n_sites + 1e-3
        summary = [
            *np.sqrt(self._sizes[1:] / (variable * self._n_sites + 1)) * 3 - 1,
            *np.log((rates + 0.5) / (rates.mean() + 0.5)),
            np.log(self._n_sites * shrink / 800),
            np.log(min(self.n_rows, MOST_TAXA) / 25),
            np.log(self._mean / 0.2) / 2,
            np.log(mean_rate * 40 / self.n_rows / self._mean) / 2,
            np.log(variable + 0.01) + 1,
            np.sqrt(1 - known @ weights / self._n_sites) * 3,
            np.log1p(self._gaps.shape[1] * 20 / self._n_sites),
            np.log(self.n_rows / len(patterns.rows)),
        ]
        self.whole = {
            "summary": np.array(summary, np.float32),
            "scales": np.array([self._mean, 1 / (self._n_sites * shrink)], np.float32),
            "edges": _edge_features(guide.across, guide.edges, ends, counts * shrink, edge_known, lengths / self._mean),
            "lengths": lengths.astype(np.float32),
            "ends": ends,
            "tips": self._tips,
        }

    def pairs(self, first: np.ndarray, second: np.ndarray) -> dict[str, np.ndarray]:
        """The inputs for the pairs of rows ``first[p] ≤ second[p]``, where `first` ascends."""
        start, stop, end, kinds = first[0], first[-1] + 1, second.max() + 1, _kinds(self._alphabet)
        rows, columns = first - start, second - start
        step = _COUNTED_AT_ONCE // max(len(kinds), 16)
        parts = (slice(pair, pair + step) for pair in range(0, len(first), step))
        counts = [self._counter.count(first[part], second[part]).reshape(-1, len(kinds)) @ kinds for part in parts]
        shared = self._gaps[start:stop] @ self._gaps[start:end].T
        gaps = self._n_gaps[first] + self._n_gaps[second] - 2 * shared[rows, columns]
        by_class = np.concatenate(counts).reshape(len(first), CLASSES + 1, -1)
        pairs = _pair_features(by_class, gaps, self._sizes, self._mean, self._ceiling)
        return {"pairs": pairs, "meetings": self.meetings(start, stop)[rows, second]}

    def meetings(self, start: int, stop: int) -> np.ndarray:
        """For each of these rows and every row, the vertex of the guide at which their paths to tip 0 meet."""
        return _meetings(self._parents, self._tips, start, stop)

    def alike(self, first: np.ndarray, second: np.ndarray, pairs: np.ndarray) -> np.ndarray:
        """Which pairs of a block have no mismatch, over at least three quarters of either sequence."""
        compared = (pairs[:, _COMPARED] / 2 + 1) * self._n_sites
        enough = compared + 0.5 >= 0.75 * np.maximum(self._residues[first], self._residues[second])
        return (first == second) | ((pairs[:, DISTANCE] == 0) & enough)


def rough_distances(patterns: SitePatterns, n_jobs: int | None = 1) -> np.ndarray:
    """Jukes-Cantor distances between the distinct sequences."""
    codes, weights, _, alphabet = patterns
    counter, distances = PairCounter(codes, alphabet, weights), np.zeros((len(codes), len(codes)))
    residues, ceiling = counter.residues(), 1 - 1 / alphabet.n_states

    def fill(rows: tuple[int, int]) -> None:
        changes = counter.changes(*rows)
        _correct(changes, *rows, residues, ceiling)
        fill_symmetric(distances, *rows, changes[1])

    thread_map(fill, row_blocks(len(codes)), n_jobs)
    estimate_unshared(distances)
    return distances


@cache
def _kinds(alphabet: Alphabet) -> np.ndarray:
    """Sort residue pairs into mismatches, from the commonest kind to the rarest, and then two kinds of match."""
    first, second = np.triu_indices(alphabet.n_states)
    if alphabet is DNA:  # AA AC AG AT CC CG CT GG GT TT
        kinds = np.array([5, 2, 1, 3, 6, 4, 0, 6, 2, 5])
    else:
        lg = protein_model("lg")
        steady = lg.rates.diagonal() > np.median(lg.rates.diagonal())
        rarity = np.digitize(lg.exchangeabilities[first, second], [3.5, 1.7, 0.8, 0.3])
        kinds = np.where(first == second, KINDS + steady[first], rarity)
    return np.eye(KINDS + 2, dtype=np.float32)[kinds]


def _rate_classes(rates: np.ndarray, changes: np.ndarray) -> np.ndarray:
    """Class 0 for constant patterns. The others are cut by their share of all changes; equal rates stay together."""
    _, level = np.unique(rates, return_inverse=True)
    held = np.bincount(level, changes)
    middle = (held.cumsum() - held / 2) / max(held.sum(), 1)
    return (np.searchsorted(_CLASS_BOUNDS, middle)[level] + 1) * (changes > 0)


def _distinct_columns(gaps: np.ndarray) -> np.ndarray:
    """Each distinct pattern of gaps once, since one indel makes one pattern, however long it is."""
    gaps = gaps[:, gaps.any(axis=0)]
    packed = np.ascontiguousarray(np.packbits(gaps, axis=0).T)
    return gaps[:, np.unique(packed.view(f"V{packed.shape[1]}"), return_index=True)[1]].astype(np.float32)


def _edge_features(
    across: np.ndarray, edges: np.ndarray, ends: np.ndarray, counts: np.ndarray, known: np.ndarray, lengths: np.ndarray
) -> np.ndarray:
    swap = counts[:, 1].sum(axis=1) > counts[:, 2].sum(axis=1)
    counts[swap, 1:] = counts[swap, :0:-1]
    counts = np.hstack([counts.reshape(len(edges), -1), counts.sum(axis=2)])
    at_slot = np.zeros(len(across))
    at_slot[edges] = at_slot[across[edges]] = lengths
    both = np.stack([edges, across[edges]], axis=1)[:, :, None]
    around = np.sort(at_slot[both - both % 3 + (both + np.arange(1, 3)) % 3].reshape(-1, 4), axis=1)
    tips_below = (ends - np.arange(len(edges))) // 2
    tips_apart = np.minimum(tips_below, (len(edges) + 3) // 2 - tips_below)
    logs = np.log(np.column_stack([lengths * 10, around * 10 + 0.01, known, np.minimum(tips_apart, 50)]))
    return np.column_stack([np.arcsinh(counts) / 2, logs / 2, tips_apart == 1]).astype(np.float32)


@kernel
def _correct(changes: np.ndarray, start: int, stop: int, residues: np.ndarray, ceiling: float) -> None:
    """Turn a block's mismatches into distances, or NaN for a pair that shares too few sites to guide anything."""
    pair = 0
    for i in range(start, stop):
        for j in range(i):
            share = float(np.float32(changes[1, pair]) / np.float32(changes[0, pair]))
            distance = -ceiling * np.log(max(1 - share / ceiling, LEAST_SIGNAL))
            enough = changes[0, pair] > min(20.0, min(residues[i] / 4, residues[j] / 4))
            changes[1, pair] = abs(distance) if enough else np.nan
            pair += 1


@kernel
def _vertices(across: np.ndarray, edges: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Number tip 0 as 0 and the far end of edge e as e + 1. Give each vertex's parent, for each edge the first vertex
    past its clade, and each tip's vertex."""
    vertex, parents = np.zeros(len(edges) + 1, np.int64), np.zeros(len(edges) + 1, np.int64)
    ends = np.zeros(len(edges) + 1, np.int64)
    for edge, slot in enumerate(edges):
        vertex[slot // 3], parents[edge + 1] = edge + 1, vertex[across[slot] // 3]
    for child in range(len(edges), 0, -1):
        ends[child] = max(ends[child], child + 1)
        ends[parents[child]] = max(ends[parents[child]], ends[child])
    return parents, ends[1:], vertex[: (len(edges) + 3) // 2]


@kernel
def _meetings(parents: np.ndarray, tips: np.ndarray, start: int, stop: int) -> np.ndarray:
    meetings = np.empty((stop - start, len(tips)), np.int64)
    meeting, marked_by = np.zeros(len(parents), np.int64), np.zeros(len(parents), np.int64)
    for i in range(start, stop):
        vertex = tips[i]
        while vertex:
            marked_by[vertex], vertex = i, parents[vertex]
        for vertex in range(1, len(parents) if i else 0):
            meeting[vertex] = vertex if marked_by[vertex] == i else meeting[parents[vertex]]
        for j, tip in enumerate(tips):
            meetings[i - start, j] = meeting[tip]
    return meetings


@vector_kernel
def _pair_features(counts: np.ndarray, gaps: np.ndarray, sizes: np.ndarray, mean: float, ceiling: float) -> np.ndarray:
    """Each class counts by its size in the whole alignment, so a pair that shares only fast genes is not far apart."""
    features, n_sites = np.empty((len(counts), N_PAIR_FEATURES), np.float32), 1e-9
    for size in sizes:
        n_sites += size
    shrink = min(1, MOST_SITES / n_sites)
    for pair in range(len(counts)):
        differing = covered = compared = mismatches = 0.0
        for group in range(CLASSES):
            changed = 0.0
            for kind in range(KINDS):
                changed += counts[pair, group + 1, kind]
            seen = changed + counts[pair, group + 1, KINDS] + counts[pair, group + 1, KINDS + 1]
            weight = (sizes[group + 1] + 1) / (seen + 1)
            for kind in range(KINDS):
                features[pair, group * KINDS + kind] = counts[pair, group + 1, kind] * weight
            saturation = min(changed / ((seen + 1) * ceiling), 1.1)
            features[pair, GAPS + 1 + group] = 2 * saturation
            features[pair, GAPS + 1 + CLASSES + group] = 0.3 / (1.2 - saturation) - 0.25
            features[pair, GAPS + 1 + 2 * CLASSES + group] = 2 / weight - 2
            differing, covered = differing + changed * weight, covered + seen * weight
            compared, mismatches = compared + seen, mismatches + changed
        for share in range(N_SHARES):
            features[pair, share] /= differing + 1e-9
        share = differing / (covered + sizes[0] + 1e-9)
        distance = -ceiling * np.log(max(1 - share / ceiling, LEAST_SIGNAL))
        steady = counts[pair, 0, KINDS + 1]
        constant = counts[pair, 0, KINDS] + steady
        features[pair, DISTANCE] = distance
        features[pair, OVERLAP] = (compared + constant) / (compared + constant + 5)
        features[pair, GAPS] = gaps[pair] / n_sites
        rest, log_distance = N_PAIR_FEATURES - 7, np.log(distance + 0.5 / (n_sites * shrink))
        features[pair, rest] = (log_distance + 1.6) / 2
        features[pair, rest + 1] = log_distance - np.log(mean)
        features[pair, rest + 2] = 3 / np.sqrt(mismatches * shrink + 1) - 1
        features[pair, _COMPARED] = 2 * (compared + constant) / n_sites - 2
        features[pair, rest + 4] = 4 * (steady + 0.5) / (constant + 1) - 2
        features[pair, rest + 5] = 3 * gaps[pair] / (gaps[pair] + mismatches + 1)
        features[pair, rest + 6] = 0.2 / (1.1 - min(share / ceiling, 1.03))
    return features
