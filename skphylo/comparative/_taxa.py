"""From the rows of a table to the tips of a tree."""

from collections import Counter
from collections.abc import Mapping, Sequence
from difflib import get_close_matches
from typing import TYPE_CHECKING, Any
from unicodedata import normalize

import numpy as np

from skphylo._compile import kernel, subroutine
from skphylo.containers import Tree
from skphylo.exceptions import InputError, listing

if TYPE_CHECKING:
    import pandas as pd


def find_tips(tree: Tree, taxa: Sequence[str]) -> np.ndarray:
    """The tip of each name, or -1. Blanks match underscores, and accents however encoded, where only one tip fits.

    Examples
    --------
    >>> find_tips(Tree.from_newick("(Canis_lupus,Felis_catus);"), ["Felis catus", "Lynx lynx"])
    array([ 1, -1])
    """
    tips = _look_up(*_packed(taxa), *_packed(tree.names))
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


def _packed(names: Sequence[str]) -> tuple[np.ndarray, np.ndarray]:
    """The bytes of the names, each followed by a zero, and where each starts."""
    text = np.frombuffer(("\0".join(names) + "\0" * (len(names) > 0)).encode(errors="surrogatepass"), np.uint8)
    starts = np.append(0, np.flatnonzero(text == 0) + 1)
    if len(starts) != len(names) + 1:
        raise InputError(f"a name holds a null character: {listing(name for name in names if chr(0) in name)}")
    return text, starts


@kernel
def _look_up(wanted: np.ndarray, wanted_starts: np.ndarray, known: np.ndarray, starts: np.ndarray) -> np.ndarray:
    """The position of each wanted name among the known ones, or -1.

    With 100,000 names a dict takes longer than the whole PCA, since its keys lie scattered in memory.
    """
    size = 2
    while size < 2 * len(starts):
        size *= 2
    slots, found = np.full(size, -1, np.int32), np.empty(len(wanted_starts) - 1, np.int64)
    for name in range(len(starts) - 1):
        slots[_slot(known, starts[name], known, starts, slots)] = name
    for name in range(len(found)):
        found[name] = slots[_slot(wanted, wanted_starts[name], known, starts, slots)]
    return found


@subroutine
def _slot(text: np.ndarray, start: int, known: np.ndarray, starts: np.ndarray, slots: np.ndarray) -> int:
    """The slot of the hash table that holds a name, or else the free one where it belongs."""
    code, end = 0, start
    while text[end]:
        code, end = (code + text[end]) * 0x5851F42D4C957F2D, end + 1
    slot = (code >> 32) & (len(slots) - 1)
    while slots[slot] >= 0:
        position, offset = start, starts[slots[slot]] - start
        while position < end and text[position] == known[position + offset]:
            position += 1
        if position == end and not known[end + offset]:
            break
        slot = (slot + 1) & (len(slots) - 1)
    return slot
