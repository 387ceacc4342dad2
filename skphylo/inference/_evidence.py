"""What the chooser sees of a tree."""

from typing import NamedTuple

import numpy as np

from skphylo._compile import kernel
from skphylo.containers import DNA, SitePatterns
from skphylo.containers.slots import children, turn
from skphylo.likelihood import TreeLikelihood, pairing_lengths, subtree_shapes
from skphylo.networks import MOST_SITES, MOST_TAXA
from skphylo.networks.chooser import N_EDGE_FEATURES, N_PAIRING_FEATURES


class Survey(NamedTuple):
    """The shapes of a tree's subtrees, and what the learned distances say of its internal edges."""

    slots: np.ndarray
    """The lesser slot of each internal edge."""
    shapes: np.ndarray
    excess: np.ndarray
    """For each edge and pairing, its length under the distances beyond the shortest, in units of sampling noise."""
    depth: float
    """The mean depth of the tips below the likeliest root."""
    clock_misfit: float
    """The deviation of those depths, over their mean."""


def survey(tree: TreeLikelihood, distances: np.ndarray, taxa: np.ndarray) -> Survey:
    """Survey a tree whose tip t is row ``taxa[t]`` of the learned distances."""
    edges, n_sites = tree.edges(), tree.weights.sum()
    shapes, nearest = subtree_shapes(tree.across, tree.lengths, edges)
    slots = tree.internal(edges)
    lengths = pairing_lengths(tree.across, slots, nearest, distances, taxa)
    noise = np.sqrt((lengths.mean(axis=1, keepdims=True) + 1 / n_sites) / min(n_sites, MOST_SITES))
    root = edges[(shapes[edges, 4] * shapes[tree.across[edges], 4]).argmax()]
    sides = shapes[[root, tree.across[root]]]
    stem = np.clip((sides[1, 0] - sides[0, 0] + tree.lengths[root]) / 2, 0, tree.lengths[root])
    means, shares = sides[:, 0] + [stem, tree.lengths[root] - stem], sides[:, 3] / sides[:, 3].sum()
    depth = means @ shares
    variance = (sides[:, 1] + (means - depth) ** 2) @ shares
    return Survey(slots, shapes, (lengths - lengths.min(axis=1, keepdims=True)) / noise, depth, variance**0.5 / depth)


def chooser_inputs(tree: TreeLikelihood, seen: Survey, patterns: SitePatterns) -> tuple[np.ndarray, np.ndarray]:
    """The features of each edge's pairings, and of the edge and the whole tree. ``tree.fits`` must be up to date."""
    model, n_sites, lengths = tree.model, min(tree.weights.sum(), MOST_SITES), tree.lengths[tree.across >= 0]
    is_dna, gains = patterns.alphabet is DNA, tree.fits[seen.slots, :, 0]
    agreement = np.take_along_axis(seen.excess, gains.argmax(axis=1)[:, None], axis=1)
    whole = [
        is_dna,
        np.log(model.gamma) / 2,
        3 * model.invariant,
        np.log(n_sites / 800),
        np.log(min(len(patterns.codes), MOST_TAXA) / 25),
        np.log(seen.depth / 0.3) / 2,
        np.log(lengths.mean() / seen.depth) + 2,
        np.log(seen.clock_misfit + 0.02) + 1.5,
        np.log(lengths + 0.3 / n_sites).std() - 1,
        3 * np.mean(lengths < 0.1 / n_sites),
        3 * np.sqrt(np.mean(patterns.codes == patterns.alphabet.missing)),
        np.log(model.matrix.exchangeabilities[~np.eye(4, dtype=bool)]).std() if is_dna else "+f" in model.matrix.name,
        10 * model.matrix.frequencies.std(),
        3 * np.mean(agreement > 0),
        3 * np.mean(np.sort(gains, axis=1)[:, 1] > -2),
        np.log(len(patterns.codes) / len(patterns.rows)),
    ]
    pairings = np.empty((len(seen.slots), 3, N_PAIRING_FEATURES), np.float32)
    edges = np.empty((len(seen.slots), N_EDGE_FEATURES), np.float32)
    edges[:, 5:] = whole
    _describe(tree.across, tree.fits, seen.slots, seen.shapes, seen.excess, seen.depth, 1 / n_sites, pairings, edges)
    return pairings, edges


