"""From the rows of a table to the tips of a tree."""

from collections import Counter
from collections.abc import Mapping, Sequence
from difflib import get_close_matches
from typing import TYPE_CHECKING, Any
from unicodedata import normalize

import numpy as np

from skphylo._compile import kernel, subroutine
from skphylo._intrinsics import AHEAD, prefetch
from skphylo.containers import Tree
from skphylo.exceptions import InputError, listing

if TYPE_CHECKING:
    import pandas as pd

Packed = tuple[np.ndarray, np.ndarray, np.ndarray]


def find_tips(tree: Tree, taxa: Sequence[str]) -> np.ndarray:
    """The tip of each name, or -1. Blanks match underscores, and accents however encoded, where only one tip fits.

    Examples
    --------
    >>> find_tips(Tree.from_newick("(Canis_lupus,Felis_catus);"), ["Felis catus", "Lynx lynx"])
    array([ 1, -1])
    """
    tips, slots = np.empty(len(taxa), np.int64), np.full(2 << tree.n_taxa.bit_length(), -1, np.int32)
    _look_up(_packed(taxa), _packed(tree.names), slots, tips)
    if len(unmatched := np.flatnonzero(tips < 0)):
        positions: dict[str, int] = {}
        for tip, name in enumerate(map(_with_underscores, tree.names)):
            positions[name] = -1 if name in positions else tip
        tips[unmatched] = [positions.get(_with_underscores(taxa[row]), -1) for row in unmatched.tolist()]
    return tips


def match_taxa(tree: Tree, taxa: Sequence[str]) -> np.ndarray:
    """The tip of each name, as by :func:`find_tips`. Each must have a tip of its own.

    Examples
    --------
    >>> match_taxa(Tree.from_newick("(wolf,cat);"), ["cat", "wolfe"])
    Traceback (most recent call last):
    skphylo.exceptions.InputError: the tree lacks 1 of the 2 taxa: 'wolfe' (nearest: 'wolf')
    """
    tips = find_tips(tree, taxa)
    if len(absent := np.flatnonzero(tips < 0)):
        named = []
        for name in (taxa[row] for row in absent[:10]):
            nearest = get_close_matches(_with_underscores(name), tree.names, n=2)
            named.append(f"{name!r} (nearest: {listing(nearest)})" if nearest else repr(name))
        rest = f" and {len(absent) - 10} more" if len(absent) > 10 else ""
        raise InputError(f"the tree lacks {len(absent)} of the {len(taxa)} taxa: {', '.join(named)}{rest}")
    if len(repeated := np.flatnonzero(np.bincount(tips) > 1)):
        raise InputError(
            f"there is more than one row for {listing(tree.names[tip] for tip in repeated)}: "
            "average the specimens first, with species_means"
        )
    return tips


def species_means(specimens: "pd.DataFrame", species: Any = None) -> "pd.DataFrame":
    """Average the rows of each species, in the order of their first rows. Align shapes first.

    Parameters
    ----------
    specimens : DataFrame
        Numbers, with a row for each specimen. A missing value is left out of its mean.
    species : mapping, Series or sequence, optional
        The species of each specimen, by its name in the index or row by row. By default the index is the species.

    Examples
    --------
    >>> import pandas as pd
    >>> specimens = pd.DataFrame({"mass": [4.0, 6, 30]}, index=["s1", "s2", "s3"])
    >>> species_means(specimens, {"s1": "fox", "s2": "fox", "s3": "wolf"}).to_dict()
    {'mass': {'fox': 5.0, 'wolf': 30.0}}
    """
    return specimens.groupby(species_of(specimens, species), sort=False).mean()


def species_of(specimens: "pd.DataFrame", species: Any = None) -> "pd.Index":
    """The species of each row, from any of the forms that :func:`species_means` takes."""
    import pandas as pd

    if species is None:
        species = specimens.index
    elif isinstance(species, pd.Series | Mapping) and not specimens.index.equals(getattr(species, "index", None)):
        listed = Counter(name for name, _ in dict.fromkeys(species.items()))
        if torn := [name for name, count in listed.items() if count > 1]:
            raise InputError(f"more than one species is given for the specimen {listing(torn)}")
        species = specimens.index.map(dict(species.items()))
    species = pd.Index(np.asarray(species), name="species")
    if len(species) != len(specimens):
        raise InputError(f"there are {len(specimens)} specimens, but {len(species)} names of species")
    if species.hasnans:
        raise InputError(f"no species is given for the specimen {listing(specimens.index[species.isna()])}")
    return species


def _with_underscores(name: str) -> str:
    return "_".join(normalize("NFC", name).split())


def _packed(names: Sequence[str]) -> Packed:
    """The bytes of the names, each followed by a zero; where each starts; and a hash of each."""
    text = np.frombuffer(("\0".join(names) + "\0" * (len(names) > 0)).encode(errors="surrogatepass"), np.uint8)
    if len(text) - np.count_nonzero(text) != len(names):
        raise InputError(f"a name holds a null character: {listing(name for name in names if chr(0) in name)}")
    starts, hashes = np.empty(len(names), np.int64), np.empty(len(names), np.uint32)
    _hash(text, starts, hashes)
    return text, starts, hashes


@kernel
def _hash(text: np.ndarray, starts: np.ndarray, hashes: np.ndarray) -> None:
    end = 0
    for name in range(len(starts)):
        starts[name], code = end, 0
        while text[np.uint64(end)]:
            code, end = code * 257 + text[np.uint64(end)], end + 1
        code *= 0x5851F42D4C957F2D
        hashes[name], end = (code ^ code >> 32) * 0x5851F42D4C957F2D >> 32, end + 1


@kernel
def _look_up(wanted: Packed, known: Packed, slots: np.ndarray, found: np.ndarray) -> None:
    """Find the position of each wanted name among the known ones, or -1, through an empty hash table of 2^k slots.

    With 100,000 names a dict takes longer than the whole PCA, since its keys lie scattered in memory.
    """
    (text, starts, hashes), (known_text, known_starts, known_hashes), mask = wanted, known, len(slots) - 1
    for name in range(len(known_hashes)):
        prefetch(slots, known_hashes[min(name + AHEAD, len(known_hashes) - 1)] & mask)
        slot = known_hashes[name] & mask
        while slots[slot] >= 0:
            slot = slot + 1 & mask
        slots[slot] = name
    for name in range(len(found)):
        prefetch(slots, hashes[min(name + 3 * AHEAD, len(found) - 1)] & mask)
        prefetch(known_starts, slots[hashes[min(name + 2 * AHEAD, len(found) - 1)] & mask])
        prefetch(known_text, known_starts[slots[hashes[min(name + AHEAD, len(found) - 1)] & mask]])
        slot = hashes[name] & mask
        while slots[slot] >= 0 and not _same(text, starts[name], known_text, known_starts[slots[slot]]):
            slot = slot + 1 & mask
        found[name] = slots[slot]


@subroutine
def _same(text: np.ndarray, start: int, other: np.ndarray, other_start: int) -> bool:
    while text[np.uint64(start)] and text[np.uint64(start)] == other[np.uint64(other_start)]:
        start, other_start = start + 1, other_start + 1
    return text[start] == other[other_start]
