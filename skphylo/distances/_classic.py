"""The table of classic distances, and the loop over blocks of pairs that they share."""

import math
from collections.abc import Callable
from functools import partial
from numbers import Real
from typing import Any, NamedTuple

import numpy as np

from skphylo._resources import require_memory, thread_map
from skphylo.containers import DNA, PROTEIN, Alphabet, DistanceMatrix
from skphylo.distances import _formulas
from skphylo.distances._blocks import block_pairs, fill_symmetric, row_blocks
from skphylo.distances._counter import PairCounter
from skphylo.distances._maximum_likelihood import maximize_likelihoods, slope_table
from skphylo.distances._unreliable import estimate_unshared, flagged, warn_saturated, warn_unshared
from skphylo.exceptions import InputError
from skphylo.io import as_alignment
from skphylo.substitution import PROTEIN_MODELS

# Given the rows of a block, fills in its pairs' distances (0 at first; NaN without a shared site) and saturation flags.
Measure = Callable[[int, int, np.ndarray, np.ndarray], None]

_PROTEIN_PAIRS = 2**12  # in a block: each takes far longer than a pair of DNA


class ClassicDistance(NamedTuple):
    """What a distance applies to, and how to measure it from a counter and a gamma shape, which is 0 for none."""

    alphabets: tuple[Alphabet, ...]
    has_gamma_form: bool
    prepare: Callable[[PairCounter, float], Measure]


def _hamming(counter: PairCounter, gamma: float) -> Measure:
    def measure(start: int, stop: int, out: np.ndarray, saturated: np.ndarray) -> None:
        compared, mismatches = counter.changes(start, stop)
        with np.errstate(invalid="ignore"):
            np.divide(mismatches, compared, out=out)

    return measure


def _closed_form(formula: Callable[[np.ndarray], np.ndarray], counter: PairCounter, gamma: float) -> Measure:
    terms = formula(np.maximum(counter.frequencies(), 1e-6))  # terms of absent bases vanish instead of dividing by 0
    n_kinds = terms.shape[1] - 1
    return lambda start, stop, *results: _formulas.sum_terms(
        counter.changes(start, stop, n_kinds), terms, gamma, *results
    )


def _logdet(counter: PairCounter, gamma: float) -> Measure:
    return lambda start, stop, *results: _formulas.log_determinants(
        counter.count(*block_pairs(start, stop), ordered=True), *results
    )


def _empirical(model: str, counter: PairCounter, gamma: float) -> Measure:
    table = slope_table(model, gamma)

    def measure(start: int, stop: int, out: np.ndarray, saturated: np.ndarray) -> None:
        first, second = block_pairs(start, stop)
        for offset in range(0, len(out), 2048):  # 210 counts a pair would soon overflow the cache
            part = slice(offset, offset + 2048)
            maximize_likelihoods(counter.count(first[part], second[part]), table, out[part], saturated[part])

    return measure


CLASSIC_DISTANCES = {
    "hamming": ClassicDistance((DNA, PROTEIN), False, _hamming),
    "jc69": ClassicDistance((DNA, PROTEIN), True, partial(_closed_form, _formulas.jc69)),
    "k2p": ClassicDistance((DNA,), True, partial(_closed_form, _formulas.k2p)),
    "f84": ClassicDistance((DNA,), True, partial(_closed_form, _formulas.f84)),
    "tn93": ClassicDistance((DNA,), True, partial(_closed_form, _formulas.tn93)),
    "logdet": ClassicDistance((DNA,), False, _logdet),
    "poisson": ClassicDistance((PROTEIN,), True, partial(_closed_form, _formulas.poisson)),
} | {model: ClassicDistance((PROTEIN,), True, partial(_empirical, model)) for model in PROTEIN_MODELS}


def classic_distances(
    alignment: Any, name: str, *, gamma: float | None = None, n_jobs: int | None = 1
) -> DistanceMatrix:
    """The evolutionary distance between every two sequences, over the sites where both have a plain residue.

    Saturated pairs are capped, and pairs with no shared site are estimated through the other taxa. Each kind gives
    one `DataWarning`. Time is linear in the sites and quadratic in the taxa; memory is 8 bytes for each entry.

    Parameters
    ----------
    alignment : Alignment, or an alignment of Biopython, DendroPy or scikit-bio
    name : str
        "hamming" or "jc69" for any alphabet; "k2p", "f84", "tn93" or "logdet" for DNA; "poisson", "lg", "wag" or "jtt"
        for proteins.
    gamma : float, optional
        The shape α of gamma-distributed rates among sites. Hamming and LogDet have no such form.
    n_jobs : int, default=1
        Threads, or -1 for every core. The result does not depend on it.

    Examples
    --------
    >>> from skphylo import Alignment
    >>> alignment = Alignment(["a", "b"], ["ACGTACGTAC", "ACGTACGTAT"])
    >>> classic_distances(alignment, "jc69").values.round(4).tolist()
    [[0.0, 0.1073], [0.1073, 0.0]]
    """
    alignment = as_alignment(alignment)
    distance, names = check_distance(name, gamma, alignment.alphabet), alignment.names
    n_bytes = 8 * len(names) ** 2
    require_memory(n_bytes, f"a distance matrix of {len(names):,} taxa", "use fewer taxa, such as one of each cluster")
    measure = distance.prepare(PairCounter(alignment.codes, alignment.alphabet), float(gamma or 0))
    values = np.zeros((len(names), len(names)))

    def fill(rows: tuple[int, int]) -> list[tuple[int, int]]:
        """Measure a block, and count its saturated pairs and its unshared ones."""
        before, after = (row * (row - 1) // 2 for row in rows)
        distances, saturated = np.zeros(after - before), np.zeros(after - before, bool)
        measure(*rows, distances, saturated)
        fill_symmetric(values, *rows, distances)
        return flagged(rows[0], saturated, np.isnan(distances))

    if len(names) > 1:
        blocks = row_blocks(len(names)) if alignment.alphabet is DNA else row_blocks(len(names), _PROTEIN_PAIRS)
        saturated, unshared = zip(*thread_map(fill, blocks, n_jobs), strict=True)
        warn_saturated(saturated, names)
        if any(count for count, _ in unshared):
            require_memory(n_bytes * 1.25, "estimating the pairs with no shared site", "leave out short fragments")
            estimate_unshared(values, names)
            warn_unshared(unshared, names)
    return DistanceMatrix._trusted(names, values)


def check_distance(name: str, gamma: float | None, alphabet: Alphabet | None = None) -> ClassicDistance:
    """The entry of `CLASSIC_DISTANCES`, if there is one that suits the options and the alphabet."""
    if not isinstance(name, str) or name not in CLASSIC_DISTANCES:
        raise InputError(f"the distance must be one of {', '.join(CLASSIC_DISTANCES)}, not {name!r}")
    distance = CLASSIC_DISTANCES[name]
    if alphabet is not None and alphabet not in distance.alphabets:
        fitting = [other for other, entry in CLASSIC_DISTANCES.items() if alphabet in entry.alphabets]
        raise InputError(
            f"{name} is a {distance.alphabets[0].name} distance, but the alignment is {alphabet.name}: "
            f"use one of {', '.join(fitting)}, or set the alphabet if it was guessed wrongly"
        )
    if gamma is not None and not distance.has_gamma_form:
        raise InputError(f"{name} has no gamma form: leave gamma out, or use another distance such as jc69")
    if gamma is not None and not (isinstance(gamma, Real) and 0 < float(gamma) < math.inf):
        raise InputError(f"gamma is the shape of the distribution of rates, and must be positive, not {gamma!r}")
    return distance