@kernel
def _describe(
    across: np.ndarray,
    fits: np.ndarray,
    slots: np.ndarray,
    shapes: np.ndarray,
    excess: np.ndarray,
    depth: float,
    quantum: float,
    pairings: np.ndarray,
    edges: np.ndarray,
) -> None:
    """Within a pairing, the deeper subtree of each side comes first, and so does the deeper side."""
    order, depths = np.empty(4, np.int64), np.empty(4)
    for index, slot in enumerate(slots):
        quartet = children(across, slot) + children(across, across[slot])
        best = max(fits[slot, 0, 0], fits[slot, 1, 0], fits[slot, 2, 0])
        doubt = edges[index, 0] = edges[index, 1] = edges[index, 2] = edges[index, 3] = 0.0
        for subtree in quartet:  # how near the rivals of the edges around come, and of those around them
            if shapes[subtree, 3] > 1:
                near = np.exp(min(max(fits[subtree, 1, 0], fits[subtree, 2, 0]), 0) / 3)
                edges[index, 0] += near
                edges[index, 1] = max(edges[index, 1], 2 * near)
                edges[index, 2] += 0.5
                for beyond in (turn(subtree), turn(turn(subtree))):
                    if shapes[across[beyond], 3] > 1:
                        doubt += near * np.exp(min(max(fits[beyond, 1, 0], fits[beyond, 2, 0]), 0) / 3)
        edges[index, 3] = doubt
        edges[index, 4] = np.log(min(shapes[slot, 3], shapes[across[slot], 3], MOST_TAXA / 2) / 4)
        for pairing in range(3):
            fit, out = fits[slot, pairing], pairings[index, pairing]
            for place in range(4):
                depths[place] = shapes[quartet[place], 0] + fit[place + 1] + quantum
            order[0], order[1], order[2], order[3] = 0, pairing + 1, 1 if pairing else 2, 2 if pairing == 2 else 3
            for place in (0, 2):
                if depths[order[place]] < depths[order[place + 1]]:
                    order[place], order[place + 1] = order[place + 1], order[place]
            if depths[order[0]] < depths[order[2]]:
                order[0], order[1], order[2], order[3] = order[2], order[3], order[0], order[1]
            out[0], out[1] = max(fit[0] - best, -20) / 4, np.arcsinh(3 * max(fit[0] - best, -200)) / 2
            out[2], out[3] = -min(excess[index, pairing], 4), np.arcsinh(10 * min(excess[index, pairing], 20)) / 2
            out[4], out[5] = np.arcsinh(2 * fit[5] / quantum) / 2, np.log((fit[5] + quantum / 3) / depth) / 2 + 1
            out[6], out[7] = np.log(depths[order[0]] / depths[order[1]]), np.log(depths[order[2]] / depths[order[3]])
            out[8] = np.log((depths[order[2]] + depths[order[3]] + 2 * fit[5]) / (2 * depths[order[1]]))
            out[9] = np.log((depths[order[0]] + depths[order[1]]) / (depths[order[2]] + depths[order[3]]))
            for place in range(4):
                shape, stem, at = shapes[quartet[order[place]]], fit[order[place] + 1], 10 + 8 * place
                out[at], out[at + 1] = np.arcsinh(2 * stem / quantum) / 3 - 1, 2 * stem / depths[order[place]] - 1
                out[at + 2], out[at + 3] = np.log(depths[order[place]] / depth) / 2, min(stem + shape[2], 3)
                out[at + 4] = 2 * (stem + shape[2]) / depths[order[place]] - 1
                out[at + 5] = np.sqrt(shape[1]) / depths[order[place]] * 2
                out[at + 6], out[at + 7] = np.log(min(shape[3], MOST_TAXA)) / 2, shape[4]
