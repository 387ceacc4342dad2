"""Refinement: a climb by likelihood, the chooser's word on what that leaves in doubt, and a support for every edge."""

from typing import NamedTuple

import numpy as np

from skphylo.building import restore_copies
from skphylo.containers import Alignment, DistanceMatrix, Tree
from skphylo.containers.slots import binary_tree, to_parents
from skphylo.inference._evidence import chooser_inputs, survey
from skphylo.likelihood import CLOSE, MIN_LENGTH, SubstitutionModel, TreeLikelihood, climb, fitted_tree, improve_model
from skphylo.networks._inferring import inferring
from skphylo.networks.chooser import Chooser
from skphylo.substitution import discrete_gamma

_CERTAIN = 2.0  # the lead of an edge under the learned distances, in units of sampling noise, that spares it the climb
_LEAST_MARGIN = 0.05  # the log-likelihood that a move of the climb must gain
_TIE = 5.0  # the log-likelihood, beyond that margin, that the chooser may give up at one edge
_DEFERENCE = 1.0  # the logits that it needs to overrule the likelihood: no prior fits real data as it does simulations
_LEAST_LEAD = 0.02  # in the chooser's logits, for which it interchanges
_ROUNDS = 5  # of the chooser's interchanges


class Verdict(NamedTuple):
    """What the chooser saw and said of the internal edges of one tree."""

    across: np.ndarray
    slots: np.ndarray
    pairings: np.ndarray
    edges: np.ndarray
    supports: np.ndarray


def search(
    alignment: Alignment, start: Tree, learned: DistanceMatrix, chooser: Chooser, n_jobs: int = 1
) -> tuple[TreeLikelihood, list[Verdict]]:
    """Refine a tree of at least three distinct sequences. The last verdict is on the final tree."""
    patterns = alignment.patterns
    taxa = representatives(alignment)
    parents, lengths = binary_tree(start, [alignment.names[taxon] for taxon in taxa])
    tree = fitted_tree(patterns, parents, np.nan_to_num(lengths, nan=0.05).clip(0.2 / patterns.weights.sum()), n_jobs)
    if len(taxa) == 3:
        return tree, []

    seen = survey(tree, learned.values, taxa)
    certain = seen.slots[seen.excess[:, 1:].min(axis=1) > _CERTAIN]
    # Where even the slowest sites are near saturation, a small gain is as likely to be chance: the prior knows better.
    saturation = 2 * seen.depth * discrete_gamma(tree.model.gamma)[0]
    margin = min(_LEAST_MARGIN + 0.3 * saturation**4, 20.0)  # an int would compile the kernels anew
    climb(tree, certain, margin)
    improve_model(tree)
    return tree, _settle(tree, alignment, learned, taxa, chooser, margin)


def _settle(
    tree: TreeLikelihood,
    alignment: Alignment,
    learned: DistanceMatrix,
    taxa: np.ndarray,
    chooser: Chooser,
    margin: float,
) -> list[Verdict]:
    """Let the chooser interchange, a few edges at a time, until it is content."""
    verdicts, changed = [], np.ones(len(tree.across) // 3, bool)
    for rounds_left in range(_ROUNDS, -1, -1):
        tree.visit(tree.edges_at(changed), True, CLOSE)
        seen = survey(tree, learned.values, taxa)
        inputs = chooser_inputs(tree, seen, alignment.patterns)
        logits, supports = chooser.judge(*inputs)
        verdicts.append(Verdict(tree.across.copy(), seen.slots, *inputs, supports))
        behind = tree.fits[seen.slots, :, 0].max(axis=1, keepdims=True) - tree.fits[seen.slots, :, 0]
        doubt = _DEFERENCE * _LEAST_MARGIN / margin * np.minimum(5 * behind, 1)
        scores = np.where(behind < _TIE + margin, logits - doubt, -1e3)
        choices, leads = scores.argmax(axis=1), scores.max(axis=1) - scores[:, 0]
        wanted = np.flatnonzero(leads > _LEAST_LEAD)
        if not (len(wanted) and rounds_left):
            break
        wanted = wanted[np.argsort(-leads[wanted], kind="stable")]
        changed = tree.around(tree.adopt(seen.slots[wanted], choices[wanted]))
    return verdicts


def representatives(alignment: Alignment) -> np.ndarray:
    """For each distinct sequence, the taxon with the first name."""
    by_name = np.array(sorted(range(alignment.n_taxa), key=alignment.names.__getitem__))
    return by_name[np.unique(alignment.patterns.rows[by_name], return_index=True)[1]]


@inferring()
def refined(
    alignment: Alignment, start: Tree, learned: DistanceMatrix, chooser: Chooser, n_jobs: int = 1
) -> tuple[Tree, SubstitutionModel, float]:
    """The refined tree of all taxa with its supports, the model, and the log-likelihood."""
    tree, verdicts = search(alignment, start, learned, chooser, n_jobs)
    tree.use_all_rates()
    parents, slots = to_parents(tree.across)
    at_slot = np.full(len(tree.across), np.nan)
    for verdict in verdicts[-1:]:
        at_slot[verdict.slots] = at_slot[tree.across[verdict.slots]] = verdict.supports.astype(np.float64).round(3)
    lengths = [float(f"{length:.6g}") if length > MIN_LENGTH else 0.0 for length in tree.lengths[slots].tolist()]
    core = Tree(map(str, range(len(alignment.patterns.codes))), parents, lengths, at_slot[slots])
    parents, all_lengths = restore_copies(alignment.names, alignment.patterns.rows, core.parents, core.lengths)
    copies = _copy_supports(parents, all_lengths * tree.weights.sum(), alignment.n_taxa, alignment.n_taxa - core.n_taxa)
    supports = np.concatenate([np.full(alignment.n_taxa, np.nan), copies, core.supports[core.n_taxa :]])
    supports[-1] = all_lengths[-1] = np.nan
    return Tree(alignment.names, parents, all_lengths, supports), tree.model, tree.log_likelihood()


def _copy_supports(parents: np.ndarray, changes: np.ndarray, n_taxa: int, n_copies: int) -> np.ndarray:
    """The supports of the clades of identical sequences, which `restore_copies` makes the first internal nodes.

    With no change on its stem, a clade of k copies is true in about 0.75 / k of simulations; with one, nearly always.
    The clades inside it are arbitrary.
    """
    nodes, sizes = slice(n_taxa, n_taxa + n_copies), (np.arange(len(parents)) < n_taxa).astype(int)
    for node in range(nodes.stop):
        sizes[parents[node]] += sizes[node]
    whole = 1 - (1 - 0.75 / sizes[nodes]) * np.exp(-3 * changes[nodes])
    return whole.round(3) * (parents[nodes] >= nodes.stop)
